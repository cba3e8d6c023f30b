"""Telling a page's content from the site around it: menus, sidebars, footers and controls."""

import re
from functools import lru_cache
from typing import Any

_UNSEEN_NAMES = (
    "head script style template noscript svg canvas iframe object button select textarea nav dialog"
)
_UNSEEN = frozenset(_UNSEEN_NAMES.split())
_AROUND_CONTENT = ("header", "footer", "aside")
_CONTAINERS = frozenset(("div", "ul", "ol", "table", "td", "p", "dl", "span", "details", *_AROUND_CONTENT))
_ROLES = frozenset(("navigation", "banner", "contentinfo", "search", "menu", "menubar", "toolbar"))
_CONTROL = re.compile(
    r"(?:^| )(?:headerlink|hash-link|header-anchor|anchorjs-link|doc-anchor|permalink|viewcode-link|linenos?"
    r"|linenodiv|sr-only|visually-hidden|skip-[\w-]+|katex-html)(?: |$)"
)
_NAVIGATION = re.compile(
    r"nav|sidebar|breadcrumb|menu|pagina|pager|related|(?<![a-z])toc(?![a-z])|footer|^header$"
)
_FOOTER = re.compile(r"(?:^|[ _-])(?:footer|breadcrumbs?|navheader|navfooter|copyright)(?: |$)")
_LINK_SHARE = 0.5
_FOOTER_CHARS = 1000


def content_of(root: Any) -> list[Any]:
    """What the page marks as its content, else all of it."""
    if main := root.xpath("(//main[not(@hidden)] | //*[@role='main'])[normalize-space()][1]"):
        articles = main[0].xpath(".//article[.//h1]")
        content = articles[0] if len(articles) == 1 else main[0]
        return [*([] if content.xpath(".//h1") else _own_title(root)), content]
    return [root]


def _own_title(root: Any) -> list[Any]:
    """The heading above the content, unless it is the site's name, which is a link."""
    return list(root.xpath("(//h1[not(.//a or ancestor::a or ancestor::nav)])[1]"))


def is_chrome(element: Any) -> bool:
    """A class is only a sign, since a page may well be about menus: most of the text must be links, too."""
    tag = element.tag
    if tag in _UNSEEN:
        return True
    if tag in _AROUND_CONTENT and not element.xpath(
        ".//h1 | ancestor::*[self::article or self::main or self::section or @role='main']"
    ):
        return True
    if not (attributes := element.attrib):
        return False
    role, classes = attributes.get("role"), attributes.get("class", "")
    if role in _ROLES or _is_control(classes) or ("hidden" in attributes and role != "tabpanel"):
        return element.find(".//h1") is None
    if tag not in _CONTAINERS or not _names_navigation(
        names := f"{classes} {attributes.get('id', '')}".strip()
    ):
        return False
    if element.find(".//h1") is not None or "section" in classes:
        return False
    chars, linked = _chars(element), sum(map(_chars, element.iter("a")))
    return linked >= _LINK_SHARE * chars or (chars < _FOOTER_CHARS and bool(_FOOTER.search(names.lower())))


@lru_cache(1024)
def _is_control(classes: str) -> bool:
    return bool(_CONTROL.search(classes))


@lru_cache(1024)
def _names_navigation(names: str) -> bool:
    return bool(_NAVIGATION.search(names.lower()) or _FOOTER.search(names.lower()))


def _chars(element: Any) -> int:
    return len("".join(element.xpath("string()").split()))
