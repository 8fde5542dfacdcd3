"""Draft each student's marks from their recorded results and the key."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from reroll.classes.grading.expectations import Expectation, judge, shown_name
from reroll.classes.grading.intake import Intake, who
from reroll.classes.grading.keys import Key
from reroll.classes.grading.marks import Marks
from reroll.classes.grading.uploads import Contents
from reroll.classes.rosters.cells import as_text
from reroll.classes.rosters.roster import Student
from reroll.errors import shorten
from reroll.source.config.model import Problem


class Sensitivity(NamedTuple):
    """The smallest error that one check detects."""

    problem: str
    result: str
    detects: str


def draft_marks(student: Student, key: Key, problems: Sequence[Problem], intake: Intake) -> Marks:
    """A problem that a person must judge is left blank, and a notice in `intake` says why."""
    marks = Marks()
    report = _only_report(intake.pdfs[student.id].values())
    if report is None:
        return marks
    wrong_params = _wrong_params(key.params, report.params)
    if wrong_params:
        intake.note("wrong params", f"{who(student)} used {wrong_params}", student.id)
        marks.comments["overall"] = _without_math(f"Your report used {wrong_params}.")
    if not report.results:  # such as a handout, with the answers written on it
        if any(problem.check for problem in problems):
            intake.note("no results", f"{who(student)} must be marked by hand", student.id)
        return marks
    for problem in problems:
        reasons = []
        is_decided = True
        for name, check in problem.check.items():
            expected, tolerance = key.expected[name], float(check.tolerance)
            finding = judge(name, expected, report.results, tolerance, report.results_left_out)
            if finding.verdict == "wrong":
                reasons.append(finding.reason)
            elif finding.verdict == "undecided":
                is_decided = False
                # A check that can never be decided is reported once, not for each student.
                if all(part.is_checkable for part in key.expected[name]):
                    intake.note("undecided", f"{who(student)}: {finding.reason}", student.id)
        if reasons:
            marks.comments[problem.id] = _without_math(" ".join(reasons))
        right = len(problem.check) - len(reasons)
        if wrong_params and right:  # it may have passed by luck, or with too few trials
            is_decided = False
        if problem.check and problem.points is not None and is_decided:
            marks.points[problem.id] = _share(problem.points, right, len(problem.check))
    return marks


def _only_report(pdfs: Iterable[Contents]) -> Contents | None:
    """Of two reports that differ, it is for the instructor to say which counts."""
    with_record = [pdf for pdf in pdfs if pdf.has_record]
    reports = [pdf for pdf in with_record if pdf.results] or with_record
    if len({(report.work, repr(report.params)) for report in reports}) != 1:
        return None
    return reports[0]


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


def marks_sheet(
    students: Sequence[Student],
    problems: Sequence[Problem],
    marks: Mapping[str, Marks],
    intake: Intake,
) -> bytes:
    """marks.csv. `Status` is for the instructor: `--marks` does not read it."""
    statuses = defaultdict(list)
    for notice in intake.notices:
        for student_id in notice.students:
            statuses[student_id].append(f"{notice.kind}: {notice.text}")
    header = ["ID", "Name"]
    for problem in problems:
        header += [problem.id, f"{problem.id} comment"]
    rows = [[*header, "Feedback", "Status"]]
    for student in students:
        own = marks.get(student.id, Marks())
        row = [student.id, student.name]
        for problem in problems:
            points = own.points.get(problem.id)
            row.append("" if points is None else f"{points.normalize():f}")
            row.append(own.comments.get(problem.id, ""))
        status = shorten(" | ".join(statuses[student.id]), 2000)
        rows.append([*row, own.comments.get("overall", ""), status])
    text = io.StringIO()
    csv.writer(text).writerows([as_text(cell) for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig", "replace")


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
