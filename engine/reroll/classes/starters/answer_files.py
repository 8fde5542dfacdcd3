"""Tell a file of answers by what it holds, wherever it was copied to and whatever it is called."""

import io
import posixpath
import re
import zipfile
from contextlib import suppress

from reroll.errors import ReportError
from reroll.source.job import Job
from reroll.source.submission import read_submission

# How each of these starts as we write it, or as a spreadsheet saves it again.
_OPENINGS = {
    "the index of a batch": r"student\W+id\W+seed\W(.*\W)?file\W+status\b",
    "a sheet of marks": r"ID\W+Name\W.*\WFeedback\W+Status\b",
    "the journal of a batch": r'file": .*"inputs": .*"output": ',
    "the results of `reroll run`": r'(?s)format": \d+,\s*"seed": \d+,\s*"params": .*"results": ',
}
_ANSWER_BLOCK = re.compile(r"""(?m)^[ \t>"]*:{3,} *(\{[^}\n]*\.|\{)?(answer|solution)\b""")
_OUTPUTS = (".pdf", ".docx", ".html")


def answers_in(job: Job, name: str) -> str | None:
    """What a data file is, if it holds answers or marks."""
    data = job.files[name]
    text = data.decode(errors="replace")
    for what, opening in _OPENINGS.items():
        if re.match(opening, re.sub(r"\A\W+", "", text[:100_000])):
            return what
    if ":::" in text and _ANSWER_BLOCK.search(text):
        return "a document with answers"
    stem, suffix = posixpath.splitext(posixpath.basename(name))
    if suffix in _OUTPUTS and (stem == job.name or stem.startswith(f"{job.name}.backup-")):
        return "a report of this assignment"
    if data.startswith(b"%PDF-"):
        with suppress(ReportError):  # another tool made it
            source = read_submission(job.root / name).record.source
            if posixpath.basename(source) == posixpath.basename(job.source):
                return "a report of this assignment"
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(data)) as archive:
        if any(path.endswith("/handout.pdf") for path in archive.namelist()):
            return "a student's starter"
    return None
