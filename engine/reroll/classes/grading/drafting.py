"""Draft each student's marks from their recorded results and the key."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, NamedTuple

from reroll.classes.grading.expectations import Expectation, Finding, judge, shown_name
from reroll.classes.grading.intake import Intake, who
from reroll.classes.grading.keys import Key, checked_names
from reroll.classes.grading.marks import Marks
from reroll.classes.grading.uploads import Contents, Upload
from reroll.classes.rosters.roster import Student
from reroll.classes.variants import student_seed
from reroll.errors import ReportError, shorten
from reroll.source.config.model import Problem
from reroll.source.job import Job

NEARLY_NONE = 0.1  # as a share of the reports


@dataclass(frozen=True)
class _Entry:
    """A student's report, and what it is held to."""

    student: Student
    upload: Upload
    report: Contents
    key: Key
    seed: int
    is_key_sure: bool = True

    @property
    def has_its_seed(self) -> bool:
        return self.report.seed == self.seed

    @property
    def wrong_params(self) -> str:
        return _wrong_params(self.key.params, self.report.params)


class Sensitivity(NamedTuple):
    """The smallest error that one check detects."""

    problem: str
    result: str
    detects: str


def draft_class(
    job: Job, students: Sequence[Student], keys: Mapping[str, Key | ReportError], intake: Intake
) -> dict[str, Marks]:
    """`keys` has the key of each student who has a PDF, by ID.

    What a person must judge is left blank, and a notice in `intake` says why. A problem with
    `check_points` gets only the marks of its checks.
    """
    entries = []
    for student in students:
        if student.id not in intake.pdfs:
            continue
        key = keys[student.id]
        upload = _only_report(intake.pdfs[student.id])
        if not isinstance(key, Key):
            intake.note("no key", f"it failed for the params of {who(student)}", student.id)
        elif upload and (report := intake.pdfs[student.id][upload]).results:
            entries.append(_Entry(student, upload, report, key, student_seed(job.seed, student.id)))
        elif upload and checked_names(job):  # such as a handout, with the answers written on it
            intake.note("no results", f"{who(student)} must be marked by hand", student.id)
    entries = _with_their_groups_keys(entries)
    drawn = job.config.variants.keys() - job.request.params.keys()
    _refuse_other_numbers(entries, has_variants=bool(drawn))
    # Unless some PDF bears out the variants, a right answer might be held to the wrong key.
    is_key_sure = not drawn or any(
        entry.has_its_seed or (drawn <= entry.report.params.keys() and not entry.wrong_params)
        for entry in entries
    )
    return {
        entry.student.id: _draft(entry, job.config.problems, is_key_sure, intake)
        for entry in entries
    }


def _with_their_groups_keys(entries: Sequence[_Entry]) -> list[_Entry]:
    """A group works with the seed and params of one of its members."""
    groups = defaultdict(list)
    for entry in entries:
        groups[entry.upload].append(entry)
    found = []
    for entry in entries:
        members = groups[entry.upload]
        best = max(members, key=lambda each: (not each.wrong_params, each.has_its_seed))
        # If the record does not say whose numbers they took, nobody's key can be relied on.
        is_open = not best.has_its_seed and any(
            not each.wrong_params and each.key.params != best.key.params for each in members
        )
        found.append(replace(entry, key=best.key, seed=best.seed, is_key_sure=not is_open))
    return found


def _refuse_other_numbers(entries: Sequence[_Entry], has_variants: bool) -> None:
    """Stop if the class was given other numbers than this call gives them.

    The seed matters only through the variants: a student may use any seed for their own trials.
    """
    misfits = [entry for entry in entries if entry.wrong_params]
    if not misfits:
        return
    total = len(entries)
    seeded = sum(entry.has_its_seed for entry in entries)
    fitting = total - len(misfits)
    # Under another class seed, up to half of the students get the same variant by chance.
    if has_variants and seeded <= NEARLY_NONE * total and len(misfits) > total / 5:
        count = f"{seeded:,} of {total:,} reports have the seed that this class seed gives"
        option = "--seed"
    elif total > 1 and fitting <= NEARLY_NONE * total:
        count = f"{fitting:,} of {total:,} reports have the expected params"
        option = "-P"
    else:
        return
    example = f"{who(misfits[0].student)} used {misfits[0].wrong_params}"
    hint = (
        f"repeat the {option} that you gave `batch`, and check that these PDFs are for this"
        " assignment; if students did change their params, leave their PDFs out"
    )
    raise ReportError(f"nothing was marked, as {count}: {example}", hint=hint)


