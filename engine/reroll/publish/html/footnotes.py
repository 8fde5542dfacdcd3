"""Footnotes. WeasyPrint cannot break one across pages, so a long one is set as several."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from reroll.document import nodes as n
from reroll.document.plain import plain_text

if TYPE_CHECKING:
    from reroll.publish.html.writer import Writer

PART = 1_200  # characters: a dozen lines


def write(writer: "Writer", footnote: n.Footnote) -> str:
    inner = replace(writer, is_in_footnote=True)
    content = _run_in(footnote.children)
    number = writer.footnotes.setdefault(id(footnote), len(writer.footnotes) + 1)
    first, *others = _parts(content) if writer.medium == "pdf" else [content]
    look, place = n.styled_as("footnote"), writer.mark(footnote)
    html = writer.tag("span", inner.write(first), look, data_number=number, data_place=place)
    for part in others:
        html += writer.tag("span", inner.write(_run_in(part)), n.styled_as("footnote", "continued"))
    return html if writer.medium == "pdf" else f'<sup class="footnote-call"></sup>{html}'


def _run_in(nodes: n.Nodes) -> n.Nodes:
    """The first paragraph goes on the line of the number."""
    if nodes and isinstance(first := nodes[0], n.Paragraph):
        return (*first.children, *nodes[1:])
    return nodes


def _parts(content: n.Nodes) -> list[n.Nodes]:
    if len(plain_text(*content)) <= 2 * PART:
        return [content]
    parts: list[n.Nodes] = [()]
    length = 0
    for node in _sentences(content):
        if length > PART:
            parts.append(())
            length = 0
        parts[-1] += (node,)
        length += len(plain_text(node))
    return parts


def _sentences(nodes: n.Nodes) -> Iterator[n.Node]:
    """Split the content at the places where the footnote may be broken."""
    for node in nodes:
        if isinstance(node, n.Paragraph) and len(plain_text(node)) > PART:
            yield n.LineBreak(node.place)
            yield from _sentences(node.children)
        elif isinstance(node, n.Text):
            for sentence in re.findall(r"(?s).{1,600}?[.!?]\s+|.{1,600}\s+|.+", node.text):
                yield replace(node, text=sentence)
        else:
            yield node
