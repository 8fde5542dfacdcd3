"""The zip that a Word file is. Pandoc's gets our layout and properties, and no dates."""

import io
import zipfile
from collections.abc import Iterable, Mapping
from xml.dom import minidom

from reroll.word.listings import line_numbering
from reroll.word.ooxml import DECLARATION, LAYOUT, MAIN, RELATIONS, escaped, part, w

Files = dict[str, bytes]

_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_KIND = "application/vnd.openxmlformats-officedocument.wordprocessingml"
_MATH = "http://schemas.openxmlformats.org/officeDocument/2006/math"
_SEPARATORS = {-1: "separator", 0: "continuationSeparator"}  # the rules above the footnotes
# The order in which the schema wants a run's properties. Pandoc 2 has another.
_RUN_PROPERTIES = """
    rStyle rFonts b bCs i iCs caps smallCaps strike dstrike outline shadow emboss imprint noProof
    snapToGrid vanish webHidden color spacing w kern position sz szCs highlight u effect bdr shd
    fitText vertAlign rtl cs em lang eastAsianLayout specVanish oMath
""".split()
_WORD_2013 = 15  # without it, Word opens the file in its compatibility mode


def zipped(files: Mapping[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in sorted(files):  # which puts [Content_Types].xml first
            entry = zipfile.ZipInfo(name)  # dated 1980
            entry.create_system = 0
            archive.writestr(entry, files[name], zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def unzipped(data: bytes) -> Files:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def reference() -> bytes:
    """For Pandoc, which shrinks a picture to the page of this file. Ours are sized already."""
    margins = w("pgMar", left=0, right=0)
    body = w("body", w("sectPr", w("pgSz", w=31_000, h=31_000), margins))
    separators = [
        w("footnote", w("p", w("r", w(kind))), type=kind, id=number)
        for number, kind in _SEPARATORS.items()
    ]
    files = {"document": part("document", body), "footnotes": part("footnotes", *separators)}
    return zipped({f"word/{name}.xml": xml.encode() for name, xml in files.items()})


def lay_out(files: Files, last_section: str) -> None:
    """Give each paragraph the layout that was stored before it, and the last pages their size."""
    for name in ("word/document.xml", "word/footnotes.xml"):
        document = minidom.parseString(files[name])
        for layout in document.getElementsByTagName(LAYOUT):
            _put_in_place(layout)
        for properties in document.getElementsByTagName("w:rPr"):
            _put_in_order(properties)
        for picture in document.getElementsByTagName("wp:inline"):
            for side in "TBLR":  # or LibreOffice pushes a wide one into the margin
                picture.setAttribute(f"dist{side}", "0")
        for body in document.getElementsByTagName("w:body"):
            for pandocs in _children(body, "w:sectPr"):
                body.removeChild(pandocs)
            body.appendChild(_parsed(last_section))
        files[name] = document.toxml("UTF-8")


def _put_in_place(layout: minidom.Element) -> None:
    paragraph = layout.parentNode
    assert isinstance(paragraph, minidom.Element)
    for pandocs in _children(paragraph, "w:pPr"):
        paragraph.removeChild(pandocs)
        for wanted in _children(layout, "w:numPr"):
            if not wanted.childNodes:  # the marker of a list, whose number only Pandoc knows
                layout.replaceChild(_children(pandocs, "w:numPr")[0], wanted)
    layout.tagName = "w:pPr"
    paragraph.removeChild(layout)
    paragraph.insertBefore(layout, paragraph.firstChild)


def _put_in_order(properties: minidom.Element) -> None:
    by_tag = {child.nodeName: child for child in properties.childNodes}
    for child in list(properties.childNodes):
        properties.removeChild(child)
    for name in _RUN_PROPERTIES:
        if f"w:{name}" in by_tag:
            properties.appendChild(by_tag[f"w:{name}"])


def relate_footnote_pictures(files: Files) -> None:
    """Pandoc lists a footnote's picture among the body's, where Word does not look for it."""

    def found(name: str, tag: str, key: str) -> dict[str, minidom.Element]:
        elements = minidom.parseString(files[f"word/{name}"]).getElementsByTagName(tag)
        return {element.getAttribute(key): element for element in elements}

    of_body = found("_rels/document.xml.rels", "Relationship", "Id")
    of_notes = found("_rels/footnotes.xml.rels", "Relationship", "Id")
    for picture in found("footnotes.xml", "a:blip", "r:embed"):
        if picture not in of_notes:
            _append(files, "word/_rels/footnotes.xml.rels", of_body[picture].toxml())


def _children(parent: minidom.Element, tag: str) -> list[minidom.Element]:
    elements = (node for node in parent.childNodes if isinstance(node, minidom.Element))
    return [element for element in elements if element.tagName == tag]


def _parsed(xml: str) -> minidom.Element:
    holder = minidom.parseString(f'<holder xmlns:w="{MAIN}">{xml}</holder>').documentElement
    assert holder and isinstance(holder.firstChild, minidom.Element)
    return holder.firstChild


def _append(files: Files, name: str, xml: str) -> None:
    document = minidom.parseString(files[name])
    assert document.documentElement
    document.documentElement.appendChild(_parsed(xml))
    files[name] = document.toxml("UTF-8")


def add_margin(files: Files, kind: str, name: str, content: str) -> None:
    """A header or a footer, which a section names as `KIND-NAME`."""
    file = f"{kind}-{name}.xml"
    files[f"word/{file}"] = part("hdr" if kind == "header" else "ftr", content).encode()
    relation = f'<Relationship Id="{kind}-{name}" Type="{RELATIONS}/{kind}" Target="{file}"/>'
    _append(files, "word/_rels/document.xml.rels", relation)
    override = f'<Override PartName="/word/{file}" ContentType="{_KIND}.{kind}+xml"/>'
    _append(files, "[Content_Types].xml", override)


def number_lines(files: Files, listings: Iterable[int]) -> None:
    """Word wants all the definitions before the first numbering."""
    document = minidom.parseString(files["word/numbering.xml"])
    root = document.documentElement
    assert root
    for identifier in document.getElementsByTagName("w:nsid"):  # Pandoc's may be too short
        identifier.setAttribute("w:val", identifier.getAttribute("w:val").zfill(8))
    for definition, numbering in map(line_numbering, listings):
        root.insertBefore(_parsed(definition), root.firstChild)
        root.appendChild(_parsed(numbering))
    files["word/numbering.xml"] = document.toxml("UTF-8")


def settings(has_page_references: bool) -> bytes:
    word = "http://schemas.microsoft.com/office/word"
    mode = w("compatSetting", name="compatibilityMode", uri=word, val=_WORD_2013)
    return part(
        "settings",
        w("updateFields", val="true") if has_page_references else "",
        w("footnotePr", *(w("footnote", id=number) for number in _SEPARATORS)),
        w("compat", mode),
        f'<m:mathPr xmlns:m="{_MATH}"><m:mathFont m:val="Cambria Math"/><m:dispDef/></m:mathPr>',
    ).encode()


def core_properties(values: Mapping[str, str]) -> bytes:
    """`values` are by their tags, such as `dc:title`."""
    content = "".join(f"<{tag}>{escaped(text)}</{tag}>" for tag, text in values.items() if text)
    namespaces = (
        f'xmlns:cp="{_PACKAGE}/metadata/core-properties" '
        'xmlns:dc="http://purl.org/dc/elements/1.1/"'
    )
    return f"{DECLARATION}<cp:coreProperties {namespaces}>{content}</cp:coreProperties>".encode()


def application_properties() -> bytes:
    """Pandoc's own would claim the counts of pages and words of some other file."""
    namespace = "http://schemas.openxmlformats.org/officeDocument/2006/extended-properties"
    content = "<Application>reroll</Application>"
    return f'{DECLARATION}<Properties xmlns="{namespace}">{content}</Properties>'.encode()
