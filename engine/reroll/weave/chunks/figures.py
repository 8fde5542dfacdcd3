"""A chunk's images as figures, with their captions and labels."""

import math
import re
from dataclasses import replace

from reroll.compute.outputs import Output, Plot
from reroll.document import labels
from reroll.document import nodes as n
from reroll.errors import Place
from reroll.source.formats.chunks import Options
from reroll.weave.numbers.language import words

PAGE_INCHES = 9  # the height of the text on a page of R Markdown


def for_images(place: Place, images: list[Output], options: Options) -> list[n.Nodes]:
    """The nodes for each image. A panel replaces the first, and the others get none."""
    across = columns(options, len(images))
    is_panel = len(images) > 1 and (bool(options.fig_subcap) or across > 1)
    if not is_panel:
        return [
            (_figure(place, images, index, options, image.caption or nth(options.fig_cap, index)),)
            for index, image in enumerate(images)
        ]
    is_one_figure = bool(options.fig_subcap) or len(options.fig_cap) <= 1
    texts = options.fig_subcap if is_one_figure else options.fig_cap
    parts = tuple(
        _figure(place, images, index, options, nth(texts, index)) for index in range(len(images))
    )
    if len(set(options.layout)) > 1:
        parts, across = _in_rows(place, parts, options.layout), 1
    panel: n.Node = n.Columns(place, parts, columns=across)
    label = options.label if options.label.startswith("fig-") else ""
    if is_one_figure and (label or options.fig_cap):
        title = caption(place, nth(options.fig_cap, 0))
        whole = n.Float(
            place, parts, n.Attributes(label), kind="fig", caption=title, columns=across
        )
        panel = with_short_caption(whole, options, 0)
    nothing: n.Nodes = ()
    return [(panel,)] + [nothing] * (len(images) - 1)


def _in_rows(place: Place, parts: n.Nodes, lengths: tuple[int, ...]) -> n.Nodes:
    rows = []
    for length in lengths:
        if parts:
            rows.append(n.Columns(place, parts[:length], columns=length))
        parts = parts[length:]
    return (*rows, *parts)


def with_short_caption(whole: n.Float, options: Options, index: int) -> n.Float:
    """The list of figures has it in place of the caption."""
    if not options.fig_scap:
        return whole
    values = {**whole.attributes.values, "fig-scap": nth(options.fig_scap, index)}
    return replace(whole, attributes=replace(whole.attributes, values=values))


def stand_in(place: Place) -> n.Node:
    """In place of a figure or a table, under `--no-eval`."""
    return n.Span(place, (n.Text(place, words()["not_run"]),), n.styled_as("stand-in"))


def caption(place: Place, markdown: str) -> n.Nodes:
    return (n.Unread(place, " ".join(markdown.split()), "inline"),) if markdown.strip() else ()


def columns(options: Options, count: int) -> int:
    if options.layout:
        return max(options.layout)
    if options.layout_nrow and options.layout_ncol == 1:
        return math.ceil(count / options.layout_nrow)
    return options.layout_ncol


def length(typed: str) -> str:
    """`out.width` as CSS. LaTeX's share of the line is a percentage; a bare number is pixels."""
    typed = typed.replace(" ", "")
    if share := re.fullmatch(r"(\d*\.?\d+)?\\(?:line|text|column|max)width", typed):
        return f"{100 * float(share[1] or 1):.4g}%"
    if share := re.fullmatch(r"(\d*\.?\d+)?\\textheight", typed):
        return f"{PAGE_INCHES * float(share[1] or 1):.4g}in"
    if size := re.fullmatch(r"(\d*\.?\d+)(%|in|cm|mm|pt|px|em)?", typed):
        return size[1] + (size[2] or "px")
    return ""


def figure(place: Place, pictures: n.Nodes, label: str, text: str, align: str) -> n.Float:
    """A `\\label` in the caption is how R Markdown names a figure without bookdown."""
    if own := re.search(r"\\label\{([^{}]+)\}", text):
        label, text = labels.canonical(own[1]), text.replace(own[0], "")
    style = {"style": f"text-align:{align}"} if align in ("left", "right") else {}
    attributes = n.Attributes(label, values=style)
    return n.Float(place, pictures, attributes, kind="fig", caption=caption(place, text))


def picture(place: Place, image: Output, alt: str, width: str, height: str = "") -> n.Picture:
    values = {"fig-alt": alt, "width": width, "height": height}
    attributes = n.Attributes(values={key: value for key, value in values.items() if value})
    if not width and not height:
        attributes = replace(attributes, classes=("unsized",))
    return n.Picture(place, (), attributes, name=words()["undescribed_figure"], image=image.content)


def figure_label(name: str, has_caption: bool) -> str:
    """A chunk's name becomes a label if it starts with `fig-`, or if the figure has a caption."""
    name = "-".join(name.split())
    if name.startswith("fig-"):
        return name
    return f"fig-{name}" if name and has_caption else ""


def _figure(place: Place, images: list[Output], index: int, options: Options, text: str) -> n.Node:
    image = images[index]
    alt = image.alt or " ".join(nth(options.fig_alt, index).split())
    name = image.label or options.label
    if name and not image.label and len(images) > 1:
        name += f"-{index + 1}"
    label = figure_label(name, has_caption=bool(image.caption or options.fig_cap))
    width, height = options.out_width, options.out_height
    if isinstance(image, Plot) and not width and not height:
        width, height = image.out_width, image.out_height
    content: n.Node = picture(place, image, alt, length(width), length(height))
    if image.kind == "omission":
        content = stand_in(place)
    whole = figure(place, (content,), label, text, options.fig_align)
    return with_short_caption(whole, options, index)


def nth(texts: tuple[str, ...], index: int) -> str:
    """If there are more images than texts, the last text is repeated."""
    return texts[min(index, len(texts) - 1)] if texts else ""
