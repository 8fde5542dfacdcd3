"""Figures in the style of the page, as vector graphics with their dense parts rasterised."""

import io
import logging
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from string import ascii_letters, digits
from typing import TYPE_CHECKING, Any

import matplotlib
import numpy as np

from reroll.compute.svg_glyphs import close_fonts, with_characters
from reroll.document.image import Image
from reroll.errors import ReportError
from reroll.stats.cautioned_numbers import reasons

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

DENSE_MARKS = 2_000
DENSE_VERTICES = 20_000
CROWDED_MARKS = 100_000
HAIR = 0.02  # inches; the box of a text is this much larger than its ink
DPI = 200  # of what is rasterised
POINTS = 72  # to the inch, which is an SVG's unit


@contextmanager
def style() -> Iterator[None]:
    """matplotlib's defaults and then ours, whatever the user's matplotlibrc says."""
    with matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(
            matplotlib.rc_params_from_file(
                Path(__file__).with_name("figures.mplstyle"), use_default_template=False
            )
        )
        matplotlib.use("module://reroll.compute.python.backend")
        # A font that a script asks for and the machine lacks is replaced, once for each label.
        logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
        try:
            yield
        finally:
            if pyplot := sys.modules.get("matplotlib.pyplot"):
                pyplot.close("all")


@cache
def rehearse() -> None:
    """Draw a figure of our own, so that each fork finds the fonts chosen and the parsers built."""
    from matplotlib.mathtext import MathTextParser

    with style():
        figure = blank(None, None)
        axes = figure.add_subplot(title="Title", xlabel=ascii_letters, ylabel=f"{digits}.,−()%")
        axes.bar([0, 1], [1, 2], label="bars")
        axes.plot([0, 1], marker="o")
        axes.legend()
        render(figure)
        # With a parser of its own, as the one that figures use would keep these fonts open.
        MathTextParser("path").parse("$x_1$")
    close_fonts()


def blank(width: float | None, height: float | None) -> "Figure":
    from matplotlib.figure import Figure

    usual = matplotlib.rcParams["figure.figsize"]
    return Figure(figsize=(width or usual[0], height or usual[1]), layout="constrained")


def open_figures() -> "list[Figure]":
    """Take all the open figures out of pyplot."""
    if not (pyplot := sys.modules.get("matplotlib.pyplot")):
        return []
    found = [pyplot.figure(number) for number in pyplot.get_fignums()]
    pyplot.close("all")
    return [figure for figure in found if figure.axes]


def drawn(canvas: "Figure", returned: Any) -> "Figure":
    """What a figure function drew: on its canvas, on one that it returned, or through pyplot."""
    if isinstance(returned, type(canvas)):
        return returned
    if canvas.axes and any(axes.has_data() or axes.texts for axes in canvas.axes):
        return canvas
    if made := open_figures():
        return made[-1]
    if not (canvas.axes or canvas.artists or canvas.texts):
        raise ReportError("this figure draws nothing", hint="take `ax` or `fig`, and draw on it")
    return canvas


def render(figure: "Figure", needs_every_glyph: bool = False) -> Image:
    """In a chunk, as in Jupyter, a letter that the font lacks is an empty box and a warning."""
    for axes in figure.axes:
        _rasterise_if_dense(axes)
        _group_thousands(axes)
    fixed: Any = {"svg.fonttype": "path", "svg.hashsalt": "reroll", "svg.image_inline": True}
    with matplotlib.rc_context(fixed), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        svg = _whole_svg(figure) if figure.get_layout_engine() else _svg(figure, _extent(figure))
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        if glyph := re.match(r"Glyph (\d+) .* missing from", message):
            character = chr(int(glyph[1]))
            lack = f"the figure's font has no “{character}” (U+{ord(character):04X})"
            hint = "install a font that has it, and give its name as the label's `fontfamily`"
            if needs_every_glyph:
                raise ReportError(lack, hint=hint)
            warnings.warn(f"{lack}; {hint}", stacklevel=1)
    cautions = reasons(getattr(axes, "reroll_caution", None) for axes in figure.axes)  # by `plots`
    return Image(with_characters(svg), drawn=True, cautions=cautions)


def _svg(figure: "Figure", extent: Any) -> bytes:
    svg = io.BytesIO()
    no_metadata = dict.fromkeys(("Date", "Creator", "Format", "Type"))
    figure.savefig(svg, format="svg", dpi=DPI, metadata=no_metadata, bbox_inches=extent)
    return svg.getvalue()


def _whole_svg(figure: "Figure") -> bytes:
    """At the size that was asked for, unless that would cut off a title, a label or a legend."""
    extents: list[Any] = []

    def measure(event: Any) -> None:  # while the renderer still remembers the sizes of the texts
        texts = [text for text in _outermost_texts(figure) if text.get_visible()]
        boxes = [text.get_window_extent(event.renderer) for text in texts]
        to_inches = figure.dpi_scale_trans.inverted()
        extents[:] = [box.transformed(to_inches) for box in boxes if box.width and box.height]

    with _laid_out(figure):
        listener = figure.canvas.mpl_connect("draw_event", measure)
        svg = _svg(figure, None)
        figure.canvas.mpl_disconnect(listener)
        canvas = figure.bbox_inches.frozen()
        whole = canvas.union([canvas, *extents])
        if max(whole.width - canvas.width, whole.height - canvas.height) < HAIR:
            return svg
        return _svg(figure, whole.padded(0.04))


