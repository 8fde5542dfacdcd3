"""R's plots as figures, sized and set side by side as knitr's options ask."""

import re
from dataclasses import replace

from reroll.compute.r.outputs import Plot
from reroll.document import nodes as n
from reroll.errors import Place
from reroll.source.formats.chunks import Options
from reroll.weave.chunks import figures as chunk_figures
from reroll.weave.numbers.language import words

LINE_INCHES = 6.5  # R Markdown's. Plots that share a line there share one here.


def is_panel(plots: list[Plot], options: Options) -> bool:
    has_subcaptions = bool(options.fig_subcap) or any(plot.subcaption for plot in plots)
    return len(plots) > 1 and (has_subcaptions or chunk_figures.columns(options, len(plots)) > 1)


def panel(place: Place, plots: list[Plot], options: Options) -> n.Nodes:
    """Plots in columns, or lettered as parts of one figure. Each fills its column."""
    if not options.fig_subcap and any(plot.subcaption for plot in plots):
        options = replace(options, fig_subcap=tuple(plot.subcaption for plot in plots))
    if not options.fig_cap and plots[0].caption:
        options = replace(options, fig_cap=tuple(dict.fromkeys(plot.caption for plot in plots)))
    share = re.fullmatch(r"([\d.]+)%", chunk_figures.length(plots[0].out_width))
    if share and float(share[1]) and chunk_figures.columns(options, len(plots)) == 1:
        options = replace(options, layout_ncol=max(int(100 / float(share[1])), 1))
    label = _label(plots[0].label, has_caption=bool(options.fig_cap))
    options = replace(options, label=label, out_width="", fig_align="")
    parts = [replace(plot, label="", caption="") for plot in plots]
    return chunk_figures.figures(place, list(parts), options)[0]


def figures(place: Place, plots: list[Plot], options: Options) -> n.Nodes:
    """Plots with nothing between them. Held ones are one figure, unless their captions differ."""
    captions = {plot.caption for plot in plots}
    are_held = plots[0].is_held and len(captions) == 1
    run_on = (
        captions == {""} and plots[0].align == "default" and not options.label.startswith("fig-")
    )
    if len(plots) > 1 and (are_held or run_on):
        pictures = tuple(picture(place, plot, shares_line=True) for plot in plots)
        return (_figure(place, pictures, replace(plots[0], number=""), options),)
    return tuple(_figure(place, (picture(place, plot),), plot, options) for plot in plots)


def picture(place: Place, plot: Plot, shares_line: bool = False) -> n.Node:
    width = chunk_figures.length(plot.out_width)
    height = chunk_figures.length(plot.out_height)
    if plot.inches and not width and (not height or "%" in height):
        width = f"{plot.inches:.4g}in"
    if shares_line and width.endswith("in"):
        width = f"{100 * float(width[:-2]) / LINE_INCHES:.4g}%"
    attributes = n.Attributes(values={"fig-alt": plot.alt, "width": width, "height": height})
    if plot.content is None:
        return n.Picture(place, (), attributes, address=plot.address)
    return n.Picture(place, (), attributes, name=words()["undescribed_figure"], image=plot.content)


def _figure(place: Place, pictures: n.Nodes, plot: Plot, options: Options) -> n.Node:
    text = plot.caption
    if "`" in text and options.fig_cap:  # knitr leaves the inline code in a caption undone
        text = chunk_figures.nth(options.fig_cap, int(plot.number or 1) - 1)
    name = f"{plot.label}-{plot.number}" if plot.number else plot.label
    label = _label(name, has_caption=bool(text))
    return chunk_figures.figure(place, pictures, label, text, plot.align)


def _label(name: str, has_caption: bool) -> str:
    name = "-".join(name.split())
    if name.startswith("fig-"):
        return name
    return f"fig-{name}" if has_caption else ""
