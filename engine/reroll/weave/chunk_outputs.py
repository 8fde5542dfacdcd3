"""A chunk and what it showed, as Markdown."""

import re
import sys
from numbers import Integral
from typing import Any

from markupsafe import Markup

from reroll.compute.outputs import ChunkResult, Output
from reroll.source.chunks import Chunk, Options
from reroll.weave.placing import Placer, Ungrouped
from reroll.weave.tables import table

_KABLE_CAPTION = re.compile(r"(?m)^Table: (.+)(?=\n\n\|)")


def fenced(text: str, info: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{info}\n{text.strip(chr(10))}\n{fence}"


def chunk_markdown(placer: Placer, chunk: Chunk, ran: ChunkResult, options: Options) -> Markup:
    """`options` are the chunk's, with the code in their captions worked out."""
    if chunk.inline:
        return _inline(placer, chunk, ran)
    if not options.include and not ran.typeset:
        return Markup("")
    shows_code = options.echo and not ran.typeset and ran.code.strip()
    blocks = [fenced(ran.code, chunk.language)] if shows_code else []
    outputs = ran.outputs if options.output or ran.typeset else ()
    images = [output for output in outputs if output.kind == "image"]
    is_panel = len(images) > 1 and bool(options.fig_subcap or options.layout_ncol > 1)
    figures = iter(_figures(placer, images, options, is_panel))
    caption, awaits_kable = _table_caption(options), ran.typeset
    for output in outputs:
        block = next(figures) if output.kind == "image" else _block(placer, output, options)
        if awaits_kable and _KABLE_CAPTION.search(block):
            block, caption, awaits_kable = _label_kable(block, options), "", False
        if caption and (rows := re.search(r"(?m)^\|?[ :]*-{2,}[-:| ]*\|.*(\n.*\|.*)*", block)):
            block, caption = f"{block[: rows.end()]}\n\n{caption}\n{block[rows.end() :]}", ""
        blocks.append(block)
    if caption and any(output.kind == "html" for output in outputs):
        blocks.append(caption)
    text = "\n" + "\n\n".join(filter(None, blocks)) + "\n"
    return Markup("\n".join(chunk.indent + line for line in text.split("\n")))


def _inline(placer: Placer, chunk: Chunk, ran: ChunkResult) -> Markup:
    if not ran.evaluated:
        return placer.place(f"⟨{chunk.code.text}⟩")
    contents = (
        placer.place(_inline_value(output.content, chunk))
        if output.kind == "value"
        else Markup(output.content)
        for output in ran.outputs
        if output.kind in ("value", "markdown")
    )
    return Markup("").join(contents)


def _inline_value(value: Any, chunk: Chunk) -> Any:
    """Other tools group no digits, so their documents show years and seeds this way."""
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < 0:
        return value
    is_name = int(value) < 10_000 or "seed" in chunk.code.text.lower()
    return Ungrouped(int(value)) if is_name else value


def _block(placer: Placer, output: Output, options: Options) -> str:
    match output.kind:
        case "text" if not options.printed:
            return ""
        case "text" if options.asis:
            return str(output.content)
        case "text" | "warning" | "error":
            is_blank = not output.content.strip()
            return "" if is_blank else fenced(output.content, f"{{.output .{output.kind}}}")
        case "html":
            return fenced(output.content, "{=html}")
        case "table":
            return _frame(placer, output.content)
    return str(output.content)


def _frame(placer: Placer, frame: Any) -> str:
    """A long DataFrame is abridged as pandas would abridge it, and says so."""
    pandas = sys.modules.get("pandas")
    if pandas and hasattr(frame, "iloc"):
        frame = _spelt_as_in_pandas(frame)
    most = pandas.get_option("display.max_rows") if pandas and hasattr(frame, "iloc") else None
    if not most or len(frame) <= most:
        return table(placer, frame)
    lines = table(placer, frame.iloc[[*range(5), *range(-5, 0)]]).split("\n")
    gap = "| … " * lines[1].count("---") + "|"
    note = f"The first and last five of {len(frame):,} rows."
    return "\n".join([*lines[:7], gap, *lines[7:], "", note])


def _spelt_as_in_pandas(frame: Any) -> Any:
    """Dates, truth values and lists as pandas prints them, and not as prose would."""
    frame = frame.copy()
    for index, kind in enumerate(frame.dtypes):
        column = frame.iloc[:, index]
        if kind.kind in "Mmb":
            frame.isetitem(index, column.astype(str).where(column.notna()))
        elif kind.kind == "O" and any(isinstance(cell, list | tuple) for cell in column):
            frame.isetitem(index, column.map(str))
    if frame.index.dtype.kind in "Mm":
        frame.index = frame.index.astype(str)
    return frame


def _label_kable(block: str, options: Options) -> str:
    """The first caption that `kable` wrote takes the chunk's label, as in bookdown."""
    label = f" {{#tbl-{options.label.removeprefix('tbl-')}}}" if options.label else ""
    return _KABLE_CAPTION.sub(
        lambda own: f"Table: {_one_line(options.tbl_cap) or own[1]}{label}", block, count=1
    )


def _table_caption(options: Options) -> str:
    label = f" {{#{options.label}}}" if options.label.startswith("tbl-") else ""
    return f": {_one_line(options.tbl_cap)}{label}" if label or options.tbl_cap else ""


def _figures(placer: Placer, images: list[Output], options: Options, is_panel: bool) -> list[str]:
    """The Markdown for each image. A panel is all in the first one's place."""

    def nth(texts: tuple[str, ...], index: int) -> str:
        return _one_line(texts[min(index, len(texts) - 1)]) if texts else ""

    def image(index: int, caption: str, label: str) -> str:
        alt = placer.place(images[index].alt or nth(options.fig_alt, index))
        attributes = f"#{label} " * bool(label) + f'fig-alt="{alt}"' * bool(alt)
        source = placer.image(images[index].content, "Figure made by the code")
        return f"![{caption}]({source}){{{attributes}}}"

    def label(output: Output, index: int) -> str:
        name = output.label or options.label + f"-{index + 1}" * (len(images) > 1)
        if name.startswith("fig-"):
            return name
        has_caption = output.caption or options.fig_cap
        return f"fig-{name}" if has_caption and (output.label or options.label) else ""

    if not is_panel:
        # knitr works out a caption that is R, but not the inline code in one.
        own = ["" if "`" in o.caption and options.fig_cap else o.caption for o in images]
        captions = [caption or nth(options.fig_cap, n) for n, caption in enumerate(own)]
        return [image(n, captions[n], label(output, n)) for n, output in enumerate(images)]
    is_one_figure = bool(options.fig_subcap) or len(options.fig_cap) <= 1
    texts = options.fig_subcap if is_one_figure else options.fig_cap
    members = [image(n, nth(texts, n), label(output, n)) for n, output in enumerate(images)]
    name = f"#{options.label} " if is_one_figure and options.label.startswith("fig-") else ""
    caption = nth(options.fig_cap, 0) if is_one_figure else ""
    opening = f"::: {{{name}layout-ncol={options.layout_ncol}}}"
    return ["\n\n".join([opening, *members, caption, ":::"])] + [""] * (len(images) - 1)


def _one_line(text: str) -> str:
    return " ".join(text.split())
