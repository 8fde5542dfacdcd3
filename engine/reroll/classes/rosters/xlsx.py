"""The visible sheets of an xlsx workbook, with cells as the spreadsheet shows them."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from reroll import limits
from reroll.errors import Place, ReportError

SAVE_HINT = "save the sheet as xlsx or CSV, without a password"
_ROW_NUMBER = re.compile(rb'[^>]*? r="(\d+)"')
_VALUE_CELL = re.compile(
    rb"<c (?P<attributes>[^<>]*+)>(?:<f\b[^<>]*+>(?P<formula>[^<]*+)(?:</f>)?)?"
    rb"(?:<v>(?P<value>[^<]*+)</v>|<v ?/>)?</c>"
)


def read_sheets(data: bytes, place: Place) -> dict[str, Iterator[list[str]]]:
    try:
        book = CalamineWorkbook.from_filelike(_repacked(data, place))
        sheets: dict[str, Iterator[list[str]]] = {}
        for sheet in book.sheets_metadata:
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible:
                rows = book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
                sheets[sheet.name] = map(_texts, rows)
        return sheets
    except (ReportError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in calamine is not an Exception
        raise ReportError("this is not a readable xlsx file", place, SAVE_HINT) from error


def _texts(values: list[Any]) -> list[str]:
    # Excel keeps 15 digits: a longer ID gets an exponent here, rather than wrong digits.
    return [f"{value:.15g}" if isinstance(value, float) else str(value) for value in values]


def _repacked(data: bytes, place: Place) -> io.BytesIO:
    """The workbook, measured before calamine sets memory aside for it, with cells as shown."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = []
        for member in archive.infolist():
            if member.filename.endswith((".xml", ".rels")):
                members.append(member)
        size = sum(member.file_size for member in members)
        limits.check(size, limits.DOCUMENT_BYTES, "bytes, unpacked", place, "save it as CSV")
        parts = {}
        for member in members:
            parts[member.filename] = archive.open(member).read(member.file_size)
    formats = _telling_formats(parts["xl/styles.xml"]) if "xl/styles.xml" in parts else {}
    if "xl/workbook.xml" not in parts:
        raise ReportError("this is not an xlsx file", place, SAVE_HINT)
    _check_extent(parts, place)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, xml in parts.items():
            archive.writestr(name, _as_shown(xml, formats))
    packed.seek(0)
    return packed


def _check_extent(parts: dict[str, bytes], place: Place) -> None:
    """calamine fills the rectangle up to the last cell, and copies a shared string at each use."""
    pieces = parts.get("xl/sharedStrings.xml", b"").split(b"si>")
    lengths = [len(string) for string in pieces[1::2]]  # what lies between <si> and </si>
    cells = 0
    characters = 0
    for xml in parts.values():
        cells += _area(xml, place)
        for digits in re.findall(rb't="s"[^<]{0,99}<(?:\w+:)?v>(\d+)', xml):
            index = int(digits)
            if index < len(lengths):
                characters += lengths[index]
    hint = "delete any stray cell far from the table"
    limits.check(cells, limits.SHEET_CELLS, "cells", place, hint)
    limits.check(characters, limits.DOCUMENT_BYTES, "bytes, unpacked", place)


def _area(xml: bytes, place: Place) -> int:
    """Only cells that hold something count: whole columns are often formatted but empty."""
    rows = re.split(rb"<(?:\w{1,9}:)?row\b", xml, maxsplit=limits.SHEET_ROWS + 1)[1:]
    limits.check(len(rows), limits.SHEET_ROWS, "rows", place)
    number = 0
    height = 0
    width = 0
    filled_rows = 0
    for row in rows:
        address = _ROW_NUMBER.match(row)  # it is optional, so rows and cells are counted too
        number = int(address[1]) if address else number + 1
        cells = row.count(b"</c>") or row.count(b":c>")
        if cells:
            height = max(height, number)
            width = max(width, cells)
            filled_rows += 1
            limits.check(filled_rows - limits.HEAD_ROWS, limits.REPORTS, "students", place)
    for letters in set(re.findall(rb' r="([A-Z]{1,9})\d[^<>/]{0,99}>', xml)):
        width = max(width, _column_number(letters))
    return height * width


def _column_number(letters: bytes) -> int:
    """A is 1, Z is 26 and AA is 27."""
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number


def _telling_formats(styles: bytes) -> dict[bytes, str]:
    """The styles that change what a number says: leading zeros and percentages."""
    root = ElementTree.fromstring(styles)
    codes = {"9": "0%", "10": "0.00%"}  # built in
    for custom in root.iterfind("{*}numFmts/*"):
        codes[custom.get("numFmtId", "")] = custom.get("formatCode", "")
    formats = {}
    for index, style in enumerate(root.iterfind("{*}cellXfs/*")):
        code = codes.get(style.get("numFmtId", ""), "")
        if re.fullmatch("0{2,30}|.*%", code):
            formats[str(index).encode()] = code
    return formats


def _as_shown(xml: bytes, formats: dict[bytes, str]) -> bytes:
    """calamine reads 00123 as 123, 50% as 0.5, and #REF! or an uncomputed formula as a blank."""
    signs = [b't="e"', b"<f"]
    for style in formats:
        signs.append(b's="%s"' % style)
    if not re.search(b"|".join(signs), xml):
        return xml
    return _VALUE_CELL.sub(lambda cell: _cell_as_shown(cell, formats), xml)


def _cell_as_shown(cell: re.Match[bytes], formats: dict[bytes, str]) -> bytes:
    attributes = dict(re.findall(rb'\b([rst])="(\w+)"', cell["attributes"]))
    kind = attributes.get(b"t", b"n")
    is_number = kind == b"n"
    is_error = kind == b"e"
    code = formats.get(attributes.get(b"s", b""), "")
    value = cell["value"] or b""
    if is_error:
        text = value
    elif is_number and not value and cell["formula"] is not None:
        text = b"=" + cell["formula"]
    elif is_number and value and code.endswith("%"):
        text = b"%g%%" % (float(value) * 100)
    elif is_number and value and code:
        digits = b"%.15g" % float(value)
        text = digits.zfill(len(code))
    else:
        return cell[0]
    address = b' r="%s"' % attributes[b"r"] if b"r" in attributes else b""
    return b'<c%s t="str"><v>%s</v></c>' % (address, text)
