"""Writing direction and character width."""

import re
import unicodedata

RIGHT_TO_LEFT_CHARACTERS = (
    "\u05d0-\u05f4\u0620-\u064a\u066e-\u06d3\u0750-\u077f\ufb1d-\ufdff\ufe70-\ufefc"
)

_RIGHT_TO_LEFT_PATTERN = re.compile(f"[{RIGHT_TO_LEFT_CHARACTERS}]")
# Full-width letters, digits and spaces, and the radicals that fonts map shared ideographs to.
_WIDE_FORM_PATTERN = re.compile("[０-９Ａ-Ｚａ-ｚ\u3000\u2f00-\u2fd5]+")


def is_right_to_left(text: str) -> bool:
    """Return whether `text` is mainly in Arabic or Hebrew script."""
    if text.isascii() or not (count := len(_RIGHT_TO_LEFT_PATTERN.findall(text))):
        return False
    # These scripts omit vowels, and their texts quote Latin names more often than the reverse.
    return count > 0.35 * sum(map(str.isalpha, text))


def fold_wide_forms(text: str) -> str:
    """Return `text` with ordinary forms for full-width letters and digits, at the same length."""
    if text.isascii():
        return text
    return _WIDE_FORM_PATTERN.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
