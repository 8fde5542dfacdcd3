"""Give code its file's name and line numbers, and say that a diagram is shown as its source."""

import re
from dataclasses import replace

from reroll.document import nodes as n
from reroll.document.tree import find, rewrite
from reroll.errors import Fault, warn
from reroll.source.job import Job

_DIAGRAMS = {"mermaid": "Mermaid", "graphviz": "Graphviz"}
_OPTION = re.compile(r"(?m)^(?:%%|//)\| *([\w-]+): *(.*)\n?")

_ANNOTATION = re.compile(r"(?m)(?:#|//|--|%) *<\d+> *$")


def label_code_blocks(document: n.Document, job: Job) -> n.Document:
    is_unnumbered = str(job.metadata.get("code_line_numbers")).lower() in ("false", "no")

    if job.dialect.name == "quarto":
        _warn_of_annotations(document)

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


def _warn_of_annotations(document: n.Document) -> None:
    for block in find(n.CodeBlock, *document.body):
        if block.attributes.classes[:1] not in ((), ("output",)) and _ANNOTATION.search(block.text):
            message = "code annotations, such as `# <1>`, are shown as typed, above a plain list"
            warn(Fault(message, block.place))
            return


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
