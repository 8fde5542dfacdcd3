"""A chunk and what it showed, as nodes in slots. Only what it printed as Markdown stays text."""

import re
from dataclasses import replace
from numbers import Integral, Number
from typing import Any, TypeGuard

from reroll.compute.outputs import ChunkResult, Output
from reroll.document import nodes as n
from reroll.document.tree import find
from reroll.errors import Fault, Place
from reroll.source.formats.chunks import UNLISTED, Chunk, Options, parameters
from reroll.source.job import Job
from reroll.text.addresses import without_addresses
from reroll.weave.chunks import figures, knitted
from reroll.weave.numbers.cautions import cautions_of, with_cautions
from reroll.weave.numbers.writing import GROUPED_FROM, Shown
from reroll.weave.placing import Placer, Ungrouped, as_text
from reroll.weave.tables import frames

_KABLE_CAPTION = re.compile(r"(?m)^Table: .+\n\n\|")
_KABLE_CALL = re.compile(r"""(?m)^[^#\n]*?\bcaption *= *(["'])(.+?)\1 *[,)\n]""")
_CENTRED = n.styled_as(style="text-align:center")


def chunk_markdown(placer: Placer, chunk: Chunk, result: ChunkResult, options: Options) -> str:
    """`options` are the chunk's, with the code in their captions worked out."""
    if chunk.inline and result.typeset:
        return knitted.inline(placer, chunk, result)
    if chunk.inline:
        return _inline(placer, chunk, result)
    if not options.include and not result.typeset:
        return ""
    blocks: list[n.Node] = []
    if options.echo and not result.typeset and result.code.strip():
        blocks.append(listing(chunk, result.code))
    elif chunk.options.echo and parameters(chunk):
        blocks.append(n.Div(chunk.place, (), n.styled_as(UNLISTED)))
    if options.output and options.eval and not placer.job.request.evaluate:
        blocks += _stand_ins(chunk, options)
    elif options.output or result.typeset:
        shown = _side_by_side(chunk, options, _outputs(placer, chunk, result, options))
        blocks += _with_table_caption(chunk, options, shown, result)
        if result.cautions and any(output.kind != "notice" for output in result.outputs):
            blocks.append(_caution_mark(chunk, result))
    if options.collapse and not result.typeset:
        blocks = _collapsed(blocks)
    blocks = _with_listings_named(chunk, options, blocks)
    # Markdown that a chunk prints may open a div or a list that goes on below it.
    texts = [block.text if _is_markdown(block) else placer.slot(block) for block in blocks]
    lines = ["", *"\n\n".join(texts).split("\n"), ""]
    if _is_for_appendix(placer.job, chunk, result, options):
        node = n.Chunk(chunk.place, chunk.language, options.label, result.code.strip("\n"))
        lines.insert(1, placer.slot(node))
    return "\n".join(chunk.indent + line for line in lines)


def _stand_ins(chunk: Chunk, options: Options) -> n.Nodes:
    """Under `--no-eval`, figures and tables keep their captions and their numbers."""
    place, blocks = chunk.place, []
    if (options.fig_cap or options.label.startswith("fig-")) and _shows_figures(options):
        count = max(len(options.fig_cap), len(options.fig_subcap), 1)
        for nodes in figures.for_images(place, [Output("omission", None)] * count, options):
            blocks += list(nodes)
    # A ggplot's `labs(caption = …)` is no table's.
    has_kable = re.search(r"\b(kable|kbl)\(", chunk.code.text) and "labs(" not in chunk.code.text
    typed = _KABLE_CALL.findall(chunk.code.text) if has_kable else []
    captions = [options.tbl_cap] if options.tbl_cap else [text for _, text in typed]
    if not captions and options.label.startswith("tbl-"):
        captions = [""]
    label = "tbl-" + options.label.removeprefix("tbl-") if options.label else ""
    for text in captions:
        content = n.Paragraph(place, (figures.stand_in(place),), _CENTRED)
        parts = tuple(
            _table(place, (content,), label and f"{label}-{number}", subcaption)
            for number, subcaption in enumerate(options.tbl_subcap, start=1)
        )
        blocks.append(_table(place, parts or (content,), label, text))
        label = ""
    return tuple(blocks)


