"""Take out of an image what it does not show: where a photo was taken, by whom, and the like.

Blocks are dropped and the pixels are never decoded. So nothing visible changes, and the result,
whose hash goes in the record, is the same under any version of an imaging library.
"""

import base64
import binascii
import re
import struct
import zlib
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

_EXIF = b"Exif\0\0"
_PNG = b"\x89PNG\r\n\x1a\n"
# What decides the pixels, their colours, their size on paper and an animation.
_PNG_CHUNKS = b"IHDR PLTE IDAT IEND tRNS gAMA cHRM sRGB iCCP cICP sBIT pHYs acTL fcTL fdAT".split()
_WEBP_CHUNKS = (b"VP8 ", b"VP8L", b"VP8X", b"ALPH", b"ICCP", b"ANIM", b"ANMF")
_JPEG_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")  # the others occur among the pixels
_DATA_ADDRESS = re.compile(rb"(data:image/[\w.+-]+;base64,)((?:[\w+/=]|&#1[03];)+)")


def without_metadata(data: bytes) -> bytes:
    """A JPEG, PNG, WebP, GIF or SVG file, cleaned. Anything else is left as it is."""
    try:
        if data.startswith(b"\xff\xd8\xff"):
            return b"".join(_jpeg(data))
        if data.startswith(_PNG):
            return b"".join(_png(data))
        if data.startswith(b"RIFF") and data[8:12] == b"WEBP":
            return _webp(data)
        if data.startswith((b"GIF87a", b"GIF89a")):
            return b"".join(_gif(data))
        if data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<") and b"<svg" in data:
            return _svg(data)
    except (struct.error, IndexError, ValueError, ElementTree.ParseError):
        pass  # It is damaged, which is reported where it is shown.
    return data


def with_clean_addresses(text: bytes) -> bytes:
    """Clean each image that a text holds as a `data:` address."""

    def cleaned(match: re.Match[bytes]) -> bytes:
        try:
            image = base64.b64decode(re.sub(rb"&#1[03];", b"", match[2]))
        except binascii.Error:
            return match[0]
        clean = without_metadata(image)
        return match[0] if clean == image else match[1] + base64.b64encode(clean)

    return _DATA_ADDRESS.sub(cleaned, text)


def _orientation(exif: bytes) -> bytes:
    """An EXIF block that says only which way up the photo is. Empty if it is upright."""
    from PIL import ExifTags, Image

    tags = Image.Exif()
    try:
        tags.load(exif)
        turn = tags.get(ExifTags.Base.Orientation)
    except (SyntaxError, OSError, ValueError, struct.error):
        return b""
    if turn not in range(2, 9):
        return b""
    return b"MM\0*" + struct.pack(">IHHHIHxxI", 8, 1, ExifTags.Base.Orientation, 3, 1, turn, 0)


def _jpeg(data: bytes) -> Iterator[bytes]:
    yield data[:2]
    at = 2
    while marker := _JPEG_MARKER.search(data, at):
        yield data[at : marker.start()]  # pixels
        kind = marker[0][1]
        if kind == 0xD9:  # The end. Phones put more pictures, or a video, after it.
            yield marker[0]
            return
        at = marker.end() + struct.unpack_from(">H", data, marker.end())[0]
        if body := _jpeg_segment(kind, data[marker.end() + 2 : at]):
            yield marker[0] + struct.pack(">H", len(body) + 2) + body
    yield data[at:]


def _jpeg_segment(kind: int, body: bytes) -> bytes:
    """What is kept of one segment."""
    is_note = 0xE0 <= kind <= 0xEF or kind == 0xFE
    if not is_note or body.startswith((b"ICC_PROFILE\0", b"Adobe")):
        return body
    if body.startswith(b"JFIF\0"):
        return body[:12] + b"\0\0"  # without its thumbnail, which may show what was cropped
    if body.startswith(_EXIF) and (turn := _orientation(body)):
        return _EXIF + turn
    return b""