@contextmanager
def _laid_out(figure: "Figure") -> Iterator[None]:
    """Run the layout engine, and set it aside: `savefig` draws a figure that has one twice."""
    from matplotlib.backends.backend_svg import FigureCanvasSVG, RendererSVG

    engine, canvas, dpi = figure.get_layout_engine(), figure.canvas, figure.dpi
    assert engine
    width, height = figure.get_size_inches() * POINTS
    renderer = RendererSVG(width, height, io.StringIO())  # type: ignore[no-untyped-call]
    measuring: Any = FigureCanvasSVG(figure)
    measuring.get_renderer = lambda: renderer  # always the same, as it remembers the sizes of texts
    figure.dpi = POINTS
    try:
        for axes in figure.axes:
            locator: Any = axes.get_axes_locator()
            axes.apply_aspect(locator(axes, renderer) if locator else None)
        with suppress(ValueError):  # as matplotlib does, when there is no room
            engine.execute(figure)
    finally:
        figure.dpi = dpi
        figure.set_canvas(canvas)
    with matplotlib.rc_context(
        {"figure.autolayout": False, "figure.constrained_layout.use": False}
    ):
        figure.set_layout_engine(None)
    try:
        yield
    finally:
        figure.set_layout_engine(engine)


def _outermost_texts(figure: "Figure") -> "list[Any]":
    """The labels that may stick out of the figure. Text clipped on purpose is left out."""
    from matplotlib.text import Text

    texts: list[Any] = [*figure.texts, *figure.legends]
    for axes in figure.axes:
        texts += [
            child
            for child in axes.get_children()
            if isinstance(child, Text) and not _is_clipped(child)
        ]
        texts += filter(None, [axes.get_legend()])
        if axes.axison:
            texts += [axes.xaxis.label, axes.yaxis.label]
    return texts


def _is_clipped(text: Any) -> bool:
    return bool(text.get_clip_on() and (text.get_clip_box() or text.get_clip_path()))


def _extent(figure: "Figure") -> Any:
    """The box that "tight" would find, without the whole extra drawing that it costs."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    if any(axes.name == "3d" for axes in figure.axes):
        return "tight"
    return figure.get_tightbbox(FigureCanvasAgg(figure).get_renderer()).padded(0.04)  # type: ignore[no-untyped-call]


def _rasterise_if_dense(axes: "Axes") -> None:
    """A viewer, and a printer, would choke on a million vector marks. The axes stay vector."""
    artists: list[Any] = [*axes.lines, *axes.collections, *axes.patches]
    marks = vertices = len(axes.patches) + len(axes.lines)
    for line in axes.lines:
        points = len(line.get_path())
        vertices += points
        marks += points if line.get_marker() not in ("None", "none", "", " ", None) else 0
    for collection in axes.collections:
        if mesh := getattr(collection, "get_coordinates", None):
            marks += mesh().size // 2
        else:
            marks += max(len(collection.get_offsets()), len(collection.get_paths()))  # type: ignore[arg-type]
            vertices += sum(map(len, collection.get_paths()))
    if marks > DENSE_MARKS or vertices > DENSE_VERTICES:
        for artist in artists:
            artist.set_rasterized(True)
        for collection in axes.collections:
            _drop_hidden_marks(axes, collection)


def _drop_hidden_marks(axes: "Axes", marks: Any) -> None:
    """Marks coloured by a value are drawn one by one, yet each pixel shows only the last."""
    values, points = marks.get_array(), marks.get_offsets()
    if values is None or len(points) < CROWDED_MARKS or len(values) != len(points):
        return
    is_opaque = marks.get_alpha() is None and (marks.to_rgba(values[::100])[:, 3] == 1).all()
    styles = marks.get_sizes(), marks.get_paths(), marks.get_linewidths()
    if is_opaque and all(len(style) == 1 for style in styles) and axes.name == "rectilinear":
        axes.autoscale_view()
        pixels = axes.transData.transform(np.ma.filled(points, np.nan)) * DPI / axes.figure.dpi
        _, last = np.unique(pixels.round()[::-1] @ [1, 1j], return_index=True)
        shown = np.sort(len(points) - 1 - last)
        marks.set(offsets=points[shown], array=values[shown])


def _group_thousands(axes: "Axes") -> None:
    from matplotlib.ticker import ScalarFormatter

    for axis in (axes.xaxis, axes.yaxis):
        low, high = sorted(axis.get_view_interval())
        is_default = type(axis.get_major_formatter()) is ScalarFormatter
        if is_default and 5_000 <= max(-low, high) < 1e8 and high - low > 50:
            axis.set_major_formatter(lambda tick, _: f"{tick:z,.0f}".replace("-", "−"))
