"""Find the file of each picture, and refuse one that is missing or damaged."""

import base64
import binascii
import io
import re
from dataclasses import replace
from urllib.parse import unquote_to_bytes
from xml.etree import ElementTree

from reroll.document import nodes as n
from reroll.document.image import SVG, Image, kind_of
from reroll.document.plain import plain_text
from reroll.document.tree import rewrite
from reroll.errors import Fault, Place, ReportError, shorten
from reroll.resolve.images import pdf_pages
from reroll.resolve.images.sizes import aligned, width_on_paper, with_size
from reroll.resolve.images.svg_files import check_svg
from reroll.source.image_metadata import without_metadata
from reroll.source.job import Job
from reroll.source.sources import WEB_ADDRESS, locate, spellings


def load_pictures(document: n.Document, job: Job) -> n.Document:
    """Quarto and Jupyter go on past a bad picture, so their documents get an empty frame."""
    faults: list[Fault] = []

    def loaded(picture: n.Picture) -> n.Node | n.Nodes:
        is_undrawn = picture.name and not picture.image
        if is_undrawn:
            return ()
        name = picture.name or _name(picture.address) or job.words["image"]
        try:
            image = _cleaned(picture.image or _found(job, picture.address, picture.place))
            if image.kind.endswith("/pdf"):
                return _pages(replace(picture, name=name), image)
            ratio = check(image, name, picture.place)
            check_svg(image, name, picture.place)
            picture = replace(picture, name=name, image=image, ratio=ratio)
            return with_size(picture, width_on_paper(image))
        except ReportError as error:
            faults.extend(error.faults)
            return _stand_in(picture, name, job)

    if logo := job.config.logo:
        image = load(job, logo, Place(job.source))
        check(image, logo, job.place("logo"))
        check_svg(image, logo, job.place("logo"))
    document = rewrite(rewrite(document, n.Picture, loaded), n.Float, aligned)
    return document.with_faults(faults, is_lenient=job.dialect.forgives_faults)


def _stand_in(picture: n.Picture, name: str, job: Job) -> n.Node:
    description = picture.attributes.values.get("fig-alt") or plain_text(*picture.children) or name
    words = n.Value(picture.place, job.words.fill("missing_image", name=shorten(description, 200)))
    return n.Span(picture.place, (words,), n.Attributes(picture.attributes.id, ("stand-in",)))


def _name(address: str) -> str:
    if address.startswith("data:"):
        return ""
    return re.split(r"(?i)[/\\]|%5C", address)[-1]  # a backslash, as typed or as Markdown gives it


def load(job: Job, address: str, place: Place) -> Image:
    return _cleaned(_found(job, address, place))


def _cleaned(image: Image) -> Image:
    return image if image.drawn else replace(image, data=without_metadata(image.data))


def _found(job: Job, address: str, place: Place) -> Image:
    """An image that the job carries, or that is written out in its address."""
    if written := re.fullmatch(r"data:([^;,]*)[^,]*?(;base64)?,(.*)", address, re.DOTALL):
        try:
            data = base64.b64decode(written[3]) if written[2] else unquote_to_bytes(written[3])
        except (binascii.Error, ValueError):
            raise ReportError("this image's data is damaged", place) from None
        return Image(data, written[1])
    if address.startswith("attachment:"):
        message = f"the image `{shorten(address)}` is not attached to this cell"
        raise ReportError(message, place, "paste it into the cell again, and save the notebook")
    if re.match(WEB_ADDRESS, address):
        hint = "a build uses no network: save the image beside the document and give its path"
        raise ReportError(f"the image `{shorten(address)}` is on the web", place, hint)
    for holder in (place.file or job.source, job.source):
        for spelling in spellings(address):
            if (name := locate(spelling, holder)) in job.files:
                return Image(job.files[name], kind_of(name))
    hint = "name a PNG, JPEG, GIF, WebP, SVG or PDF file; list a computed name under `data:`"
    raise ReportError(f"there is no image `{shorten(address)}`", place, hint)


def _pages(picture: n.Picture, pdf: Image) -> n.Nodes:
    """A picture for each page. Only the first keeps the label."""
    name, place = picture.name, picture.place
    pages = pdf_pages.pages(pdf, picture.attributes.values.get("page"), name, place)
    if len(pages) > 1:  # One below the other, so that a page may end between them.
        picture = replace(picture, attributes=replace(picture.attributes, classes=("sheet",)))
    shown = []
    for image, width in pages:
        shown.append(
            with_size(replace(picture, image=image, ratio=check(image, name, place)), width)
        )
        picture = picture.with_id("")
    return tuple(shown)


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
