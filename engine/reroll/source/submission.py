"""Read the record and the sources in a PDF. It is a stranger's data, and nothing in it is run."""

import io
import json
import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pypdf import PdfReader

from reroll import limits
from reroll.errors import Place, ReportError, shorten
from reroll.source.record import FORMAT, NAME, Record
from reroll.text.decoding import read_bytes


@dataclass(frozen=True)
class Submission:
    path: Path
    data: bytes
    record: Record
    files: dict[str, bytes]


def read_submission(path: Path) -> Submission:
    data, place = read_bytes(path, limits.PDF_BYTES), Place(str(path))
    if b"%PDF-" not in data[:1024]:
        raise ReportError("this is not a PDF", place)
    files = _attachments(data, place)
    if NAME not in files:
        hint = "either reroll did not make it, or it was printed or saved again by another program"
        raise ReportError("this PDF has no reroll record", place, hint)
    record = read_record(files.pop(NAME), place)
    for name in (record.source, *record.hashes, *files):
        if {"", ".", ".."} & set(name.split("/")) or "\\" in name or not name.isprintable():
            raise ReportError(
                f"the record is damaged: {shorten(name)!r} is not a safe file name", place
            )
    return Submission(path, data, record, files)


def _attachments(data: bytes, place: Place) -> dict[str, bytes]:
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    files: dict[str, bytes] = {}
    size = 0
    try:
        for attachment in PdfReader(io.BytesIO(data)).attachment_list:
            name = attachment.alternative_name or attachment.name
            if name in files and files[name] != attachment.content:
                raise ReportError(f"two different attachments are named {shorten(name)!r}", place)
            files[name] = attachment.content
            size += len(files[name])
            limits.check(size, limits.PDF_BYTES, "bytes of attachments", place)
    except ReportError:
        raise
    except Exception as error:  # pypdf raises all kinds on a damaged file
        hint = "ask for the file again"
        raise ReportError(
            f"this PDF is damaged or locked: {shorten(str(error))}", place, hint
        ) from error
    return files


def read_record(data: bytes, place: Place) -> Record:
    try:
        entries: Any = json.loads(data)
        if entries["format"] > FORMAT:
            raise ReportError("the record is in a newer format", place, "upgrade reroll")
        return TypeAdapter(Record).validate_python(entries)
    except ValidationError as error:
        field = ".".join(map(str, error.errors()[0]["loc"]))
        raise ReportError(f"the record is damaged at `{shorten(field)}`", place) from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise ReportError("the record is damaged", place) from None
