"""Give code its file's name and line numbers, and say that a diagram is shown as its source."""

import re
from dataclasses import replace

from reroll.document import nodes as n
from reroll.document.tree import rewrite
from reroll.errors import Fault, warn
from reroll.source.job import Job

_DIAGRAMS = {"mermaid": "Mermaid", "graphviz": "Graphviz"}
_OPTION = re.compile(r"(?m)^(?:%%|//)\| *([\w-]+): *(.*)\n?")


def label_code_blocks(document: n.Document, job: Job) -> n.Document:
    is_unnumbered = str(job.metadata.get("code_line_numbers")).lower() in ("false", "no")

    def dressed(block: n.CodeBlock) -> n.Node | n.Nodes:
        if is_unnumbered:
            values = {"code-line-numbers": "false", **block.attributes.values}
            block = replace(block, attributes=replace(block.attributes, values=values))
        place, attributes = block.place, block.attributes
        if attributes.classes and (tool := _DIAGRAMS.get(attributes.classes[0])):
            message = f"this {tool} diagram is not drawn, and its source is shown"
            warn(Fault(message, place, "save it as an SVG or PNG image, and show that"))
            return _diagram(block)
        if name := attributes.values.get("filename"):
            return n.Paragraph(place, (n.Code(place, name),), n.styled_as("caption")), block
        return block

    return rewrite(document, n.CodeBlock, dressed)


def _diagram(block: n.CodeBlock) -> n.Node:
    """With a label or a caption it is still a figure, so that the others keep their numbers."""
    place = block.place
    options = {name: value.strip("\"' ") for name, value in _OPTION.findall(block.text)}
    source = replace(block, text=_OPTION.sub("", block.text), attributes=n.Attributes())
    label, caption = options.get("label", ""), options.get("fig-cap", "")
    if not label and not caption:
        return source
    words = (n.Text(place, caption),)
    return n.Float(place, (source,), n.Attributes(label), kind="fig", caption=words)
