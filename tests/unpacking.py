"""All the text that someone could get out of a file, however it is packed."""

import base64
import binascii
import io
import re
import zipfile

import pypdf
from PIL import Image

from support import Pdf


def unpacked(data):
    """The file, and each thing inside it, down to the last."""
    yield data
    for part in _parts(data):
        yield from unpacked(part)


def _parts(data):
    if data.startswith(b"%PDF"):
        yield from _pdf_parts(data)
    elif data.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            yield from map(archive.read, archive.namelist())
    elif data.startswith(b"\x89PNG"):  # its notes may be compressed
        yield repr(Image.open(io.BytesIO(data)).text).encode()
    else:
        for encoded in re.findall(rb"[A-Za-z0-9+/]{60,}={0,2}", data):
            try:
                yield base64.b64decode(encoded)
            except binascii.Error:
                continue
        if b"<w:t" in data:  # Word may cut a word into several runs
            yield re.sub(rb"<[^>]*>", b"", data)


def _pdf_parts(data):
    pdf = Pdf(data)
    yield pdf.text.encode()  # in the streams, text is the numbers of glyphs
    for number in range(1, pdf.reader.trailer["/Size"]):
        found = pdf.reader.get_object(number)
        yield repr(found).encode(errors="replace")
        if isinstance(found, pypdf.generic.StreamObject):
            yield found.get_data()
