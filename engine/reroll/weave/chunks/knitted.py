"""What knitr made of a chunk, as nodes. knitr has already applied the chunk's options."""

import re
from dataclasses import replace
from itertools import groupby

from reroll.compute.outputs import ChunkResult, Code, Output, Plot
from reroll.document import nodes as n
from reroll.errors import Place
from reroll.source.formats.chunks import Chunk, Options
from reroll.text.addresses import without_addresses
from reroll.weave.chunks import figures
from reroll.weave.placing import Placer

LINE_INCHES = 6.5  # R Markdown's line width. Plots that share a line there share one here.
_POWER_OF_TEN = re.compile(r"\\ensuremath\{((-?[\d.]*)(\\times ?)?10\^\{(-?\d+)\})\}")
_INFINITY = re.compile(r"\\ensuremath\{(-?)\\infty\{\}\}")
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def blocks(placer: Placer, chunk: Chunk, result: ChunkResult, options: Options) -> n.Nodes:
    nodes: list[n.Node] = []
    plots = [output for output in result.outputs if isinstance(output, Plot)]
    if _is_panel(plots, options):  # it stands where its last part was drawn
        for output in result.outputs:
            if output is plots[-1]:
                nodes += _panel(chunk.place, plots, options)
            elif not isinstance(output, Plot):
                nodes.append(_block(placer, chunk.place, output))
        return tuple(nodes)
    for are_plots, group in groupby(result.outputs, lambda output: isinstance(output, Plot)):
        if are_plots:
            neighbours = [output for output in group if isinstance(output, Plot)]
            nodes += _adjacent_plots(chunk.place, neighbours, options)
        else:
            nodes += [_block(placer, chunk.place, output) for output in group]
    return tuple(nodes)


def inline(placer: Placer, chunk: Chunk, result: ChunkResult) -> str:
    markdown = ""
    for output in result.outputs:
        if isinstance(output, Plot):
            markdown += placer.slot(_picture(chunk.place, output))
        else:
            markdown += _with_numbers_placed(placer, output.content)
    return markdown


def _block(placer: Placer, place: Place, output: Output) -> n.Node:
    if output.kind == "markdown":
        return n.Unread(place, _with_numbers_placed(placer, output.content))
    text = output.content.strip("\n")
    if isinstance(output, Code):
        attributes = n.styled_as(output.language)
    else:
        text = without_addresses(text)
        attributes = n.styled_as("output", output.kind)
    return n.CodeBlock(place, (), attributes, text=text)


def _with_numbers_placed(placer: Placer, markdown: str) -> str:
    """knitr's large and small numbers, each with its forms for prose and for math."""

    def power(match: re.Match[str]) -> str:
        tex, factor, times, exponent = match.groups()
        text = factor.replace("-", "−")
        if times:
            text += "\xa0×\xa0"
        text += "10" + exponent.translate(_SUPERSCRIPTS)
        return placer.slot(n.Value(n.UNPLACED, text, tex))

    def infinity(match: re.Match[str]) -> str:
        return placer.slot(n.Value(n.UNPLACED, "−∞" if match[1] else "∞", rf"{match[1]}\infty"))

    return _INFINITY.sub(infinity, _POWER_OF_TEN.sub(power, markdown))


def _is_panel(plots: list[Plot], options: Options) -> bool:
    has_subcaptions = bool(options.fig_subcap) or any(plot.subcaption for plot in plots)
    return len(plots) > 1 and (has_subcaptions or figures.columns(options, len(plots)) > 1)


def _panel(place: Place, plots: list[Plot], options: Options) -> n.Nodes:
    """Plots in columns, or lettered as parts of one figure. Each fills its column."""
    if not options.fig_subcap and any(plot.subcaption for plot in plots):
        options = replace(options, fig_subcap=tuple(plot.subcaption for plot in plots))
    if not options.fig_cap and plots[0].caption:
        options = replace(options, fig_cap=tuple(dict.fromkeys(plot.caption for plot in plots)))
    share = re.fullmatch(r"([\d.]+)%", figures.length(plots[0].out_width))
    if share and float(share[1]) and figures.columns(options, len(plots)) == 1:
        options = replace(options, layout_ncol=max(int(100 / float(share[1])), 1))
    label = figures.figure_label(plots[0].label, has_caption=bool(options.fig_cap))
    options = replace(options, label=label, out_width="", out_height="", fig_align="")
    parts = [replace(plot, label="", caption="", out_width="", out_height="") for plot in plots]
    return figures.for_images(place, list(parts), options)[0]


def _adjacent_plots(place: Place, plots: list[Plot], options: Options) -> n.Nodes:
    """With `fig.show="hold"` they are one figure, unless their captions differ."""
    captions = {plot.caption for plot in plots}
    are_held = plots[0].is_held and len(captions) == 1
    run_on = (
        captions == {""} and plots[0].align == "default" and not options.label.startswith("fig-")
    )
    if len(plots) > 1 and (are_held or run_on):
        pictures = tuple(_picture(place, plot, shares_line=True) for plot in plots)
        return (_figure(place, pictures, replace(plots[0], number=""), options),)
    return tuple(_figure(place, (_picture(place, plot),), plot, options) for plot in plots)


def _picture(place: Place, plot: Plot, shares_line: bool = False) -> n.Node:
    width = figures.length(plot.out_width)
    height = figures.length(plot.out_height)
    if plot.inches and not width and (not height or "%" in height):
        width = f"{plot.inches:.4g}in"
    if shares_line and width.endswith("in"):
        width = f"{100 * float(width[:-2]) / LINE_INCHES:.4g}%"
    made = figures.picture(place, plot, plot.alt, width, height)
    if plot.inches and not plot.out_width and not plot.out_height:
        made = replace(made, attributes=replace(made.attributes, classes=("unsized",)))
    return replace(made, name="", address=plot.address) if plot.content is None else made


def _figure(place: Place, pictures: n.Nodes, plot: Plot, options: Options) -> n.Node:
    text = plot.caption
    if "`" in text and options.fig_cap:  # knitr leaves the inline code in a caption undone
        text = figures.nth(options.fig_cap, int(plot.number or 1) - 1)
    name = f"{plot.label}-{plot.number}" if plot.number else plot.label
    label = figures.figure_label(name, has_caption=bool(text))
    whole = figures.figure(place, pictures, label, text, plot.align)
    return figures.with_short_caption(whole, options, int(plot.number or 1) - 1)
