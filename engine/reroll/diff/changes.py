"""Everything that differs between two reports."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from reroll import limits
from reroll.diff.figures import FigureChange, changed_figures
from reroll.diff.reading import Reading, read_report
from reroll.diff.results import ResultChange, changed_results
from reroll.diff.sentences import TextChange, changed_sentences
from reroll.diff.tags import read_tags
from reroll.errors import Place, ReportError, shorten
from reroll.source.record import Record
from reroll.source.submission import Submission, read_submission
from reroll.verify import was_changed

Input = Literal["seed", "param", "setting", "file", "version"]


@dataclass(frozen=True)
class InputChange:
    kind: Input
    name: str
    old: Any  # None if that report has none
    new: Any


@dataclass(frozen=True)
class Changes:
    old: Path
    new: Path
    title: str
    inputs: list[InputChange]
    results: list[ResultChange]
    text: list[TextChange]
    figures: list[FigureChange]
    notes: list[str]
    was_edited: bool  # by another program, which may have drawn on the pages

    @property
    def status(self) -> Literal["same", "different", "inconclusive"]:
        """Other sources, settings and versions may still give a report that says the same."""
        has_other_inputs = any(each.kind in ("seed", "param") for each in self.inputs)
        if has_other_inputs or self.results or self.text or self.figures:
            return "different"
        return "inconclusive" if self.was_edited else "same"

    @property
    def conclusions_moved(self) -> int:
        verdicts = sum(each.change == "verdict" for each in self.results)
        return verdicts + sum(each.is_conclusion for each in self.text)


def compare(old_path: Path, new_path: Path) -> Changes:
    old, new = read_submission(old_path), read_submission(new_path)
    before, after = _read(old), _read(new)
    results, unrecorded = changed_results(old.record, new.record)
    edited = [each.path for each in (old, new) if was_changed(each) and old.data != new.data]
    notes = [
        f"{path.name} was changed after its build. What was drawn or written on it is not compared."
        for path in edited
    ]
    if unrecorded:
        notes.append(
            f"Results that only one of the PDFs records are not compared ({unrecorded:,})."
        )
    return Changes(
        old_path,
        new_path,
        str(new.record.cover.get("title", "")),
        list(_changed_inputs(old.record, new.record)),
        results,
        changed_sentences(before.body, after.body)
        + changed_sentences(before.captions, after.captions)
        + changed_sentences(before.footnotes, after.footnotes),
        changed_figures(old.data, before.pictures, new.data, after.pictures),
        notes,
        bool(edited),
    )


def _read(submission: Submission) -> Reading:
    place = Place(str(submission.path))
    try:
        reading = read_report(read_tags(submission.data, place), submission.record)
    except ReportError:
        raise
    except Exception as error:  # pypdf raises all kinds on a damaged file
        message = f"the pages of this PDF cannot be read: {shorten(str(error))}"
        raise ReportError(message, place, "use the file as reroll wrote it") from error
    limits.check(len(reading.pictures), limits.COMPARED_FIGURES, "figures to compare", place)
    return reading


def _changed_inputs(old: Record, new: Record) -> Iterator[InputChange]:
    old_seed, new_seed = (None if each.seed_withheld else each.seed for each in (old, new))
    if old_seed != new_seed:
        yield InputChange("seed", "", old_seed, new_seed)
    for change in _differing("param", old.params, new.params):
        # Without its sources, a PDF records only the params that it shows.
        name = change.name.partition(".")[0]
        if all(name in each.params or _has_all_params(each) for each in (old, new)):
            yield change
    yield from _differing("setting", _settings(old), _settings(new))
    yield from _differing("file", old.hashes, new.hashes)
    before, after = old.versions | old.libraries, new.versions | new.libraries
    # One release records more libraries than another.
    yield from (each for each in _differing("version", before, after) if each.old and each.new)


def _has_all_params(record: Record) -> bool:
    return record.attached or not record.has_checksum  # as 1.0 and 1.1 recorded them all


def _settings(record: Record) -> dict[str, Any]:
    return record.overrides.config | {
        "edition": record.edition,
        "draft": record.draft,
        "evaluate": record.evaluate,
        "profiles": list(record.profiles),
        "stored outputs": record.stored_outputs,
    }


def _differing(
    kind: Input, old: Mapping[str, Any], new: Mapping[str, Any], prefix: str = ""
) -> Iterator[InputChange]:
    for name in {**old, **new}:
        one, other = old.get(name), new.get(name)
        if isinstance(one, dict) and isinstance(other, dict):
            yield from _differing(kind, one, other, f"{prefix}{name}.")
        elif one != other:
            yield InputChange(kind, prefix + name, one, other)
