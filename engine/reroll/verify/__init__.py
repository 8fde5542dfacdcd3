"""Check whether a PDF came from its sources."""

from reroll.verify.attached import rebuild_attached, results_under
from reroll.verify.checking import extract, rebuild_against, twins
from reroll.verify.remarks import grader_notes, was_changed
from reroll.verify.verdict import Verdict, check_hashes

__all__ = [
    "Verdict",
    "check_hashes",
    "extract",
    "grader_notes",
    "rebuild_against",
    "rebuild_attached",
    "results_under",
    "twins",
    "was_changed",
]