def _table(place: Place, content: n.Nodes, label: str, text: str) -> n.Node:
    caption = figures.caption(place, text)
    return n.Float(place, content, n.Attributes(label), kind="tbl", caption=caption)


def _shows_figures(options: Options) -> bool:
    return options.fig_show != "hide" and options.fig_keep != "none"


def _is_printed(block: n.Node) -> TypeGuard[n.CodeBlock]:
    return isinstance(block, n.CodeBlock) and "output" in block.attributes.classes


def _is_listing(block: n.Node) -> TypeGuard[n.CodeBlock]:
    return isinstance(block, n.CodeBlock) and not _is_printed(block)


def _collapsed(blocks: list[n.Node]) -> list[n.Node]:
    """knitr's `collapse`: one block holds both the code and what it prints."""
    joined: list[n.Node] = []
    for block in blocks:
        if joined and isinstance(above := joined[-1], n.CodeBlock) and _is_printed(block):
            joined[-1] = replace(above, text=f"{above.text}\n{block.text}")
        else:
            joined.append(block)
    return joined


def _with_listings_named(chunk: Chunk, options: Options, blocks: list[n.Node]) -> list[n.Node]:
    """The chunk's first listing takes its file name and its caption."""
    done: list[n.Node] = []
    is_first = True
    for block in blocks:
        if _is_listing(block):
            values = {}
            if options.code_line_numbers is not None:
                values["code-line-numbers"] = str(options.code_line_numbers).lower()
            if is_first and options.filename:
                values["filename"] = options.filename
            block = replace(block, attributes=replace(block.attributes, values=values))
            if is_first and (options.lst_cap or options.lst_label):
                title = figures.caption(chunk.place, options.lst_cap)
                label = n.Attributes(options.lst_label)
                block = n.Float(chunk.place, (block,), label, kind="lst", caption=title)
            is_first = False
        done.append(block)
    return done


def _side_by_side(chunk: Chunk, options: Options, blocks: n.Nodes) -> n.Nodes:
    """`layout-ncol` for a chunk that shows tables or text. Figures have panels of their own."""
    shown = tuple(block for block in blocks if not _is_listing(block))
    across = figures.columns(options, len(shown))
    has_figures = any(isinstance(block, n.Float | n.Columns) for block in shown)
    if across < 2 or has_figures or not shown:
        return blocks
    return (*filter(_is_listing, blocks), n.Columns(chunk.place, shown, columns=across))


def _caution_mark(chunk: Chunk, result: ChunkResult) -> n.Node:
    """The mark goes below the output, as we cannot tell which printed number it is for."""
    return n.Paragraph(chunk.place, (n.Value(chunk.place, "", cautions=result.cautions),))


def _is_for_appendix(job: Job, chunk: Chunk, result: ChunkResult, options: Options) -> bool:
    """Whether a code appendix is asked for, and the chunk is included and runs without its code."""
    if "code" not in job.config.appendices or job.request.edition == "handout":
        return False
    if result.typeset:
        is_echoed = any(output.kind == "code" for output in result.outputs)
    else:
        is_echoed = options.echo
    runs = options.eval and (result.evaluated or not job.request.evaluate)
    return runs and options.include and result.is_included and not is_echoed and not chunk.is_setup


def listing(chunk: Chunk, code: str) -> n.Node:
    return n.CodeBlock(chunk.place, (), n.styled_as(chunk.language), text=code.strip("\n"))


def _is_markdown(block: n.Node) -> TypeGuard[n.Unread]:
    return isinstance(block, n.Unread) and block.syntax == "markdown"


def _inline(placer: Placer, chunk: Chunk, result: ChunkResult) -> str:
    markdown = "" if result.evaluated else placer.place(f"⟨{chunk.code.text}⟩")
    for output in result.outputs:
        if output.kind == "value" and chunk.code.text == "seed" and type(output.content) is int:
            markdown += placer.place(Ungrouped(output.content))  # our own name, as in a template
        elif output.kind == "value":
            is_typeset = placer.job.dialect.typesets_values
            cautions = (*cautions_of(output.content, whole=True), *result.cautions)
            value = _inline_value(output.content, is_typeset)
            markdown += placer.place(with_cautions(value, cautions))
        elif output.kind == "markdown":
            markdown += output.content + (placer.mark(result.cautions) if result.cautions else "")
        elif output.kind == "notice":
            markdown += placer.slot(_notice(chunk, output))
    return markdown


