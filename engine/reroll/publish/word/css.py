"""The little of CSS that a Word file can follow: colour, emphasis, alignment and what is hidden."""

import re
from collections.abc import Iterator

import tinycss2
from tinycss2.color3 import RGBA, parse_color

from reroll.document import nodes as n
from reroll.document.plain import plain_text
from reroll.document.tree import find, rewrite
from reroll.errors import Fault
from reroll.publish.page import users_css
from reroll.source import conditions
from reroll.source.job import Job

_POINTS = {"in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4, "pt": 1, "px": 0.75, "em": 11, "ex": 5}
_SIMPLE_SELECTOR = re.compile(r"(?P<tag>\w+)?(?P<names>(?:[.#][\w-]+)*)")
_TAGS = {n.Div: "div", n.Span: "span", n.Paragraph: "p"}


def declared(node: n.Parent) -> dict[str, str]:
    """Its `style`, by property."""
    pairs = (part.partition(":") for part in node.attributes.values.get("style", "").split(";"))
    return {name.strip().lower(): value.strip() for name, _, value in pairs}


def colour_of(typed: str) -> str:
    """As Word spells it; empty if it is not a colour."""
    colour = parse_color(typed)
    if not isinstance(colour, RGBA) or not colour.alpha:
        return ""
    return "".join(f"{round(255 * min(max(part, 0), 1)):02X}" for part in colour[:3])


def points(length: str | None, whole: float) -> float:
    """0 if it is not a length. A percentage is of `whole`."""
    typed = re.fullmatch(r"(\d+\.?\d*|\.\d+)(%|in|cm|mm|pt|px|em|ex)", length or "")
    return float(typed[1]) * _POINTS.get(typed[2], whole / 100) if typed else 0


def alignment(node: n.Parent) -> str:
    typed = declared(node).get("text-align") or node.attributes.values.get("align", "")
    if typed in ("left", "center", "right"):
        return typed
    if "flush-right" in node.attributes.classes:
        return "right"
    return "center" if "center" in node.attributes.classes else ""


def without_hidden(job: Job, document: n.Document) -> n.Document:
    """What a style sheet keeps off the PDF's pages must not come to light in Word."""
    sheets = [users_css(job)]
    sheets += [plain_text(found) for found in find(n.Element, document) if found.tag == "style"]
    selectors = list(_hiding_selectors("\n".join(sheets)))
    warnings = []

    def shown(node: n.Parent) -> n.Node | n.Nodes:
        for selector in selectors:
            if _matches(selector, node):
                return ()
        for selector in selectors:
            subject = re.split(r"[\s>+~]+", re.sub(r":[\w-]+(\(.*?\))?|\[.*?\]", "", selector))[-1]
            if re.search("[.#]", subject) and _matches(subject, node):
                message = f"the style `{selector}` may hide this, so the Word file leaves it out"
                warnings.append(Fault(message, node.place, "hide it by a class of its own"))
                return ()
        return node

    if not selectors:
        return document
    return rewrite(document, n.Parent, shown).with_warnings(warnings)


def _hiding_selectors(sheet: str) -> Iterator[str]:
    for rule in tinycss2.parse_stylesheet(sheet, skip_comments=True, skip_whitespace=True):
        if rule.type == "error" or not rule.content:
            continue
        prelude, content = tinycss2.serialize(rule.prelude), tinycss2.serialize(rule.content)
        if rule.type == "at-rule":
            if rule.lower_at_keyword == "media" and re.search(r"\b(print|all)\b", prelude):
                yield from _hiding_selectors(content)
        elif conditions.is_unseen(content):
            yield from (part.strip() for part in prelude.split(",") if "::" not in part)


def _matches(selector: str, node: n.Parent) -> bool:
    simple = _SIMPLE_SELECTOR.fullmatch(selector)
    tag = node.tag if isinstance(node, n.Element) else _TAGS.get(type(node))
    if not simple or not selector or simple["tag"] not in (None, tag):
        return False
    names = {f"#{node.attributes.id}", *(f".{name}" for name in node.attributes.classes)}
    return names.issuperset(re.findall(r"[.#][\w-]+", simple["names"]))
