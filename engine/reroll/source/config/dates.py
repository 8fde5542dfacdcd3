"""The date on the cover. Today's date is an input like any other."""

import os
import re
from datetime import UTC, date, datetime
from pathlib import Path

from reroll.errors import ReportError
from reroll.text.words import Words

_STANDARD_CODES = "cCdDFgGhHIjmMnprRStTuUVwWxXyYzZ%"  # on any other, Windows raises an error
_ENGLISH = Words()
_TIME_OF_DAY = re.compile("[Hh]:mm")

R_TODAY = re.compile(
    r"""Sys\.Date\(\)|format\(\s*Sys\.(?:Date|time)\(\)\s*,\s*(?:format\s*=\s*)?(["'])(.*?)\1\s*\)"""
)
_TODAY = re.compile(rf"^(?:today|now|last-modified)$|\\today|`r\s+(?:{R_TODAY.pattern})\s*`", re.I)


def current_day() -> date:
    if not (epoch := os.environ.get("SOURCE_DATE_EPOCH")):
        return date.today()
    try:
        return datetime.fromtimestamp(int(epoch), UTC).date()
    except (ValueError, OverflowError, OSError):
        hint = "set it to a number of seconds since 1970, or unset it"
        raise ReportError(f"SOURCE_DATE_EPOCH is `{epoch}`", hint=hint) from None


def asks_for_today(text: str) -> bool:
    return bool(_TODAY.search(text))


def calendar_day(text: str) -> date | None:
    if not (match := re.fullmatch(r"(\d{4})([-/.])(\d\d?)\2(\d\d?)", text)):
        return None
    try:
        return date(int(match[1]), int(match[3]), int(match[4]))
    except ValueError:
        return None


def _names(day: date, words: Words) -> tuple[str, str, str, str]:
    """The month and the weekday, long and short. strftime's would follow the machine's locale."""
    return (
        words.listed("months")[day.month - 1],
        words.listed("short_months")[day.month - 1],
        words.listed("weekdays")[day.weekday()],
        words.listed("short_weekdays")[day.weekday()],
    )


def spell(day: date, pattern: str = "", words: Words = _ENGLISH) -> str:
    """`pattern` is strftime's."""
    if not pattern:
        return _styled(day, "long", words)
    month, short_month, weekday, short_weekday = _names(day, words)
    names = {"B": month, "b": short_month, "A": weekday, "a": short_weekday, "e": str(day.day)}
    names |= {"k": "0", "l": "12", "P": "am"}  # of midnight; Windows lacks these codes

    def spelt(match: re.Match[str]) -> str:
        flag, code = match.groups()
        if code not in names and code not in _STANDARD_CODES:
            return match[0]
        text = names.get(code) or day.strftime(f"%{code}")
        if flag and text.isdecimal():  # no zeros in front: %-d on Unix, %#d on Windows
            return str(int(text))
        return text

    return re.sub("%([-#]?)(.)", spelt, pattern)


def printed_date(text: str, today: date | None, style: str = "", words: Words = _ENGLISH) -> str:
    """`style` is Quarto's `date-format`."""
    if day := calendar_day(text):
        return _styled(day, style, words)
    if style and (typed := re.fullmatch(r"(\d\d?)[/-](\d\d?)[/-](\d{4})", text)):
        day = calendar_day(f"{typed[3]}-{typed[1]}-{typed[2]}")  # Quarto reads the month first
        return _styled(day, style, words) if day else text
    if today:
        return _TODAY.sub(
            lambda m: spell(today, m[2], words) if m[2] else _styled(today, style, words), text
        )
    return text


def _ordinal_ending(number: int, language: str) -> str:
    if language == "en":
        return "th" if 11 <= number <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    if language == "fr":
        return "er" if number == 1 else ""
    return "." if language == "de" else "º"


def _styled(day: date, style: str, words: Words) -> str:
    month, short_month, weekday, short_weekday = _names(day, words)
    ending = _ordinal_ending(day.day, words.language)
    parts = {
        "YYYY": str(day.year), "YY": f"{day.year % 100:02}",
        "MMMM": month, "MMM": short_month, "MM": f"{day.month:02}", "M": str(day.month),
        "DD": f"{day.day:02}", "Do": f"{day.day}{ending}", "D": str(day.day),
        "dddd": weekday, "ddd": short_weekday, "dd": weekday[:2],
    }  # fmt: skip
    named = f"date_{style or 'long'}"
    pattern = words[named] if named in words else {"iso": "YYYY-MM-DD"}.get(style, style)
    if _TIME_OF_DAY.search(re.sub(r"\[[^\]]*\]", "", pattern)):  # a report has a day and no hour
        pattern = words["date_long"]
    tokens = rf"\[([^\]]*)\]|{'|'.join(parts)}"
    return re.sub(tokens, lambda token: parts.get(token[0]) or token[1], pattern)


def modified_day(path: Path) -> date:
    """For `last-modified`. SOURCE_DATE_EPOCH stands for this day too."""
    if os.environ.get("SOURCE_DATE_EPOCH") or not path.is_file():
        return current_day()
    return date.fromtimestamp(path.stat().st_mtime)
