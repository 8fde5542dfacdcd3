"""Images, and the numbered figures that hold them."""

import base64
import binascii
import io
import posixpath
import re
from urllib.parse import unquote_to_bytes
from xml.etree import ElementTree

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore, smartquotes, text_join
from markdown_it.token import Token

from reroll.document.image import SVG, Image
from reroll.errors import Place, ReportError, shorten
from reroll.markup import rules
from reroll.markup.attributes import Attributes, css_length
from reroll.markup.headings import plain_text
from reroll.markup.manuscript import Manuscript
from reroll.markup.rules import Inline
from reroll.source.job import Job
from reroll.source.sources import locate, spellings
from reroll.text.passage import LIFTED_SLOT, VALUE_SLOT

TALLEST = 7.5  # inches that an image may take of a page
TEXT_WIDTH = 5.4


def plugin(md: MarkdownIt) -> None:
    md.core.ruler.after("text_join", "captions", _finish_captions)
    md.core.ruler.push("figures", _find_figures)
    rules.renders(md, "image", _render_image)
    rules.renders(md, "figure", _render_figure)


def _finish_captions(state: StateCore) -> None:
    """markdown-it takes an image's words for alt text, and does not finish them as prose."""
    children = (child for token in state.tokens for child in token.children or ())
    images = [child for child in children if child.type == "image"]
    captions = [image.copy(type="inline") for image in images]
    for rule in smartquotes, text_join:
        rule(StateCore("", state.md, state.env, captions))
    for image, caption in zip(images, captions, strict=True):
        image.children = caption.children


def _find_figures(state: StateCore) -> None:
    """Images that have a paragraph to themselves are figures."""
    tokens: list[Token] = []
    for token in state.tokens:
        children = tokens[-1].children or [] if token.type == "paragraph_close" else []
        shown = [child for child in children if not _is_space(child)]
        is_figures = shown and all(child.type == "image" for child in shown)
        if is_figures and (len(shown) == 1 or all(child.content for child in shown)):
            tokens[-2:] = [
                child.copy(type="figure", children=None, meta=child.meta | {"image": child})
                for child in shown
            ]
        else:
            tokens.append(token)
    state.tokens[:] = tokens


def _is_space(token: Token) -> bool:
    return token.type in ("text", "softbreak") and not token.content.strip()


def _render_image(manuscript: Manuscript, token: Token, _: Inline) -> str:
    attributes = token.meta.get("attributes", Attributes())
    alt = attributes.values.get("fig-alt") or plain_text(manuscript, token)
    return image(manuscript, str(token.attrs["src"]), alt, attributes, rules.place(token))


def _render_figure(manuscript: Manuscript, token: Token, inline: Inline) -> str:
    shown = token.meta["image"]
    label = shown.meta.get("attributes", Attributes()).id
    text, label = split_label(manuscript, shown, label)
    content = _render_image(manuscript, shown, inline)
    return figure(manuscript, content, inline(text), label, rules.place(shown))


def split_label(manuscript: Manuscript, text: Token, label: str) -> tuple[Token, str]:
    """A caption without its `\\label{…}`, and the label."""
    for child in text.children or ():
        for slot in LIFTED_SLOT.finditer(child.content):
            if own := re.fullmatch(r"\\label\{(.*)\}", manuscript.lifted[int(slot[1])].source):
                label, child.content = own[1], child.content.replace(slot[0], "")
    return text, label


def figure(manuscript: Manuscript, content: str, text: str, label: str, place: Place) -> str:
    if not (text or label):
        return f"<figure>{content}</figure>"
    if manuscript.panel:
        letter = f"({chr(ord('a') + (int(manuscript.count('part')) - 1) % 26)})"
        number, lead = manuscript.panel + letter, letter
    else:
        number = manuscript.count("fig")
        lead = f"Figure {number}."
    anchor = manuscript.label(label, "Figure", number, place)
    return f"<figure{anchor}>{content}{caption(lead, text)}</figure>"


