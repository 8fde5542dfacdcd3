"""Each student's own PDF, behind a page of marks and comments."""

import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from reroll.classes.grading.marks import Marks
from reroll.classes.grading.uploads import Contents, Upload, open_pdf
from reroll.classes.rosters.roster import Student
from reroll.source.config.model import Config
from reroll.source.job import digest

_FILE_ID = re.compile(rb"/ID\[(<[0-9A-Fa-f]*>|\((\\.|[^\\)])*\)){2}\]", re.DOTALL)


@dataclass(frozen=True)
class Return:
    student: Student
    marks: Marks
    uploads: Sequence[Upload]


def distinct_uploads(pdfs: Mapping[Upload, Contents]) -> list[Upload]:
    by_digest = {contents.digest: upload for upload, contents in pdfs.items()}
    return list(by_digest.values())


def marked_pdf(config: Config, order: Return) -> tuple[bytes, list[str]]:
    """The PDF, and warnings. Runs in a worker, which keeps its fonts and typesetter warm."""
    from reroll.classes.grading.marks_page import MarksPage, write_marks_page
    from reroll.classes.grading.pdf_update import Update, mend_metadata
    from reroll.classes.grading.tagging import tag_front

    student, marks = order.student, order.marks
    page = MarksPage(
        name=student.name,
        id=student.id if student.has_id else "",
        points=marks.points,
        comments=marks.comments,
        total=marks.total(config.problems),
        adjustments=marks.adjustments,
    )
    front, warnings = write_marks_page(config, page)
    files = [upload.read() for upload in order.uploads]
    # Insert the page into the student's file, to keep its links, bookmarks and attachments.
    document = open_pdf(files[0])
    for data in files[1:]:
        document.import_pages(open_pdf(data))
    document.import_pages(open_pdf(front), index=0)
    output = io.BytesIO()
    document.save(output, flags=_without_security())
    document.close()
    data = _with_fixed_id(output.getvalue(), digest(b"".join([front, *files])))
    try:
        update = Update(data)
        mend_metadata(update)
        tag_front(update, front)
        data = update.applied()
    except Exception:  # a student's tags may be anything, and pypdf raises all kinds
        warnings.append("their PDF's tags or metadata cannot be read, so the marks are not tagged")
    return data, warnings


def _without_security() -> int:
    """The flag to drop encryption. Its key depends on the file's ID, which we replace."""
    import pypdfium2

    return int(pypdfium2.raw.FPDF_REMOVE_SECURITY)


def _with_fixed_id(data: bytes, inputs_hash: str) -> bytes:
    """PDFium draws a file's ID at random. It is in the trailer, so no offset depends on it."""
    body, keyword, trailer = data.rpartition(b"trailer")
    steady = f"/ID[<{inputs_hash[:32]}><{inputs_hash[:32]}>]".encode()
    return body + keyword + _FILE_ID.sub(steady, trailer)
