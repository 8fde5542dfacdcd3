"""Check whether a PDF came from its sources."""

from reroll.verify.checking import extract, rebuild_against, rebuild_attached, twins
from reroll.verify.remarks import grader_notes, was_changed
from reroll.verify.verdict import Verdict, check_hashes

__all__ = [
    "Verdict",
    "check_hashes",
    "extract",
    "grader_notes",
    "rebuild_against",
    "rebuild_attached",
    "twins",
    "was_changed",
]
