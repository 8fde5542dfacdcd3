"""What an author's own CSS hides must not be in the file, where anyone could still read it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from reroll.document import nodes as n
from reroll.document.plain import plain_text
from reroll.document.tree import child_lists, find, rewrite
from reroll.source.formats import conditions
from reroll.source.job import Job
from reroll.source.users_css import users_css, without_comments

_SIMPLE_SELECTOR = re.compile(r"(?P<tag>\w+)?(?P<names>(?:[.#][\w-]+)*)")
_SETS_VISIBILITY = re.compile(r"(?i)(?<![\w-])(display|visibility)\s*:")
_TAGS = {n.Div: "div", n.Span: "span", n.Paragraph: "p", n.Quotation: "blockquote"}


@dataclass(frozen=True)
class StyleRule:
    """A CSS rule that hides or shows what it selects."""

    selector: str
    hides: bool
    is_important: bool
    condition: str  # such as `@media print`; empty if it always applies


def empty_what_styles_hide(document: n.Document, job: Job) -> n.Document:
    document = rewrite(document, n.Element, _style_without_comments)
    rules = style_rules(job, document)
    if not any(rule.hides for rule in rules):
        return document
    hidden = set(map(id, _surely_hidden(document, (), rules)))

    def emptied(node: n.Parent) -> n.Node:
        if id(node) in hidden:
            return _shell(node)
        if any(rule.hides and may_match(rule.selector, node) for rule in rules):
            hidden.update(map(id, find(n.Chunk, node)))  # to be safe, the appendix omits them
        return node

    document = rewrite(document, n.Parent, emptied)
    return rewrite(document, n.Chunk, lambda chunk: () if id(chunk) in hidden else chunk)


def _style_without_comments(element: n.Element) -> n.Node:
    if element.tag != "style":
        return element
    css = "".join(child.text for child in element.children if isinstance(child, n.Text))
    return replace(element, children=(n.Text(element.place, without_comments(css)),))


def _shell(node: n.Parent) -> n.Node:
    """Keep the empty node, so an answer still counts and `#refs` still takes the references."""
    content = (n.Text(node.place, "…"),) if node.children else ()
    if isinstance(node, n.Div):
        return n.Div(node.place, content, node.attributes)
    if isinstance(node, n.Element | n.Paragraph | n.Quotation):
        return replace(node, children=content)
    return n.Span(node.place, content, node.attributes)


def _surely_hidden(
    holder: n.Node, ancestors: tuple[n.Parent, ...], rules: list[StyleRule]
) -> Iterator[n.Parent]:
    for children in child_lists(holder):
        for node in children:
            if not isinstance(node, n.Parent):
                continue
            is_hidden = any(
                rule.hides and not rule.condition and selects(rule.selector, node, ancestors)
                for rule in rules
            )
            if is_hidden and not _may_be_shown(node, rules):
                yield node
            else:
                yield from _surely_hidden(node, (*ancestors, node), rules)


def _may_be_shown(node: n.Parent, rules: list[StyleRule]) -> bool:
    if isinstance(node, n.Element) and node.tag == "style":  # it applies even when hidden
        return True
    if _SETS_VISIBILITY.search(node.attributes.values.get("style", "")):
        return True
    return any(not rule.hides and may_match(rule.selector, node) for rule in rules)


def style_rules(job: Job, document: n.Document) -> list[StyleRule]:
    """In order, less those that a later one with the same selector and condition undoes."""
    sheets = [users_css(job)]
    sheets += [plain_text(found) for found in find(n.Element, document) if found.tag == "style"]
    css = "\n".join(sheets)
    latest: dict[tuple[str, str], StyleRule] = {}
    for rule in _rules_in(css, "") if _SETS_VISIBILITY.search(css) else ():
        key = rule.selector, rule.condition
        if key not in latest or rule.is_important or not latest[key].is_important:
            latest.pop(key, None)
            latest[key] = rule
    return list(latest.values())


def _rules_in(css: str, condition: str) -> Iterator[StyleRule]:
    import tinycss2

    for rule in tinycss2.parse_stylesheet(css, skip_comments=True, skip_whitespace=True):
        if rule.type == "error" or not rule.content:
            continue
        prelude, content = tinycss2.serialize(rule.prelude), tinycss2.serialize(rule.content)
        if rule.type == "at-rule":
            yield from _rules_in(content, f"{condition}@{rule.lower_at_keyword}{prelude}")
        elif _SETS_VISIBILITY.search(content):
            hides, is_important = conditions.is_unseen(content), "!important" in content
            for selector in prelude.split(","):
                if "::" not in selector:
                    yield StyleRule(selector.strip(), hides, is_important, condition)


def selects(selector: str, node: n.Parent, ancestors: tuple[n.Parent, ...]) -> bool:
    """For a selector such as `.sheet div.key`. Only a browser could decide any other kind."""
    *outer, subject = selector.split() or [""]
    remaining = iter(ancestors)  # each part must match further in than the last
    return matches(subject, node) and all(
        any(matches(part, ancestor) for ancestor in remaining) for part in outer
    )


def may_match(selector: str, node: n.Parent) -> bool:
    """By the last part of a longer selector, if that names a class or an id."""
    subject = re.split(r"[\s>+~]+", re.sub(r":[\w-]+(\(.*?\))?|\[.*?\]", "", selector))[-1]
    return matches(selector, node) or (bool(re.search("[.#]", subject)) and matches(subject, node))


def matches(selector: str, node: n.Parent) -> bool:
    simple = _SIMPLE_SELECTOR.fullmatch(selector)
    tag = node.tag if isinstance(node, n.Element) else _TAGS.get(type(node))
    if not simple or not selector or simple["tag"] not in (None, tag):
        return False
    names = {f"#{node.attributes.id}", *(f".{name}" for name in node.attributes.classes)}
    return names.issuperset(re.findall(r"[.#][\w-]+", simple["names"]))
