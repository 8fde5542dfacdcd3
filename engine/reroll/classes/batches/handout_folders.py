"""Keep answers and handouts in different folders, so that one of handouts can go out whole."""

import json
import os
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from reroll.classes.grading.uploads import Upload, open_pdf
from reroll.classes.ledger import JOURNAL, kind_of, read_ledger
from reroll.errors import Place, ReportError, shown_path
from reroll.source.job import Job, file_digest
from reroll.source.record import NAME
from reroll.system.checksums import checksum_state


def refuse_among_handouts(folder: Path) -> None:
    """Refuse to write keys or marks inside a folder of handouts."""
    folder = folder.resolve()
    for around in (folder, *folder.parents):
        if kind_of(around) == "handouts":
            message = "this folder is for handing out, so no answers or marks go in it"
            raise ReportError(message, Place(shown_path(around)), "choose another folder with -o")


def refuse_among_answers(folder: Path, job: Job, sheets: Iterable[Path]) -> None:
    """Refuse to write handouts beside answers. `sheets` are the roster and the marks."""
    sources = [job.root / name for name in job.files if name not in job.data]
    found = _private_path_in(folder.resolve(), [*sources, *sheets])
    if found:
        message = f"handouts cannot go here, as students must not see {shown_path(found)}"
        raise ReportError(message, Place(shown_path(folder)), "choose another folder with -o")


def refuse_answers_as_data(job: Job) -> None:
    """Refuse to hand out data if a pattern under `data:` has matched keys or marks."""
    paths = [(job.root / name).resolve() for name in job.data]
    private = set()
    for folder in {path.parent for path in paths}:
        private |= {folder / line.file for line in read_ledger(folder) if line.kind != "handouts"}
        if (folder / JOURNAL).exists():
            private |= {folder / "index.csv", folder / JOURNAL}
    for path in paths:
        if path in private:
            message = "every student would get this file, which holds answers or marks"
            hint = "keep it out of the config's `data:`"
            raise ReportError(message, Place(shown_path(path)), hint)


def _private_path_in(folder: Path, inputs: Iterable[Path]) -> Path | None:
    for path in inputs:
        if path.resolve().is_relative_to(folder):
            return path
    if kind_of(folder) in ("keys", "marks"):
        return next(path for path in sorted(folder.glob("[!.]*")) if path.is_file())
    handouts = {line.hash for line in read_ledger(folder) if line.kind == "handouts"}
    for path in sorted(folder.rglob("*")):
        if path.is_dir():
            if kind_of(path) in ("keys", "marks") or (path / JOURNAL).exists():
                return path
        elif path.suffix.lower() == ".pdf":
            if file_digest(path) not in handouts and _is_worked_pdf(path):
                return path
        elif path.suffix.lower() in (".docx", ".html") and _may_be_worked(path):
            return path
    return None


def _is_worked_pdf(path: Path) -> bool:
    """Whether its record says that it is a report, and not a handout."""
    try:
        with closing(open_pdf(Upload(path, path.name).read())) as document:
            for index in range(document.count_attachments()):
                file = document.get_attachment(index)
                if file.get_name() == NAME:
                    return bool(json.loads(bytes(file.get_data()))["edition"] != "handout")
    except (ReportError, RuntimeError, ValueError, TypeError, KeyError):
        pass  # It is no PDF of ours.
    return False


def _may_be_worked(path: Path) -> bool:
    """A Word file or a web page has no record. Of ours, only one named as a handout may stay."""
    if "-handout" in path.stem or not os.access(path, os.R_OK) or not path.is_file():
        return False
    return checksum_state(path.read_bytes()) != "missing"
