"""Recognizes the login and maintenance pages that servers send with status 200."""

import re
from urllib.parse import urlsplit

from refld.inputs.access_terms import contains_term, normalize_text
from refld.text.markup import Element

MAX_NOTICE_LENGTH = 500  # characters; of a longer page, only the headings are classified
_LOGIN_URL = (
    r"(?i)(?<![a-z])(?:\w{0,8}log[-_]?(?:in|on)|sign[-_]?(?:in|on)|sso|shibboleth|saml\w*|cas|idp"
    r"|wayf|o?auth(?:enticate|orize)?2?|request-a-copy|request-item|restricted-resource"
    r"|about/subscriptions|payment)(?![a-z])"
)


def is_login_url(url: str) -> bool:
    """Return whether the host or path of `url` names a login service."""
    parts = urlsplit(url)
    # The name of a file, such as `login-study.pdf`, does not indicate a login service.
    if "/bitstream" in parts.path or parts.path.lower().endswith(".pdf"):
        return False
    return bool(re.search(_LOGIN_URL, f"{parts.hostname}{parts.path}"))


def is_maintenance_page(page: Element) -> bool:
    """Return whether `page` announces a temporary outage."""
    # A login page may carry a banner about planned maintenance, so its body is not classified.
    return contains_term(_extract_notice(page, not _has_password_input(page)), "maintenance")


def is_login_page(page: Element) -> bool:
    """Return whether `page` asks for credentials or denies access."""
    is_denial = _has_password_input(page) or contains_term(_extract_notice(page, True), "login")
    return is_denial and not is_maintenance_page(page)


def _has_password_input(page: Element) -> bool:
    return any(element.get("type", "").lower() == "password" for element in page.iter("input"))


def _extract_notice(page: Element, include_body: bool) -> str:
    def join_text(xpath: str) -> str:
        return " ".join(" ".join(map(str, page.xpath(xpath))).split())

    # Every page of a site may have a "Log in" link in its navigation.
    body = join_text("//text()[not(ancestor::script or ancestor::style or ancestor::nav)]")
    if include_body and len(body) <= MAX_NOTICE_LENGTH:
        return normalize_text(body)
    return normalize_text(join_text("(//title|//h1|//h2)//text()")[:MAX_NOTICE_LENGTH])
