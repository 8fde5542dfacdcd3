"""A chunk's images as figures, with their captions and labels."""

from reroll.compute.outputs import Output
from reroll.document import nodes as n
from reroll.errors import Place
from reroll.source.chunks import Options

UNDESCRIBED = "Figure made by the code"


def figures(place: Place, images: list[Output], options: Options) -> list[n.Nodes]:
    """What stands in each image's place. A panel is all in the first one's."""
    is_panel = len(images) > 1 and (bool(options.fig_subcap) or options.layout_ncol > 1)
    if not is_panel:
        return [
            (_figure(place, images, index, options, _own_caption(image, index, options)),)
            for index, image in enumerate(images)
        ]
    is_one_figure = bool(options.fig_subcap) or len(options.fig_cap) <= 1
    texts = options.fig_subcap if is_one_figure else options.fig_cap
    parts = tuple(
        _figure(place, images, index, options, _nth(texts, index)) for index in range(len(images))
    )
    panel: n.Node = n.Columns(place, parts, columns=options.layout_ncol)
    label = options.label if options.label.startswith("fig-") else ""
    if is_one_figure and (label or options.fig_cap):
        words = caption(place, _nth(options.fig_cap, 0))
        panel = n.Float(
            place,
            parts,
            n.Attributes(label),
            kind="fig",
            caption=words,
            columns=options.layout_ncol,
        )
    nothing: n.Nodes = ()
    return [(panel,)] + [nothing] * (len(images) - 1)


def caption(place: Place, markdown: str) -> n.Nodes:
    return (n.Unread(place, " ".join(markdown.split()), "inline"),) if markdown.strip() else ()


def _own_caption(image: Output, index: int, options: Options) -> str:
    """knitr works out a caption that is R, but not the inline code in one."""
    has_inline_code = "`" in image.caption and options.fig_cap
    if image.caption and not has_inline_code:
        return image.caption
    return _nth(options.fig_cap, index)


def _figure(place: Place, images: list[Output], index: int, options: Options, text: str) -> n.Node:
    image = images[index]
    description = image.alt or " ".join(_nth(options.fig_alt, index).split())
    attributes = n.Attributes(values={"fig-alt": description})
    picture = n.Picture(place, (), attributes, name=UNDESCRIBED, image=image.content)
    label = n.Attributes(_label(images, index, options))
    return n.Float(place, (picture,), label, kind="fig", caption=caption(place, text))


def _label(images: list[Output], index: int, options: Options) -> str:
    image = images[index]
    name = image.label or options.label
    if name and not image.label and len(images) > 1:
        name += f"-{index + 1}"
    if name.startswith("fig-"):
        return name
    has_caption = image.caption or options.fig_cap
    return f"fig-{name}" if name and has_caption else ""


def _nth(texts: tuple[str, ...], index: int) -> str:
    """The last text serves for all the later images."""
    return texts[min(index, len(texts) - 1)] if texts else ""