def _inline_value(value: Any, is_typeset: bool) -> Any:
    """Other tools print a value as Python does. We typeset it, and group digits from 10,000."""
    if is_typeset:
        is_whole = isinstance(value, Integral) and not isinstance(value, bool)
        is_short = is_whole and abs(int(value)) < GROUPED_FROM
        return as_text(Ungrouped(int(value))) if is_short else value
    if isinstance(value, Number) and not isinstance(value, bool):
        return Shown(re.sub("^-", "−", str(value)), tex=str(value))
    is_ours = type(value).__module__.startswith("reroll.")
    if isinstance(value, str) or is_ours or " at 0x" in str(value):  # `as_text` refuses an address
        return value
    return str(value)


def _notice(chunk: Chunk, output: Output) -> n.Node:
    place = chunk.code.place_of(output.line - 1)
    return n.Notice(place, Fault(output.content, place))


def _outputs(placer: Placer, chunk: Chunk, result: ChunkResult, options: Options) -> n.Nodes:
    if result.typeset:
        return knitted.blocks(placer, chunk, result, options)
    outputs = _kept(result.outputs, options)
    images = [output for output in outputs if output.kind == "image"]
    for_images = iter(figures.for_images(chunk.place, images, options))
    blocks: list[n.Node] = []
    for output in outputs:
        if output.kind == "image":
            blocks += next(for_images)
        else:
            blocks += _output(placer, chunk, output, options)
    return tuple(blocks)


def _kept(outputs: tuple[Output, ...], options: Options) -> list[Output]:
    """What knitr's `fig.keep`, `fig.show` and `results="hold"` leave, in their order."""
    images = [index for index, output in enumerate(outputs) if output.kind == "image"]
    wanted = {"first": images[:1], "last": images[-1:]}.get(options.fig_keep, images)
    dropped = set(images) - set(wanted if _shows_figures(options) else ())
    kept = [output for index, output in enumerate(outputs) if index not in dropped]
    if options.holds_text:
        kept.sort(key=lambda output: output.kind == "text")
    if options.fig_show == "hold":
        kept.sort(key=lambda output: output.kind == "image")
    return kept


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
            text = without_addresses(output.content).strip("\n")
            if options.comment:
                text = "\n".join(f"{options.comment} {line}" for line in text.split("\n"))
            return (n.CodeBlock(place, (), attributes, text=text),)
        case "html":
            return (n.Unread(place, output.content, "html"),)
        case "table":
            return frames.read_frame(output.content, place)
        case "notice":
            return (_notice(chunk, output),)
        case "omission":
            stand_in = n.CodeBlock(place, (), n.styled_as("output"), text=f"[{output.content}]")
            return stand_in, _notice(chunk, output)
    return (n.Unread(place, str(output.content)),)


def _with_table_caption(
    chunk: Chunk, options: Options, blocks: n.Nodes, result: ChunkResult
) -> n.Nodes:
    """As in bookdown, a caption that `kable` wrote takes the chunk's label, whatever that is."""
    is_for_table = bool(options.tbl_cap or options.tbl_subcap or any(options.tbl_colwidths))
    is_for_table = is_for_table or options.label.startswith("tbl-")
    has_kable = result.typeset and any(
        _KABLE_CAPTION.search(block.text) for block in find(n.Unread, *blocks)
    )
    if not result.evaluated or not (is_for_table or has_kable):
        return blocks
    label = options.label if options.label.startswith("tbl-") else ""
    if has_kable and options.label:
        label = "tbl-" + options.label.removeprefix("tbl-")
    caption = figures.caption(chunk.place, options.tbl_cap)
    place, widths = chunk.place, ",".join(options.tbl_colwidths)
    parts = tuple(n.Span(place, figures.caption(place, text)) for text in options.tbl_subcap)
    whole = n.ChunkOutput(place, blocks, n.Attributes(label), caption=caption)
    return (replace(whole, subcaptions=parts, widths=widths),)
