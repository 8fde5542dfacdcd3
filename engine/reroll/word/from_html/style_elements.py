"""Word has no CSS, so the colours and emphasis that a `<style>` gives are put on each node.

This is how pandas colours a table.
"""

from dataclasses import dataclass, replace

import tinycss2

from reroll.document import nodes as n
from reroll.document.plain import plain_text
from reroll.document.tree import child_lists, find, rewrite
from reroll.errors import Fault, warn
from reroll.resolve.hiding.styles import selects

_KEPT = ("color", "background", "background-color", "font-weight", "font-style", "text-decoration")


@dataclass(frozen=True)
class _Rule:
    selector: str
    declarations: str


def with_styles_inline(document: n.Document) -> n.Document:
    sheets = [element for element in find(n.Element, document) if element.tag == "style"]
    rules = [rule for sheet in sheets for rule in _rules(sheet)]
    if not rules:
        return document
    rules.sort(key=lambda rule: (rule.selector.count("#"), rule.selector.count(".")))
    # A table may have a rule for each of its cells, so those are looked up by id.
    by_id: dict[str, list[tuple[int, _Rule]]] = {}
    for rank, rule in enumerate(rules):
        label = rule.selector.split()[-1].partition("#")[2].partition(".")[0]
        by_id.setdefault(label, []).append((rank, rule))
    looks: dict[int, str] = {}

    def visit(holder: n.Node, ancestors: tuple[n.Parent, ...]) -> None:
        for node in (child for children in child_lists(holder) for child in children):
            if isinstance(node, n.Parent):
                near = dict(by_id.get("", []) + by_id.get(node.attributes.id, []))
                applied = (near[rank] for rank in sorted(near))
                looks[id(node)] = "".join(
                    rule.declarations for rule in applied if selects(rule.selector, node, ancestors)
                )
                visit(node, (*ancestors, node))

    def dressed(node: n.Parent) -> n.Node:
        if not (look := looks.get(id(node))):
            return node
        values = node.attributes.values
        values = {**values, "style": look + values.get("style", "")}
        return replace(node, attributes=replace(node.attributes, values=values))

    visit(document, ())
    return rewrite(document, n.Parent, dressed)


def _rules(sheet: n.Element) -> list[_Rule]:
    rules = []
    for rule in tinycss2.parse_stylesheet(plain_text(sheet)):
        if rule.type != "qualified-rule":
            continue
        declarations = "".join(
            f"{each.lower_name}:{tinycss2.serialize(each.value)};"
            for each in tinycss2.parse_declaration_list(rule.content)
            if each.type == "declaration" and each.lower_name in _KEPT
        )
        if "gradient(" in declarations:
            message = "a Word file cannot show a gradient, such as a Styler's bars"
            warn(Fault(message, sheet.place, "use plain colours"))
        selectors = map(str.strip, tinycss2.serialize(rule.prelude).split(","))
        rules += [_Rule(selector, declarations) for selector in selectors if selector]
    return [rule for rule in rules if rule.declarations]
