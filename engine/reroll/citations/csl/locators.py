"""Tell the locator in `[@key, pp. 3-5, and elsewhere]` from the words after it."""

import re
from functools import cache

from reroll.citations.csl.processor import read_locale

_LABELS = (
    "book", "chapter", "column", "figure", "folio", "issue", "line", "note", "opus", "page",
    "paragraph", "part", "section", "sub verbo", "verse", "volume",
)  # fmt: skip
_NUMBER = r"(?:[^\s,;]*\d(?:[^\s,;]*[^\s,;.])?|[ivxlcdm]+(?:[-–]+[ivxlcdm]+)?\b|[IVXLCDM]+\b)"
_NUMBERS = rf"{_NUMBER}(?:,\s*{_NUMBER})*"


def split_locator(after: str, locale: str) -> dict[str, str]:
    """CSL's `label`, `locator` and `suffix`. As in Pandoc, a bare number is a page."""
    terms = _terms(locale)
    term = "|".join(map(re.escape, sorted(terms, key=len, reverse=True)))
    label = rf"(?P<term>(?i:{term}))(?:\s+|(?<=[.§¶]))"
    found = re.match(rf",?\s*\{{(?:{label})?(?P<locator>[^{{}}]*)\}}", after) or re.match(
        rf",?\s*(?:{label}|(?=\d))(?P<locator>{_NUMBERS})", after
    )
    if not found:
        return {"suffix": after}
    return {
        "label": terms[found["term"].lower()] if found["term"] else "page",
        "locator": found["locator"].replace("--", "-"),
        "suffix": after[found.end() :],
    }


@cache
def _terms(locale: str) -> dict[str, str]:
    """Each way to write a label, in English and in the report's language."""
    terms = {"ch.": "chapter"}
    for name in ("en-US", locale):
        for term in read_locale(name).iterfind(".//{*}term"):
            if (label := term.get("name", "")) in _LABELS:
                terms |= {text.strip().lower(): label for text in term.itertext() if text.strip()}
    return terms
