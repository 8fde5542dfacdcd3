"""An incremental update: new and changed objects, appended to a PDF.

PDFium cannot edit these objects. pypdf's `PdfWriter(incremental=True)` can, but it first parses
every object in the file, which takes several times as long as this does.
"""

import io
import zlib
from contextlib import suppress
from typing import Any, cast

from pypdf import PdfReader
from pypdf.generic import ArrayObject, DictionaryObject, IndirectObject, NameObject, NumberObject


class Update:
    def __init__(self, data: bytes) -> None:
        """`data` was saved by PDFium."""
        self.data = data
        # Without `strict`, pypdf checks the offset of every object, which is slow.
        self.reader: Any = PdfReader(io.BytesIO(data), strict=True)
        self.size = cast(int, self.reader.trailer["/Size"])
        self.objects: dict[int, Any] = {}
        self.copies: dict[int, IndirectObject] = {}  # by their numbers in the other file

    def set(self, dictionary: Any, key: str, value: Any) -> None:
        dictionary[NameObject(key)] = value
        self.objects[dictionary.indirect_reference.idnum] = dictionary

    def add(self, value: Any) -> IndirectObject:
        reference = IndirectObject(self.size, 0, None)
        self.objects[self.size] = value
        self.size += 1
        return reference

    def copy(self, value: Any) -> Any:
        """A value from the other file, with all that it refers to."""
        if isinstance(value, IndirectObject):
            if value.idnum not in self.copies:
                reference = self.copies[value.idnum] = self.add(None)  # its children refer to it
                self.objects[reference.idnum] = self.copy(value.get_object())
            return self.copies[value.idnum]
        if isinstance(value, dict):
            return DictionaryObject({key: self.copy(item) for key, item in value.items()})
        if isinstance(value, list):
            return ArrayObject(self.copy(item) for item in value)
        return value

    def applied(self) -> bytes:
        if not self.objects:
            return self.data
        file = io.BytesIO()
        file.write(self.data)
        table = [b"xref\n0 1\n0000000000 65535 f \n"]
        for number, value in sorted(self.objects.items()):
            table.append(b"%d 1\n%010d 00000 n \n" % (number, file.tell()))
            file.write(b"%d 0 obj\n" % number)
            value.write_to_stream(file)
            file.write(b"\nendobj\n")
        start = file.tell()
        earlier = int(self.data.rpartition(b"startxref")[2].split()[0])
        trailer = self.reader.trailer
        trailer[NameObject("/Size")] = NumberObject(self.size)
        trailer[NameObject("/Prev")] = NumberObject(earlier)
        file.write(b"".join(table) + b"trailer\n")
        trailer.write_to_stream(file)
        file.write(b"\nstartxref\n%d\n%%%%EOF\n" % start)
        return file.getvalue()


def mend_metadata(update: Update) -> None:
    """PDFium saves compressed XMP without saying that it is compressed, so nothing can read it."""
    if "/Metadata" not in update.reader.root_object:
        return
    metadata = update.reader.root_object["/Metadata"]
    if "/Filter" not in metadata:
        with suppress(zlib.error):  # then it was never compressed
            zlib.decompressobj().decompress(metadata.get_data(), max_length=100)
            update.set(metadata, "/Filter", NameObject("/FlateDecode"))