def caption(lead: str, text: str) -> str:
    return f"<figcaption><span><b>{lead}</b> {text}</span></figcaption>"


def image(
    manuscript: Manuscript, address: str, alt: str, attributes: Attributes, place: Place
) -> str:
    slot = VALUE_SLOT.fullmatch(address)
    placed = manuscript.woven.placed[int(slot[1])] if slot else None
    if placed and placed.is_figure:
        if not placed.image:
            return ""
        found, name = placed.image, placed.text
    else:
        address = manuscript.plain(address)
        found = load(manuscript.job, address, place)
        name = "Image" if address.startswith("data:") else posixpath.basename(address)
    sizes = {
        side: manuscript.plain(attributes.values.get(side, "")) for side in ("width", "height")
    }
    style = _size(found, check(found, name, place), **sizes) + attributes.values.get("style", "")
    styled = f' style="{manuscript.attribute(style)}"' * bool(style)
    description = manuscript.attribute(alt or name)
    return f'<img src="{manuscript.address(found)}" alt="{description}"{styled}>'


def _size(found: Image, ratio: float, width: str | None, height: str | None) -> str:
    """Always a width, so that an image too large for the page shrinks in proportion."""
    width, height = css_length(width or ""), css_length(height or "")
    if height and not width and "%" not in height:
        width = f"{float(height[:-2]) * ratio:.4g}{height[-2:]}"
    if not width and found.drawn:
        natural = re.search(rb'<svg [^>]*?width="([\d.]+pt)"', found.data)
        width = natural[1].decode() if natural else None
    is_tall = ratio * TALLEST < TEXT_WIDTH
    return f"width:{width};" * bool(width) + f"max-width:{ratio * TALLEST:.2f}in;" * is_tall


def load(job: Job, address: str, place: Place) -> Image:
    """An image that the job carries, or that is written out in its address."""
    if written := re.fullmatch(r"data:([^;,]*)[^,]*?(;base64)?,(.*)", address, re.DOTALL):
        try:
            data = base64.b64decode(written[3]) if written[2] else unquote_to_bytes(written[3])
        except (binascii.Error, ValueError):
            raise ReportError("this image's data is damaged", place) from None
        return Image(data, written[1])
    if re.match(r"\w\w+:|//", address):
        hint = "a build uses no network: save the image beside the document and give its path"
        raise ReportError(f"the image `{shorten(address)}` is on the web", place, hint)
    for holder in (place.file or job.source, job.source):
        for spelling in spellings(address):
            if (name := locate(spelling, holder)) in job.files:
                suffix = name.rpartition(".")[2].lower().replace("jpg", "jpeg")
                return Image(job.files[name], SVG if suffix == "svg" else f"image/{suffix}")
    hint = "name a PNG, JPEG, GIF, WebP or SVG file; if the name is computed, list it under `data:`"
    raise ReportError(f"there is no image `{shorten(address)}`", place, hint)


def check(found: Image, name: str, place: Place) -> float:
    """Refuse a damaged image. Gives its width over its height."""
    from PIL import Image as Pillow
    from PIL import ImageOps

    try:
        if found.kind != SVG:
            upright = ImageOps.exif_transpose(Pillow.open(io.BytesIO(found.data)))
            return upright.width / upright.height
        _, root = next(ElementTree.iterparse(io.BytesIO(found.data), ["start"]))
        if not found.drawn:
            ElementTree.fromstring(found.data)
        sides = re.findall(
            r"[\d.]+", root.get("viewBox") or f"{root.get('width')} {root.get('height')}"
        )
        return float(sides[-2]) / float(sides[-1]) if len(sides) > 1 else 1
    except (OSError, SyntaxError, ValueError, ZeroDivisionError, Pillow.DecompressionBombError):
        hint = "save it again as PNG, JPEG or SVG"
        raise ReportError(
            f"the image `{name}` is damaged, too large or of an unknown kind", place, hint
        ) from None
