"""Telling a page's content from the site around it: menus, sidebars, footers and controls."""

import re
from functools import lru_cache
from typing import Any

from lxml import etree

_UNSEEN_NAMES = "head script style template noscript svg canvas iframe object select textarea nav dialog"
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
_PERMALINKS = ("#", "¶", "§", "🔗")
_NAMED_LINK_SHARE = 0.5
_LINK_SHARE = 0.8
_FOOTER_CHARS = 1000

_in_content = etree.XPath("ancestor::*[self::article or self::main or self::section or @role='main']")
_opens_section = etree.XPath(  # an accordion
    "self::*[@aria-expanded or @data-toggle='collapse' or @data-bs-toggle='collapse']"
    "[parent::h2 or parent::h3 or parent::h4 or parent::h5 or parent::h6 or parent::dt]"
)
_headings = etree.XPath("count(.//h2[not(ancestor::nav or ancestor::aside or ancestor::footer)])")
_has_links = etree.XPath("count(.//a[@href]) >= 3")
_has_steps = etree.XPath("string-length(normalize-space()) < 300 and .//a[@accesskey='n' or @accesskey='p']")


def content_of(root: Any) -> list[Any]:
    """What the page marks as its content, else all of it."""
    if main := root.xpath("(//main[not(@hidden)] | //*[@role='main'])[normalize-space()][1]"):
        articles = main[0].xpath(".//article[.//h1]")
        content = (
            articles[0] if len(articles) == 1 and _headings(articles[0]) == _headings(main[0]) else main[0]
        )
        return [*([] if content.xpath(".//h1") else _own_title(root)), content]
    return [root]


def _own_title(root: Any) -> list[Any]:
    """The heading above the content, unless it is the site's name, which is a link."""
    return list(root.xpath("(//h1[not(.//a or ancestor::a or ancestor::nav)])[1]"))


def is_chrome(element: Any) -> bool:
    tag, attributes = element.tag, element.attrib
    if tag in _UNSEEN or (tag == "a" and not len(element) and (element.text or "").strip() in _PERMALINKS):
        return True
    if tag == "button":
        return not _opens_section(element)
    role = attributes.get("role")
    is_marked = role in _ROLES or _is_control(attributes.get("class", ""))
    is_hidden = attributes.get("hidden") not in (None, "until-found") and role not in ("tabpanel", "region")
    if is_marked or is_hidden or (tag in _CONTAINERS and _is_navigation(element)):
        return element.find(".//h1") is None
    return False


def _is_navigation(element: Any) -> bool:
    """A class is only a sign, since a page may well be about menus: most of the text must be links, too."""
    if element.tag in _AROUND_CONTENT and not _in_content(element):
        return True
    if element.tag == "table" and _has_steps(element):
        return True
    classes = element.get("class", "")
    names = f"{classes} {element.get('id', '')}".strip()
    if _names_navigation(names) and "section" not in classes.split():
        is_footer = bool(_FOOTER.search(names.lower())) and _chars(element) < _FOOTER_CHARS
        return is_footer or _link_share(element) >= _NAMED_LINK_SHARE
    # An old site marks nothing.
    if element.tag not in ("ul", "table") or _in_content(element):
        return False
    return bool(_has_links(element)) and _link_share(element) >= _LINK_SHARE


def _link_share(element: Any) -> float:
    return sum(map(_chars, element.iter("a"))) / chars if (chars := _chars(element)) else 1


@lru_cache(1024)
def _is_control(classes: str) -> bool:
    return bool(_CONTROL.search(classes))


@lru_cache(1024)
def _names_navigation(names: str) -> bool:
    return bool(_NAVIGATION.search(names.lower()) or _FOOTER.search(names.lower()))


def _chars(element: Any) -> int:
    return len("".join(element.xpath("string()").split()))
