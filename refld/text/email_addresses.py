"""Removes e-mail addresses from text that will be published."""

from refld.text.patterns import compile_lazily

# Bounded repetitions keep the search linear in the length of the text.
_LABEL_PATTERN = r"(?:\b(?:e-?mails?(?: address(?:es)?)?|electronic address)\b ?:? ?)?"
_LOCAL_PART_PATTERN = (
    r"(?:\{[^{}]{1,300}\} ?|[(\[][^()\[\]@]{1,300}[)\]]|(?<![\w.+%'-])[\w.+%'-]{1,200})"
)
_DOT_PATTERN = r"(?:\.| ?[(\[{]dot[)\]}] ?)"
_ADDRESS_PATTERN = compile_lazily(
    rf"(?i){_LABEL_PATTERN}(?:mailto:\S+|{_LOCAL_PART_PATTERN}"
    rf"(?: ?[@＠] ?| ?[(\[{{]at[)\]}}] ?)(?:[\w-]{{1,63}}{_DOT_PATTERN}){{1,8}}[^\W\d_]{{2,24}}\b)"
)
# The end of "@", "[at]" or "mailto:". The leading character class makes the search faster.
_ADDRESS_SIGN_PATTERN = compile_lazily(
    r"[@＠)\]}:](?i:(?<=[@＠])|(?<=[(\[{]at[)\]}])|(?<=mailto:))"
)
_PLACEHOLDER_GAP_PATTERN = compile_lazily(r"[ ,;]{0,3}(?:[(<\[]\0[\0 ,;]{0,200}[)>\]]|\0)")


def remove_email_addresses(text: str) -> str:
    """Return `text` without e-mail addresses, their "E-mail:" labels and their brackets.

    This includes "{ann,jo}@example.org", "jo [at] example [dot] org" and `mailto:` URLs.
    """
    if not _ADDRESS_SIGN_PATTERN.search(text):
        return text
    marked_text, address_count = _ADDRESS_PATTERN.subn("\0", text)
    if not address_count:
        return text
    remainder = _PLACEHOLDER_GAP_PATTERN.sub("", marked_text).replace("..", ".")
    return remainder.strip(" ,;:") if any(map(str.isalnum, remainder)) else ""
