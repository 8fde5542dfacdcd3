"""One student's starter: a zip with their handout, and a project that builds as a draft."""

import io
import posixpath
import re
import zipfile
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from reroll import pipeline
from reroll.classes.grading.expectations import is_estimate, part_at
from reroll.classes.starters import starter_files
from reroll.classes.starters.answer_files import answers_in
from reroll.classes.starters.questions import questions_in
from reroll.document.plain import plain_text
from reroll.errors import Place, ReportError, faults_under, suggest
from reroll.resolve.hiding.inputs import shown_params
from reroll.resolve.problems import without_hidden
from reroll.source.audience import check_files
from reroll.source.image_metadata import without_metadata
from reroll.source.job import Job
from reroll.source.one_file import SUFFIXES
from reroll.source.record import steps_to

_OWN_FILES = (
    "handout.pdf", "README.txt", "requirements.txt",
    starter_files.CONFIG, starter_files.TEMPLATE, starter_files.SIMULATION,
    *map(starter_files.document_name, SUFFIXES),
)  # fmt: skip


def starter_zip(
    job: Job, made: pipeline.Draft, handout_pdf: bytes, folder: str, kind: str | None
) -> bytes:
    """`job` is the student's handout. All that the zip holds is inside `folder`.

    With a `kind`, the project is one file of that kind.
    """
    with faults_under(job.root):
        handout = pipeline.resolved(job, made.rendered, made.written, for_writing=False)
        job = without_hidden(job, handout)
        job = replace(job, params={name: job.params[name] for name in shown_params(job, handout)})
        questions = questions_in(handout, job.is_sheet)
        data = data_files(job)
        notes = _notes(job, made, plain_text(*handout.body))
        texts = {
            "README.txt": starter_files.note(kind),
            "requirements.txt": starter_files.requirements(),
        }
        if kind:
            text = starter_files.document(kind, job, handout, questions, list(data), notes)
            texts[starter_files.document_name(kind)] = text
        else:
            texts[starter_files.CONFIG] = starter_files.config(job, handout, questions, list(data))
            texts[starter_files.TEMPLATE] = starter_files.template(job, questions)
            texts[starter_files.SIMULATION] = starter_files.simulation(job, notes)
        files = data | {name: text.encode(errors="replace") for name, text in texts.items()}
        check_files(job.private_seeds, files)
    return _zipped(folder, files | {"handout.pdf": handout_pdf})


def data_files(job: Job) -> dict[str, bytes]:
    """By their paths from the config. One from outside the config's folder goes in `data/`."""
    for name in job.large_files:
        hint = "hand it out by itself, and keep it out of `data:` while you make the starters"
        raise ReportError("this file is too big for a starter", Place(name), hint)
    key_sources = {*job.option_files, *job.modules, *job.document.templates}
    if job.config.template:
        key_sources.add(job.locate(job.config.template))
    taken = {name.casefold() for name in _OWN_FILES}
    files = {}
    for name in dict.fromkeys(job.data):
        if what := "part of the key" if name in key_sources else answers_in(job, name):
            hint = "keep it out of `data:`"
            raise ReportError(f"every student would get this file, {what}", Place(name), hint)
        path = posixpath.relpath(f"/{name}", f"/{job.folder}")
        if path.startswith("../"):
            path = f"data/{posixpath.basename(name)}"
        if path.casefold() in taken:
            raise ReportError(f"a starter has another `{path}`", Place(name), "rename this one")
        taken.add(path.casefold())
        files[path] = without_metadata(job.files[name])
    return files


def _notes(job: Job, made: pipeline.Draft, handout_text: str) -> dict[str, str]:
    # The number of trials may be an answer, so state it only if the handout already does.
    params = [made.params.get(name) for name in job.params]
    given = {value for value in params if type(value) is int}
    for number in re.findall(r"[0-9]{1,3}(?:,[0-9]{3})+|[0-9]{1,18}", handout_text):
        given.add(int(number.replace(",", "")))
    notes = {}
    for index, problem in enumerate(job.config.problems):
        for path in problem.check:
            steps = steps_to(path)
            name = str(steps[0])
            if name not in made.results:
                place, hint = job.place("problems", index, "check"), suggest(name, made.results)
                raise ReportError(f"the key has no result `{name}` to check", place, hint)
            notes[path] = _kind(part_at(made.results, steps), given)
    return notes


def _kind(recorded: Any, given: set[int]) -> str:
    if is_estimate(recorded):
        trials = "as many trials as the handout asks"
        if recorded["n"] in given:
            trials = f"{recorded['n']:,} trials"
        return f"an Estimate, of {trials}"
    if _holds_estimate(recorded):
        return "several values, with estimates among them, as the handout asks"
    return "an exact value"


def _holds_estimate(recorded: Any) -> bool:
    if isinstance(recorded, dict):
        return is_estimate(recorded) or any(map(_holds_estimate, recorded.values()))
    return isinstance(recorded, list) and any(map(_holds_estimate, recorded))


def _zipped(folder: str, files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(files):
            entry = zipfile.ZipInfo(f"{folder}/{name}")  # dated 1980, whenever it is made
            entry.create_system = 3  # Unix, wherever it is made
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, files[name], zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
