"""Join the tags of the marks page to those of the student's PDF, for a screen reader.

PDFium copies a page without its tags. They are added as an update at the end of the file, since
pypdf takes seconds to write a whole report again.
"""

import io
from typing import Any

from pypdf import PdfReader
from pypdf.generic import ArrayObject, DictionaryObject, IndirectObject, NameObject, NumberObject


def with_front_tagged(data: bytes, front: bytes) -> bytes:
    """`data` was saved by PDFium, and starts with the pages of `front`."""
    whole: Any = PdfReader(io.BytesIO(data))
    if "/StructTreeRoot" not in whole.root_object:
        return data
    marks: Any = PdfReader(io.BytesIO(front))
    tree = whole.root_object["/StructTreeRoot"]
    marks_tree = marks.root_object["/StructTreeRoot"]
    update = _Update(whole)

    parent = _top_element(tree)
    update.copies[marks_tree.indirect_reference.idnum] = parent.indirect_reference
    pages = list(zip(marks.pages, whole.pages, strict=False))
    for original, page in pages:
        update.copies[original.indirect_reference.idnum] = page.indirect_reference
    section = marks_tree["/K"][0]
    section.get_object()[NameObject("/S")] = NameObject("/Sect")
    update.set(parent, "/K", ArrayObject([update.copy(section), *_children(parent)]))

    # The parent tree leads from a page's marked content back to its tags.
    tags_by_page = marks_tree["/ParentTree"]["/Nums"][1::2]
    parents = tree["/ParentTree"]
    entries = _entries(parents)
    key = max(entries[::2], default=-1) + 1
    for (_, page), tags in zip(pages, tags_by_page, strict=False):
        entries += [NumberObject(key), update.copy(tags)]
        update.set(page, "/StructParents", NumberObject(key))
        key += 1
    flat = DictionaryObject({NameObject("/Nums"): ArrayObject(entries)})
    update.set(tree, "/ParentTree", update.add(flat))
    update.set(tree, "/ParentTreeNextKey", NumberObject(key))
    return update.after(data)


def _top_element(tree: Any) -> Any:
    """The one element that holds the document, if there is one."""
    children = _children(tree)
    if len(children) == 1 and children[0].get_object().get("/S") == "/Document":
        return children[0].get_object()
    return tree


def _children(element: Any) -> list[Any]:
    if "/K" not in element:
        return []
    return list(element["/K"]) if isinstance(element["/K"], list) else [element.raw_get("/K")]


def _entries(node: Any) -> list[Any]:
    """The keys and values of a number tree, in turn."""
    if "/Kids" in node:
        return [entry for kid in node["/Kids"] for entry in _entries(kid.get_object())]
    return list(node["/Nums"])


class _Update:
    """New and changed objects, to be written after the end of a PDF."""

    def __init__(self, reader: Any) -> None:
        self.trailer = reader.trailer
        self.size = int(reader.trailer["/Size"])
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

    def after(self, data: bytes) -> bytes:
        file = io.BytesIO()
        file.write(data)
        table = [b"xref\n0 1\n0000000000 65535 f \n"]
        for number, value in sorted(self.objects.items()):
            table.append(b"%d 1\n%010d 00000 n \n" % (number, file.tell()))
            file.write(b"%d 0 obj\n" % number)
            value.write_to_stream(file)
            file.write(b"\nendobj\n")
        start = file.tell()
        earlier = int(data.rpartition(b"startxref")[2].split()[0])
        self.trailer[NameObject("/Size")] = NumberObject(self.size)
        self.trailer[NameObject("/Prev")] = NumberObject(earlier)
        file.write(b"".join(table) + b"trailer\n")
        self.trailer.write_to_stream(file)
        file.write(b"\nstartxref\n%d\n%%%%EOF\n" % start)
        return file.getvalue()
