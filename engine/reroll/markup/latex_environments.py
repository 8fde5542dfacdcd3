"""The environments of text LaTeX: lists, tables, floats and boxes."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from reroll.document import nodes as n
from reroll.document.plain import is_blank
from reroll.document.tree import find, rewrite_all
from reroll.markup import captions, latex_commands
from reroll.markup import latex_vocabulary as vocabulary
from reroll.markup.latex_tree import LatexNode, arguments_of, is_command, split_at

if TYPE_CHECKING:
    from reroll.markup.latex import LatexReader

_ALIGNS = {"c": "center", "r": "right"}


def read(latex: "LatexReader", environment: LatexNode) -> n.Nodes:
    name, place = environment.environmentname.rstrip("*"), latex.place(environment)
    if vocabulary.MATH_ONLY.fullmatch(name):
        return latex.formula(environment)
    match name:
        case "itemize" | "enumerate" | "description":
            return _list(latex, environment)
        case "tabular" | "tabularx" | "longtable":
            return (_tabular(latex, environment),)
        case "table" | "figure":
            return _float(latex, environment, name)
        case "verbatim":
            text = n.Text(place, latex.reader.plain(environment.nodeargd.verbatim_text))
            return (n.Element(place, (text,), tag="pre"),)
    content = latex.read_all(environment.nodelist)
    if name in vocabulary.BLOCKS:
        return (replace(vocabulary.BLOCKS[name], place=place, children=content),)
    if name == "minipage":
        return (latex_commands.box(place, latex.source(arguments_of(environment)[-1]), content),)
    if name == "proof":
        lead = n.Styled(place, (n.Text(place, "Proof."),), style="emphasis")
        return (n.Div(place, (lead, n.Text(place, " "), *content, n.Text(place, " ∎"))),)
    arguments = [node for given in arguments_of(environment) for node in latex.read(given)]
    block = n.Div(place, (*arguments, n.Text(place, " "), *content))
    return block, latex.unknown(f"environment {name}", environment)


def _option(node: LatexNode) -> LatexNode:
    """What is in the square brackets after a command, if anything."""
    return next(iter(arguments_of(node)), None)


def _list(latex: "LatexReader", environment: LatexNode) -> n.Nodes:
    before, *runs = split_at(environment.nodelist, lambda node: is_command(node, "item"))
    items = tuple(
        n.Item(latex.place(item), latex.read_all(content), marker=latex.read(_option(item)))
        for item, *content in runs
    )
    is_ordered = environment.environmentname == "enumerate"
    made = n.ItemList(latex.place(environment), items, is_ordered=is_ordered)
    if style := vocabulary.list_style(latex.source(_option(environment))):
        made = made.with_class(style)
    return *latex.read_all(before), made


def _tabular(latex: "LatexReader", environment: LatexNode) -> n.Node:
    place = latex.place(environment)
    columns = re.sub(r"\{[^{}]*\}", "", latex.source(arguments_of(environment)[-1]))
    aligns = tuple(_ALIGNS.get(letter, "left") for letter in re.findall("[lcrpmbX]", columns))
    rows = []
    for run in split_at(environment.nodelist, lambda node: is_command(node, "\\")):
        content = [node for node in run if not is_command(node, "\\")]
        first, *others = split_at(content, lambda node: node.latex_verbatim() == "&")
        typed = [first, *(cell[1:] for cell in others)]
        cells = tuple(_cell(latex, environment, cell) for cell in typed)
        if any(cell.children for cell in cells):
            rows.append(n.Row(place, cells))
    return n.Table(place, tuple(rows), aligns=aligns)


def _cell(latex: "LatexReader", table: LatexNode, typed: list[LatexNode]) -> n.Cell:
    place = latex.place(typed[0] if typed else table)
    for node in typed:
        if is_command(node, "multicolumn") and arguments_of(node):
            span, _, content = arguments_of(node)
            count = latex.source(span)
            is_count = re.fullmatch(r"[1-9]\d?", count)
            return n.Cell(place, latex.read(content), span=int(count) if is_count else 1)
    return n.Cell(place, _stripped(latex.read_all(typed)))


def _stripped(content: n.Nodes) -> n.Nodes:
    nodes = list(content)
    while nodes and is_blank(nodes[0]):
        nodes.pop(0)
    while nodes and is_blank(nodes[-1]):
        nodes.pop()
    if nodes and isinstance(first := nodes[0], n.Text):
        nodes[0] = replace(first, text=first.text.lstrip())
    if nodes and isinstance(last := nodes[-1], n.Text):
        nodes[-1] = replace(last, text=last.text.rstrip())
    return tuple(nodes)


def _float(latex: "LatexReader", environment: LatexNode, kind: str) -> n.Nodes:
    place = latex.place(environment)
    caption: n.Nodes = ()
    body = []
    for node in environment.nodelist:
        if is_command(node, "caption") and arguments_of(node):
            caption += latex.read(arguments_of(node)[-1])
        else:
            body.append(node)
    content = latex.read_all(body)
    anchor = next(find(n.Anchor, *caption, *content), None)
    label = anchor.attributes.id if anchor else ""
    caption = rewrite_all(caption, n.Anchor, lambda _: ())
    content = rewrite_all(content, n.Anchor, lambda found: () if found is anchor else found)
    if kind == "figure":
        return (n.Float(place, content, n.Attributes(label), kind="fig", caption=caption),)
    return captions.as_table(place, content, caption, label) if caption or label else content
