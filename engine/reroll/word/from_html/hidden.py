"""Word has no CSS, so what a style sheet may keep off the PDF's pages is taken out."""

import re
from dataclasses import replace

from reroll.document import nodes as n
from reroll.document.tree import rewrite
from reroll.errors import Fault, Place, ReportError, warn
from reroll.publish.html.unseen import find_unseen
from reroll.publish.html.writer import Writer
from reroll.resolve.hiding.styles import StyleRule, matches, may_match, style_rules
from reroll.source.job import Job

_HINT = "hide it by a class of its own"


def without_hidden(job: Job, document: n.Document) -> n.Document:
    rules = _rules_for_print(job, document)
    selectors = [rule.selector for rule in rules if rule.hides]
    if not selectors:
        return document

    def shown(node: n.Parent) -> n.Node | n.Nodes:
        if any(matches(selector, node) for selector in selectors):
            return ()
        for selector in selectors:
            if may_match(selector, node):
                message = f"the style `{selector}` may hide this, so the Word file leaves it out"
                warn(Fault(message, node.place, _HINT))
                return ()
        return node

    document = rewrite(document, n.Parent, shown)
    _refuse_what_is_left(job, document, rules)
    return document


def _refuse_what_is_left(job: Job, document: n.Document, rules: list[StyleRule]) -> None:
    """Refuse if CSS would still hide something, such as by a class that the HTML writer adds."""
    body = Writer("html").write((*document.abstract, *document.body, *document.appendices))
    html = f"<html><body><main>{body}</main></body></html>"
    for part in find_unseen(html, [replace(rule, condition="") for rule in rules]):
        if html[part.start : part.end].strip():
            message = f"a Word file would show what the style `{part.selector}` hides in the PDF"
            raise ReportError(message, Place(job.source), _HINT)


def _rules_for_print(job: Job, document: n.Document) -> list[StyleRule]:
    """A later rule with the same selector may show its part again."""
    latest: dict[str, StyleRule] = {}
    for rule in style_rules(job, document):
        if not rule.condition or re.match(r"@media.*\b(print|all)\b", rule.condition):
            earlier = latest.get(rule.selector)
            if not earlier or rule.hides or not earlier.is_important:
                latest[rule.selector] = rule
    return list(latest.values())
