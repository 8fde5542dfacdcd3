"""What a grader should know of a PDF, though its rebuild may match. Nothing in it is run."""

import io
import re
from pathlib import PurePosixPath
from typing import Any

from pypdf import PdfReader
from pypdf.constants import AnnotationFlag

from reroll.errors import ReportError, shorten
from reroll.source.config import validation
from reroll.source.config.yaml_reader import read_yaml
from reroll.source.dialects import dialect_of
from reroll.source.document import split_document
from reroll.source.submission import Submission
from reroll.system.checksums import checksum_state
from reroll.text.decoding import decode
from reroll.text.passage import Passage

_GRADERS_KEYS = ("marks", "adjustments", "comments")
_PROJECT_FILE = re.compile(r"_(quarto(-.+)?|metadata)\.ya?ml")
_OFF_SCREEN = AnnotationFlag.INVISIBLE | AnnotationFlag.HIDDEN | AnnotationFlag.NO_VIEW


def was_changed(submission: Submission) -> bool:
    """A program that writes the PDF anew drops its checksum, but keeps the record."""
    state = checksum_state(submission.data)
    return state == "changed" or (state == "missing" and submission.record.has_checksum)


def grader_notes(submission: Submission) -> list[str]:
    return [*_own_marks(submission), *_hidden_content(submission.data)]


def _own_marks(submission: Submission) -> list[str]:
    found = []
    for typed_key, text in submission.record.overrides.config.items():
        key = validation.fold(typed_key)
        if key in _GRADERS_KEYS and text.strip() not in ("", "{}"):
            found.append(f"it gives itself {key}, with --set {key}={shorten(text)}")
    for name, data in submission.files.items():
        if name == submission.record.source or _PROJECT_FILE.fullmatch(PurePosixPath(name).name):
            settings = _settings(name, data)
            for key in _GRADERS_KEYS:
                # Quarto has `comments` too, for a web page.
                is_quartos = key == "comments" and not settings.get("problems")
                if settings.get(key) and not is_quartos:
                    found.append(f"it gives itself {key}, under `{key}:` in {shorten(name)}")
    return found


def _settings(name: str, data: bytes) -> dict[str, Any]:
    """A config or a document's front matter. The files that it names are not opened."""
    header: Passage | None
    try:
        text = decode(data, name)
        if dialect_of(name).is_config:
            header = Passage.of_file(name, text)
        else:
            header, _ = split_document(name, text)
        settings = read_yaml(header).value if header else None
    except ReportError:
        return {}  # no report was built from this, as a rebuild will say
    if not isinstance(settings, dict):
        return {}
    return {validation.fold(str(key)): value for key, value in settings.items()}


def _hidden_content(data: bytes) -> list[str]:
    """reroll makes neither hidden annotations nor layers, so another program has added any."""
    found = []
    try:
        reader = PdfReader(io.BytesIO(data))
        if "/OCProperties" in reader.root_object:
            found.append("it has layers, which may show one thing on screen and another in print")
        for number, page in enumerate(reader.pages, start=1):
            for annotation in page.annotations or ():
                how = _how_hidden(annotation.get_object())
                if how:
                    found.append(f"page {number} has an annotation that {how}")
    except Exception:  # pypdf raises all kinds on a damaged file
        found.append("its annotations are damaged, and could not all be checked")
    return list(dict.fromkeys(found))


def _how_hidden(annotation: Any) -> str | None:
    if "/F" not in annotation or annotation.get("/Subtype") == "/Popup":  # a note's closed window
        return None
    flags = int(annotation["/F"])
    if not flags & _OFF_SCREEN:
        return None
    if flags & AnnotationFlag.PRINT and not flags & AnnotationFlag.HIDDEN:
        return "shows only in print"
    return "is hidden on screen"
