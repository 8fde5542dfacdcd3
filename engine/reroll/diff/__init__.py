"""Say what changed between two reports. It reads their PDFs as data, and runs nothing."""

from reroll.diff.changes import Changes, compare
from reroll.diff.summary import as_json, as_text

__all__ = ["Changes", "as_json", "as_pdf", "as_text", "compare"]


def as_pdf(changes: Changes) -> tuple[bytes, list[str]]:
    """A report for a reviewer, and the characters that no font has."""
    from reroll.diff.report import write_report  # It loads the typesetter, which takes a second.

    return write_report(changes)
