"""What a style sheet keeps off the PDF's pages must not come to light in Word."""

import re
from collections.abc import Iterator

import tinycss2

from reroll.document import nodes as n
from reroll.document.plain import plain_text
from reroll.document.tree import find, rewrite
from reroll.errors import Fault, Place
from reroll.publish.users_css import users_css
from reroll.source import conditions
from reroll.source.job import Job

_SIMPLE_SELECTOR = re.compile(r"(?P<tag>\w+)?(?P<names>(?:[.#][\w-]+)*)")
_SETS_VISIBILITY = re.compile(r"(?i)(?<![\w-])(display|visibility)\s*:")
_TAGS = {n.Div: "div", n.Span: "span", n.Paragraph: "p", n.Quotation: "blockquote"}
_HINT = "hide it by a class of its own"


def without_hidden(job: Job, document: n.Document) -> n.Document:
    selectors = _hiding_selectors(job, document)
    if not selectors:
        return document
    warnings = []

    def shown(node: n.Parent) -> n.Node | n.Nodes:
        if any(_matches(selector, node) for selector in selectors):
            return ()
        for selector in selectors:
            if _may_match(selector, node):
                message = f"the style `{selector}` may hide this, so the Word file leaves it out"
                warnings.append(Fault(message, node.place, _HINT))
                return ()
        return node

    # Such as the theme's own classes, which only the PDF's writer gives.
    parents = list(find(n.Parent, document))
    for selector in selectors:
        if not any(_matches(selector, node) or _may_match(selector, node) for node in parents):
            message = f"whatever the style `{selector}` hides in the PDF, the Word file shows"
            warnings.append(Fault(message, Place(job.source), _HINT))
    return rewrite(document, n.Parent, shown).with_warnings(warnings)


def _hiding_selectors(job: Job, document: n.Document) -> list[str]:
    """A later rule with the same selector may show its part again."""
    sheets = [users_css(job)]
    sheets += [plain_text(found) for found in find(n.Element, document) if found.tag == "style"]
    hides: dict[str, bool] = {}
    is_important: dict[str, bool] = {}
    for selector, declarations in _rules_in_print("\n".join(sheets)):
        if conditions.is_unseen(declarations):
            hides[selector] = True
            is_important[selector] = "!important" in declarations
        elif _SETS_VISIBILITY.search(declarations) and not is_important.get(selector):
            hides[selector] = False
    return [selector for selector in hides if hides[selector]]


def _rules_in_print(sheet: str) -> Iterator[tuple[str, str]]:
    """Each selector, with its declarations."""
    for rule in tinycss2.parse_stylesheet(sheet, skip_comments=True, skip_whitespace=True):
        if rule.type == "error" or not rule.content:
            continue
        prelude, content = tinycss2.serialize(rule.prelude), tinycss2.serialize(rule.content)
        if rule.type != "at-rule":
            yield from ((part.strip(), content) for part in prelude.split(",") if "::" not in part)
        elif rule.lower_at_keyword == "media" and re.search(r"\b(print|all)\b", prelude):
            yield from _rules_in_print(content)


def _may_match(selector: str, node: n.Parent) -> bool:
    """By the last part of a longer selector, if that names a class or an id."""
    subject = re.split(r"[\s>+~]+", re.sub(r":[\w-]+(\(.*?\))?|\[.*?\]", "", selector))[-1]
    return bool(re.search("[.#]", subject)) and _matches(subject, node)


def _matches(selector: str, node: n.Parent) -> bool:
    simple = _SIMPLE_SELECTOR.fullmatch(selector)
    tag = node.tag if isinstance(node, n.Element) else _TAGS.get(type(node))
    if not simple or not selector or simple["tag"] not in (None, tag):
        return False
    names = {f"#{node.attributes.id}", *(f".{name}" for name in node.attributes.classes)}
    return names.issuperset(re.findall(r"[.#][\w-]+", simple["names"]))
