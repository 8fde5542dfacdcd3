"""Tell HTML from text that only looks like it: `a<b and c>d`, `List<int>`, `<your name>`."""

import re

from markdown_it.common.html_blocks import block_names

_INLINE = (
    "a abbr acronym audio b bdi bdo big br button canvas cite code del dfn em embed font i img "
    "input ins kbd label mark math meta nobr noscript object picture pre q rp rt ruby s samp "
    "script select small source span strike strong style sub sup svg textarea time tt u var "
    "video wbr"
).split()
_KNOWN = {*_INLINE, *block_names}
# Words that people also put in angle brackets, for a reader to fill in.
_ALSO_WORDS = "address audio base input label link object option source time title video".split()
_BOOLEAN_ATTRIBUTES = "async checked controls defer disabled download hidden scoped".split()

TAG = re.compile(
    r"<(?P<slash>/?)(?P<name>[A-Za-z][\w:-]*+)"
    r"""(?P<rest>(?:[\s/](?>(?:=\s*"[^"]*+"|=\s*'[^']*+'|[^<>])*))?)>"""
)
_FIRST_ATTRIBUTE = re.compile(r"[\s/]*([^\s=/]*)\s*(=?)")
_NOT_PROSE = r"<!--.*?-->|<[!?][^<>]*>|<(?P<whole>style|script|svg|math)\b.*?(?:</(?P=whole)>|\Z)"
_ANGLE = re.compile(rf"{_NOT_PROSE}|{TAG.pattern}|<", re.IGNORECASE | re.DOTALL)


def is_real(tag: re.Match[str]) -> bool:
    """`tag` is a match of TAG."""
    name = tag["name"].lower()
    first = _FIRST_ATTRIBUTE.match(tag["rest"])
    assert first
    attribute, has_value = first.groups()
    if name not in _KNOWN:
        return False
    if has_value or tag["slash"] or attribute in _BOOLEAN_ATTRIBUTES:
        return True
    if name in _ALSO_WORDS:
        return f"</{name}>" in tag.string.lower()
    return not attribute or (name in block_names and name != "p")


def escape_others(html: str) -> str:
    """The same HTML, with each `<` that starts no tag written as text."""

    def escaped(angle: re.Match[str]) -> str:
        name = angle["name"]
        if name and (is_real(angle) or _is_custom_element(name)):
            return angle[0]
        if name or angle[0] == "<":
            return angle[0].replace("<", "&lt;")
        return angle[0]

    def _is_custom_element(name: str) -> bool:
        return "-" in name and f"</{name}>" in html

    return _ANGLE.sub(escaped, html)
