"""The environments of text LaTeX: floats, boxes, theorems and listings."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from reroll.document import nodes as n
from reroll.document.labels import NOUNS, THEOREMS
from reroll.document.tree import find, rewrite_all
from reroll.errors import Place
from reroll.markup.blocks import captions
from reroll.markup.latex import algorithms, commands, lists, tables, vocabulary
from reroll.markup.latex.tree import LatexNode, arguments_of, option_of
from reroll.text.lengths import css_length

if TYPE_CHECKING:
    from reroll.markup.latex.reading import LatexReader


def read(latex: "LatexReader", environment: LatexNode) -> n.Nodes:
    name, place = environment.environmentname.rstrip("*"), latex.place(environment)
    if vocabulary.MATH_ONLY.fullmatch(name):
        return latex.formula(environment)
    if name in latex.reader.preamble.theorems or name in vocabulary.THEOREMS:
        return (_theorem(latex, environment, name),)
    if name in lists.NAMES:
        return lists.read(latex, environment)
    if name in tables.NAMES and arguments_of(environment):
        return tables.read(latex, environment)
    match name:
        case "sidewaystable" | "sidewaysfigure":
            kind = "tbl" if name == "sidewaystable" else "fig"
            turned = _float(latex, place, environment.nodelist, kind)
            return (n.Div(place, turned, n.styled_as("landscape")),)
        case "table" | "wraptable" | "threeparttable":
            return _float(latex, place, environment.nodelist, "tbl")
        case "figure" | "wrapfigure":
            return _float(latex, place, environment.nodelist, "fig")
        case "subfigure" | "subtable" | "minipage" if arguments_of(environment):
            return (_part(latex, environment),)
        case "algorithm" | "algorithmic":
            return algorithms.read(latex, environment)
        case "verbatim":
            text = n.Text(place, latex.reader.plain(environment.nodeargd.verbatim_text))
            return (n.Element(place, (text,), tag="pre"),)
        case "titlepage":
            return n.Div(place, latex.read_all(environment.nodelist)), n.PageBreak(place)
        case "comment":
            return ()
        case "tikzpicture":
            typed = latex.reader.plain(environment.latex_verbatim())
            hint = "save the picture as an image, and include that"
            warning = latex.reader.warning("TikZ is not drawn; its code is shown", place, hint)
            return n.CodeBlock(place, text=typed), warning
    content = latex.read_all(environment.nodelist)
    if name in vocabulary.BLOCKS:
        return (replace(vocabulary.BLOCKS[name], place=place, children=content),)
    if name in vocabulary.SWITCHES:
        return (n.Div(place, content, n.styled_as(style=vocabulary.SWITCHES[name])),)
    if name in vocabulary.PLAIN_BLOCKS:
        return (n.Div(place, content),)
    arguments = [node for given in arguments_of(environment) for node in latex.read(given)]
    trace = n.Span(place, (n.Text(place, f"\\begin{{{name}}}"),), n.styled_as("stand-in"))
    block = n.Div(place, (trace, *arguments, n.Text(place, " "), *content))
    return block, latex.unknown(f"environment {name}", environment)


def _theorem(latex: "LatexReader", environment: LatexNode, name: str) -> n.Node:
    place, preamble = latex.place(environment), latex.reader.preamble
    usual_counter = "" if name in vocabulary.UNNUMBERED_THEOREMS else name
    known = latex.reader.job.words
    usual_noun = known[name] if name in known else name.capitalize()
    noun, counter = preamble.theorems.get(name, (usual_noun, usual_counter))
    is_numbered = bool(counter) and not environment.environmentname.endswith("*")
    title = latex.read(option_of(environment))
    content = tables.stripped(latex.read_all(environment.nodelist))
    words: n.Nodes = (n.Text(place, noun),)
    if name == "proof":
        lead = n.Styled(place, (*(title or words), n.Text(place, ".")), style="emphasis")
        content = (n.Text(place, " "), *content, n.Text(place, " ∎"))
    else:
        lead = n.Styled(place, words, style="strong")
        note = (n.Text(place, " ("), *title, n.Text(place, ")")) if title else ()
        content = (*note, n.Text(place, ". "), *content)
    kinds = [f"latex-{name}"] if name in ("proof", "solution", "answer") else []  # for a handout
    attributes = n.styled_as("paragraph", *kinds)
    if not is_numbered:
        return n.Div(place, (lead, *content), attributes)
    content = vocabulary.labelled(content, noun, number="")  # resolve/numbers.py fills it in
    return n.Div(place, (lead, *content), attributes, counter=_shared_counter(latex, counter))


def _shared_counter(latex: "LatexReader", counter: str) -> str:
    """A LaTeX theorem and a `#thm-` div are both called "Theorem", so they share one count."""
    noun, _ = latex.reader.preamble.theorems.get(counter, ("", ""))
    for kind in THEOREMS:
        if counter == NOUNS[kind] or noun == latex.reader.job.words[NOUNS[kind]]:
            return kind
    return f"latex-{counter}"


def _part(latex: "LatexReader", environment: LatexNode) -> n.Node:
    """A box that may stand beside another, with its own caption if it has one."""
    place, width = latex.place(environment), latex.source(arguments_of(environment)[-1])
    typed = environment.latex_verbatim()
    if not re.search(r"\\(sub)?caption", typed):
        return commands.box(place, width, latex.read_all(environment.nodelist))
    kind = "tbl" if "{tabular" in typed else "fig"
    content = _float(latex, place, environment.nodelist, kind)
    style = f"width:{css_length(width) or '100%'}"
    return n.Div(place, content, n.styled_as("parbox", environment.environmentname, style=style))


def _float(latex: "LatexReader", place: Place, nodes: list[LatexNode], kind: str) -> n.Nodes:
    outer_caption, latex.caption = latex.caption, []
    content = latex.read_all(nodes)
    caption, latex.caption = tuple(latex.caption), outer_caption
    caption, label = tables.split_label(caption)
    if not label and (anchor := next(find(n.Anchor, *content), None)):
        label = anchor.attributes.id
        content = rewrite_all(content, n.Anchor, lambda found: () if found is anchor else found)
    has_own_floats = next(find(n.Float, *content), None)
    if not caption and not label and (kind == "tbl" or has_own_floats):
        return (n.Div(place, content, n.styled_as("center")),) if has_own_floats else content
    if kind == "fig":
        return (n.Float(place, content, n.Attributes(label), kind="fig", caption=caption),)
    if len(list(find(n.Table, *content))) > 1:
        return (n.Float(place, content, n.Attributes(label), kind="tbl", caption=caption),)
    return captions.as_table(place, content, caption, label)
