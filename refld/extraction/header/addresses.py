"""Removes e-mail addresses from a page's text, where line breaks may have split them."""

import re

from refld.text.email_addresses import remove_email_addresses

# "jo@example. org" and "jo@exam ple.org" match; "Folding@home" and "precision@k" do not.
_FRAGMENT_PATTERN = re.compile(r" ?(?<![\w.])[{(<]?[a-z][\w.+-]{0,64}\}?@ ?[a-z][\w-]{2}\S*")


def remove_addresses(text: str) -> str:
    """Return `text` without e-mail addresses, complete or broken."""
    text = remove_email_addresses(text)
    return _FRAGMENT_PATTERN.sub("", text).strip() if "@" in text else text
