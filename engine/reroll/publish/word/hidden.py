"""Word has no CSS, so what a style sheet may keep off the PDF's pages is taken out."""

import re

from reroll.document import nodes as n
from reroll.document.tree import find, rewrite
from reroll.errors import Fault, Place, warn
from reroll.resolve.hiding_styles import StyleRule, matches, may_match, style_rules
from reroll.source.job import Job

_HINT = "hide it by a class of its own"


def without_hidden(job: Job, document: n.Document) -> n.Document:
    selectors = _hiding_selectors(job, document)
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

    # Such as the theme's own classes, which only the PDF's writer gives.
    parents = list(find(n.Parent, document))
    for selector in selectors:
        if not any(may_match(selector, node) for node in parents):
            message = f"whatever the style `{selector}` hides in the PDF, the Word file shows"
            warn(Fault(message, Place(job.source), _HINT))
    return rewrite(document, n.Parent, shown)


def _hiding_selectors(job: Job, document: n.Document) -> list[str]:
    """A later rule with the same selector may show its part again."""
    latest: dict[str, StyleRule] = {}
    for rule in style_rules(job, document):
        if not rule.condition or re.match(r"@media.*\b(print|all)\b", rule.condition):
            earlier = latest.get(rule.selector)
            if not earlier or rule.hides or not earlier.is_important:
                latest[rule.selector] = rule
    return [selector for selector, rule in latest.items() if rule.hides]
