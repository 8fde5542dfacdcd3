"""Take a document through every stage but the last, and read its HTML."""

import re
from html import unescape

from reroll import ReportError, pipeline
from reroll.document.nodes import Heading
from reroll.document.tree import find
from reroll.errors import collecting_warnings, warnings_so_far
from reroll.publish.html.formulas import CONTINUED
from reroll.publish.html.writer import Writer
from reroll.source.job import Request
from reroll.source.load import load_job

SQUARE = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 10"><path d="M0 0H9V9Z"/></svg>'


class Page:
    """In `html` and `text`, a formula is its TeX between ⟦ and ⟧."""

    def __init__(self, source, **request):
        job = load_job(source, Request(**request))
        draft = pipeline.draft(job)
        with collecting_warnings(job.root, draft.warnings):
            self.document = pipeline.resolved(job, draft.rendered, draft.written)
            faults = warnings_so_far()
        writer = Writer("pdf")
        body = writer.write(self.document.body).replace("<span> </span>", " ")
        body = re.sub(f'<img class="math"[^>]*alt="{CONTINUED}[^>]*>', "", body)
        body = re.sub(r'<img class="math"[^>]*alt="([^"]*)"[^>]*>', r"⟦\1⟧", body)
        body = re.sub(r"<span [^>]*>([⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+)</span>", r"\1", body)  # an exponent's font
        self.images = list(writer.images)
        self.appendices = writer.write(self.document.appendices)
        self.headings = list(find(Heading, self.document))
        self.html = re.sub(r">\n+(?=<|\Z)", ">", body)
        self.text = " ".join(unescape(re.sub("<[^>]*>", "", body)).split())
        self.warnings = [(fault.place.line, fault.message) for fault in faults]

    @property
    def rows(self):
        rows = re.split(r"<tr\b[^>]*>", self.html)[1:]
        cells = (re.findall(r"<t[dh]\b[^>]*>(.*?)</t", row) for row in rows)
        return [[unescape(cell) for cell in row] for row in cells]

    @property
    def skeleton(self):
        """The HTML without attributes or paragraphs."""
        return re.sub(r"</?p>|\n", "", re.sub(r"<(\w+) [^>]*>", r"<\1>", self.html))


def page(project, text, name="doc.md", **request):
    return Page(project.write(name, text.encode()), **request)


def fault(read, *arguments):
    """The file, line and message of the first fault that a call raises."""
    try:
        read(*arguments)
    except ReportError as error:
        first = error.faults[0]
        return first.place.file.rpartition("/")[2], first.place.line, first.message
    raise AssertionError("it was accepted")
