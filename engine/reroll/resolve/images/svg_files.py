"""SVG files from drawing programs. WeasyPrint draws less of SVG than a browser does."""

import unicodedata
from dataclasses import replace
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from reroll.document.image import SVG, Image
from reroll.errors import Fault, Place, ReportError, shorten, warn
from reroll.resolve.images.svg_text import as_plain_text, shift_baselines

# Text that is set as HTML, as by Mermaid, and the flowed text of Inkscape before 1.0.
_NOT_DRAWN = {
    "foreignObject": "export it with plain SVG text (in Mermaid, `htmlLabels: false`), or as PNG",
    "flowRoot": "in Inkscape, choose Text > Convert to Text; or save it as PDF or PNG",
}
_ADDRESSES = ("href", "{http://www.w3.org/1999/xlink}href")


def check_svg(image: Image, name: str, place: Place) -> None:
    """Refuse a link to a file, which would not travel with it. Warn of text that is set anew."""
    if not _is_from_a_file(image):
        return
    root = _parsed(image)
    for element in root.iterfind(".//{*}image"):
        for address in filter(None, map(element.get, _ADDRESSES)):
            if not address.strip().startswith(("data:", "#")):
                message = f"the image `{name}` links to another file, `{shorten(address)}`"
                raise ReportError(message, place, "embed that file in it, or save it as PDF or PNG")
    for tag, hint in _NOT_DRAWN.items():
        if words := _set_plainly(root, tag):
            message = f"a PDF or a Word file shows this text of `{name}` unstyled: “{words}”"
            warn(Fault(message, place, hint))


def for_print(image: Image) -> Image:
    """The image without what WeasyPrint would draw wrongly."""
    if not _is_from_a_file(image):
        return image
    root = _parsed(image)
    for tag in _NOT_DRAWN:
        _set_plainly(root, tag)
    shift_baselines(root)
    for element in root.iter():  # an accent that is a character of its own would follow its letter
        element.text = element.text and unicodedata.normalize("NFC", element.text)
        element.tail = element.tail and unicodedata.normalize("NFC", element.tail)
    return replace(image, data=ElementTree.tostring(root))


def _is_from_a_file(image: Image) -> bool:
    return image.kind == SVG and not image.drawn


def _parsed(image: Image) -> Element:
    """A `switch` shows the first of its children that can be drawn. WeasyPrint draws them all."""
    root = ElementTree.fromstring(image.data)
    for switch in root.findall(".//{*}switch"):
        if usable := [child for child in switch if _can_be_chosen(child)]:
            switch[:] = usable[:1]
    return root


def _can_be_chosen(child: Element) -> bool:
    tag = child.tag.rpartition("}")[2]
    is_conditional = "requiredExtensions" in child.attrib or "systemLanguage" in child.attrib
    return tag not in (*_NOT_DRAWN, "title", "desc", "metadata") and not is_conditional


def _set_plainly(root: Element, tag: str) -> str:
    """Put plain text in place of each such element, and give the first words that they held."""
    words = []
    for parent in root.findall(f".//{{*}}{tag}/.."):
        for child in parent.findall(f"{{*}}{tag}"):
            words += " ".join(child.itertext()).split()
            parent[list(parent).index(child)] = as_plain_text(child)
    return shorten(" ".join(words), 40)
