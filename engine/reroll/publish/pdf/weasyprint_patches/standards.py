"""What WeasyPrint's PDF/A-3u still lacks to meet that standard and PDF/UA-1 in every report."""

import mimetypes
from typing import Any

import pydyf

from reroll.publish.html.formulas import CONTINUED
from reroll.publish.html.page import THEME


def conform(pdf: pydyf.PDF) -> None:
    _declare_accessible(pdf)
    _tag_links(pdf)
    _join_formulas(pdf)
    _tag_item_bodies(pdf)
    _type_attachments(pdf)
    for stream in pdf.objects:
        if isinstance(stream, pydyf.Stream):
            stream.extra.pop("Interpolate", None)  # PDF/A forbids asking for smoothed images


def _follow(pdf: pydyf.PDF, reference: bytes) -> Any:
    return pdf.objects[int(reference.split()[0])]


def _declare_accessible(pdf: pydyf.PDF) -> None:
    """WeasyPrint declares one standard at a time."""
    metadata = _follow(pdf, pdf.catalog["Metadata"])
    identifier = (THEME / "ua.xmp").read_bytes()
    metadata.stream = [metadata.stream[0].replace(b"</rdf:RDF>", identifier + b"</rdf:RDF>")]


def _type_attachments(pdf: pydyf.PDF) -> None:
    """WeasyPrint asks the system for a file's type, so the bytes would differ between machines."""
    pythons_own = mimetypes.MimeTypes()
    for file in pdf.objects:
        if isinstance(file, pydyf.Dictionary) and file.get("Type") == "/Filespec":
            kind = pythons_own.guess_type(file["UF"].string)[0] or "application/octet-stream"
            _follow(pdf, file["EF"]["F"]).extra["Subtype"] = "/" + kind.replace("/", "#2f")


def _tag_links(pdf: pydyf.PDF) -> None:
    """A span or a formula inside a link gets an annotation too, which must be in a Link tag."""
    owners = _follow(pdf, _follow(pdf, pdf.catalog["StructTreeRoot"])["ParentTree"])["Nums"]
    for index in range(2 * len(pdf.page_references) + 1, len(owners), 2):  # after the pages' own
        if (owner := _follow(pdf, owners[index]))["S"] not in ("/Link", "/Form"):
            link = pydyf.Dictionary({"Type": "/StructElem", "S": "/Link", "P": owner.reference})
            link.update(K=pydyf.Array([owner["K"][0]]), Pg=owner["Pg"])
            pdf.add_object(link)
            owner["K"][0] = owners[index] = link.reference


def _join_formulas(pdf: pydyf.PDF) -> None:
    """The later pieces of a formula go inside the tag of its first, which describes them all."""
    firsts: dict[str, Any] = {}
    for figure in pdf.objects:
        if not isinstance(figure, pydyf.Dictionary) or "Alt" not in figure:
            continue
        description = figure["Alt"].string
        first = description.startswith(CONTINUED) and firsts.get(description[1:])
        if not first:
            firsts[description] = figure
            continue
        _follow(pdf, figure["P"])["K"].remove(figure.reference)
        first["K"].append(figure.reference)
        figure.update(S="/Span", P=first.reference)
        del figure["Alt"], figure["A"]
        first.pop("A", None)  # the box of one piece is not that of the formula


def _tag_item_bodies(pdf: pydyf.PDF) -> None:
    """A list's item may hold only its label and its body, so its paragraphs go in a body."""
    elements = [each for each in pdf.objects if isinstance(each, pydyf.Dictionary)]
    for item in (each for each in elements if each.get("S") == "/LI"):
        kids = [_follow(pdf, reference) for reference in item["K"]]
        if all(kid.get("S") in ("/Lbl", "/LBody") for kid in kids):
            continue
        labels = [kid.reference for kid in kids if kid.get("S") == "/Lbl"]
        body = pydyf.Dictionary({"Type": "/StructElem", "S": "/LBody", "P": item.reference})
        body.update(K=pydyf.Array(), Pg=item["Pg"])
        pdf.add_object(body)
        for kid in kids:
            if kid.reference in labels:
                continue
            body["K"].append(kid.reference)
            if "P" in kid:
                kid["P"] = body.reference
            if kid.get("S") == "/LBody":
                kid["S"] = "/NonStruct"
        item["K"] = pydyf.Array([*labels, body.reference])
