"""Join the tags of the marks page to those of the student's PDF. PDFium copies a page without."""

import io
from typing import Any

from pypdf import PdfReader
from pypdf.generic import ArrayObject, DictionaryObject, NameObject, NumberObject

from reroll.classes.grading.pdf_update import Update


def tag_front(update: Update, front: bytes) -> None:
    """The PDF to be updated starts with the pages of `front`."""
    whole = update.reader
    if "/StructTreeRoot" not in whole.root_object:
        return
    marks: Any = PdfReader(io.BytesIO(front))
    tree = whole.root_object["/StructTreeRoot"]
    marks_tree = marks.root_object["/StructTreeRoot"]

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