def _png(data: bytes) -> Iterator[bytes]:
    yield _PNG
    at, kind = len(_PNG), b""
    while kind != b"IEND" and at < len(data):
        length, kind = struct.unpack_from(">I4s", data, at)
        chunk = data[at : at + length + 12]
        at += length + 12
        if kind in _PNG_CHUNKS:
            yield chunk
        elif kind == b"eXIf" and (turn := _orientation(chunk[8:-4])):
            checksum = zlib.crc32(kind + turn)
            yield struct.pack(">I", len(turn)) + kind + turn + struct.pack(">I", checksum)


def _webp(data: bytes) -> bytes:
    chunks: list[tuple[bytes, bytes]] = []
    at, end = 12, min(len(data), 8 + struct.unpack_from("<I", data, 4)[0])
    while at < end:
        kind, length = struct.unpack_from("<4sI", data, at)
        body = data[at + 8 : at + 8 + length]
        if kind in _WEBP_CHUNKS or (kind == b"EXIF" and (body := _orientation(body))):
            chunks.append((kind, body))
        at += 8 + length + length % 2
    has_exif = any(kind == b"EXIF" for kind, _ in chunks)
    content = b"WEBP"
    for kind, body in chunks:
        if kind == b"VP8X":  # Its first byte has a bit for EXIF (8) and one for XMP (4).
            body = bytes([body[0] & ~12 | (8 if has_exif else 0)]) + body[1:]
        content += kind + struct.pack("<I", len(body)) + body + b"\0" * (len(body) % 2)
    return b"RIFF" + struct.pack("<I", len(content)) + content


def _gif(data: bytes) -> Iterator[bytes]:
    def palette_size(flags: int) -> int:
        return 3 * 2 ** (flags % 8 + 1) if flags & 0x80 else 0

    at = 13 + palette_size(data[10])
    yield data[:at]
    while data[at : at + 1] in (b",", b"!"):
        start, is_frame = at, data[at : at + 1] == b","
        at += 11 + palette_size(data[at + 9]) if is_frame else 2
        while data[at]:
            at += data[at] + 1
        at += 1
        block = data[start:at]
        if is_frame or block.startswith((b"!\xf9", b"!\xff\x0bNETSCAPE")):  # timing, and looping
            yield block
    yield b";"


def _svg(data: bytes) -> bytes:
    """Without comments, hidden layers, or what the drawing program keeps for itself."""
    data = with_clean_addresses(data)
    root = ElementTree.fromstring(data)
    if root.tag.rpartition("}")[2] != "svg":
        return data
    used = {name.decode() for name in re.findall(rb"#([\w.:-]+)", data)}
    is_changed = b"<!--" in data  # The parser has dropped them.
    for element in list(root.iter()):
        unshown = [child for child in element if _is_unshown(child, used)]
        for child in unshown:
            _remove(child, element)
        # In `content`, draw.io keeps the whole diagram, with its other pages.
        private = [name for name in element.attrib if _is_private(name) or name == "content"]
        for name in private:
            del element.attrib[name]
        is_changed = is_changed or bool(unshown or private)
    return ElementTree.tostring(root) if is_changed else data


def _remove(child: Element, parent: Element) -> None:
    """ElementTree would take the text that follows an element away with it."""
    position = list(parent).index(child)
    if position:
        parent[position - 1].tail = (parent[position - 1].tail or "") + (child.tail or "")
    else:
        parent.text = (parent.text or "") + (child.tail or "")
    del parent[position]


def _is_private(name: str) -> bool:
    return name.startswith("{") and not name.startswith("{http://www.w3.org/")


def _is_unshown(element: Element, used: set[str]) -> bool:
    if _is_private(element.tag) or element.tag.rpartition("}")[2] == "metadata":
        return True
    style = element.get("style", "").replace(" ", "")
    is_hidden = element.get("display") == "none" or "display:none" in style
    return is_hidden and not any(part.get("id") in used for part in element.iter())
