"""A chunk and what it showed, as nodes in slots. Only what it printed as Markdown stays text."""

import re
from numbers import Integral
from typing import Any, TypeGuard

from reroll.compute.outputs import ChunkResult, Output
from reroll.document import nodes as n
from reroll.source.chunks import Chunk, Options
from reroll.weave import chunk_figures, frames
from reroll.weave.placing import Placer, Ungrouped

_KABLE_CAPTION = re.compile(r"(?m)^Table: .+\n\n\|")


def chunk_markdown(placer: Placer, chunk: Chunk, result: ChunkResult, options: Options) -> str:
    """`options` are the chunk's, with the code in their captions worked out."""
    if chunk.inline:
        return _inline(placer, chunk, result)
    if not options.include and not result.typeset:
        return ""
    blocks: list[n.Node] = []
    if options.echo and not result.typeset and result.code.strip():
        blocks.append(listing(chunk, result.code))
    if options.output or result.typeset:
        blocks += _with_table_caption(
            chunk, options, _outputs(placer, chunk, result, options), result
        )
    # Markdown that a chunk prints may open a div or a list that goes on below it.
    texts = [block.text if _is_markdown(block) else placer.slot(block) for block in blocks]
    lines = ["", *"\n\n".join(texts).split("\n"), ""]
    return "\n".join(chunk.indent + line for line in lines)


def listing(chunk: Chunk, code: str) -> n.Node:
    return n.CodeBlock(chunk.place, (), n.styled_as(chunk.language), text=code.strip("\n"))


def _is_markdown(block: n.Node) -> TypeGuard[n.Unread]:
    return isinstance(block, n.Unread) and block.syntax == "markdown"


def _inline(placer: Placer, chunk: Chunk, result: ChunkResult) -> str:
    if not result.evaluated:
        return placer.place(f"⟨{chunk.code.text}⟩")
    markdown = ""
    for output in result.outputs:
        if output.kind == "value":
            markdown += placer.place(_inline_value(output.content, chunk))
        elif output.kind == "markdown":
            markdown += output.content
    return markdown


def _inline_value(value: Any, chunk: Chunk) -> Any:
    """Other tools group no digits, so their documents show years and seeds this way."""
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < 0:
        return value
    is_name = int(value) < 10_000 or "seed" in chunk.code.text.lower()
    return Ungrouped(int(value)) if is_name else value


def _outputs(placer: Placer, chunk: Chunk, result: ChunkResult, options: Options) -> n.Nodes:
    images = [output for output in result.outputs if output.kind == "image"]
    figures = iter(chunk_figures.figures(chunk.place, images, options))
    blocks: list[n.Node] = []
    for output in result.outputs:
        if output.kind == "image":
            blocks += next(figures)
        else:
            blocks += _output(placer, chunk, output, options)
    return tuple(blocks)


def _output(placer: Placer, chunk: Chunk, output: Output, options: Options) -> n.Nodes:
    place = chunk.place
    match output.kind:
        case "text" if not options.printed:
            return ()
        case "text" if options.asis:
            return (n.Unread(place, output.content),)
        case "text" | "warning" | "error":
            if not output.content.strip():
                return ()
            attributes = n.styled_as("output", output.kind)
            return (n.CodeBlock(place, (), attributes, text=output.content.strip("\n")),)
        case "html":
            return (n.Unread(place, output.content, "html"),)
        case "table":
            return frames.shown(placer, output.content, place)
    return (n.Unread(place, str(output.content)),)


def _with_table_caption(
    chunk: Chunk, options: Options, blocks: n.Nodes, result: ChunkResult
) -> n.Nodes:
    """As in bookdown, a caption that `kable` wrote takes the chunk's label, whatever that is."""
    is_for_table = bool(options.tbl_cap) or options.label.startswith("tbl-")
    has_kable = result.typeset and any(
        _is_markdown(block) and _KABLE_CAPTION.search(block.text) for block in blocks
    )
    if not result.evaluated or not (is_for_table or has_kable):
        return blocks
    label = options.label if options.label.startswith("tbl-") else ""
    if has_kable and options.label:
        label = "tbl-" + options.label.removeprefix("tbl-")
    caption = chunk_figures.caption(chunk.place, options.tbl_cap)
    return (n.ChunkOutput(chunk.place, blocks, n.Attributes(label), caption=caption),)