def _draft(entry: _Entry, problems: Sequence[Problem], is_key_sure: bool, intake: Intake) -> Marks:
    marks = Marks()
    student, report = entry.student, entry.report
    if not report.is_trusted:
        return marks
    if entry.wrong_params:  # It answers another question, so it cannot be compared with this key.
        intake.note("wrong params", f"{who(student)} used {entry.wrong_params}", student.id)
        marks.comments["overall"] = _without_math(f"Your report used {entry.wrong_params}.")
        return marks
    for problem in problems:
        reasons = []
        is_decided = True
        for name, check in problem.check.items():
            expected, tolerance = entry.key.expected[name], float(check.tolerance)
            finding = judge(name, expected, report.results, tolerance, report.results_left_out)
            if finding.verdict == "right" and name in report.doubts:
                finding = Finding("undecided", report.doubts[name])
            if finding.verdict == "wrong" and not (is_key_sure and entry.is_key_sure):
                reason = f"{name} differs from the key, but the record does not show its variant"
                finding = Finding("undecided", reason)
            if finding.verdict == "wrong":
                reasons.append(finding.reason)
            elif finding.verdict == "undecided":
                is_decided = False
                # A check that can never be decided is reported once, not for each student.
                if all(part.is_checkable for part in expected):
                    intake.note("undecided", f"{who(student)}: {finding.reason}", student.id)
        if reasons:
            marks.comments[problem.id] = _without_math(" ".join(reasons))
        points = problem.points if problem.check_points is None else problem.check_points
        if problem.check and points is not None and is_decided:
            right = len(problem.check) - len(reasons)
            marks.points[problem.id] = _share(points, right, len(problem.check))
    return marks


def _only_report(pdfs: Mapping[Upload, Contents]) -> Upload | None:
    """Of two reports that differ, it is for the instructor to say which counts."""
    with_record = [upload for upload in pdfs if pdfs[upload].has_record]
    reports = [upload for upload in with_record if pdfs[upload].results] or with_record
    if len({(pdfs[upload].work, repr(pdfs[upload].params)) for upload in reports}) != 1:
        return None
    return max(reports, key=lambda upload: pdfs[upload].is_trusted)


def _wrong_params(given: Mapping[str, Any], used: Mapping[str, Any]) -> str:
    """A student may add params, or write a given one into their code."""
    differences = []
    for name, value in given.items():
        if name in used and used[name] != value:
            differences.append(f"{name} = {shorten(repr(used[name]))}, not {shorten(repr(value))}")
    return "; ".join(differences)


def _share(points: Decimal, right: int, checks: int) -> Decimal:
    if right == checks:
        return points
    return min(round(points * right / checks, 2), points)


def _without_math(comment: str) -> str:
    """What a student's record says must not be read as math on the page of marks."""
    return comment.replace("\\", "∖").replace("$", "\\$")


def sensitivities(problems: Sequence[Problem], keys: Sequence[Key]) -> list[Sensitivity]:
    """For each check, the error that it would catch under the least favourable params."""
    found = []
    for problem in problems:
        for name, check in problem.check.items():
            parts = [part for key in keys for part in key.expected[name]]
            found.append(
                Sensitivity(problem.id, name, _detectable_error(parts, float(check.tolerance)))
            )
    return found


def _detectable_error(parts: Sequence[Expectation], tolerance: float) -> str:
    for part in parts:
        if not part.is_checkable:
            return f"{shown_name(part.steps)} cannot be checked: {part.doubt}"
    errors = [part.band.visible_error for part in parts if part.band]
    if errors:
        return f"an error of {max(errors) + tolerance:.2g} or more"
    for part in parts:
        if part.doubt:
            return f"a match only: {part.doubt}"
    return f"an error over {tolerance:g}" if tolerance else "any error"
