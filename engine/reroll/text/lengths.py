"""Lengths as people type them."""

import re

CSS_LENGTH = re.compile(r"(\d+\.?\d*|\.\d+)(%|in|cm|mm|pt|px|em|ex)")


def css_length(text: str) -> str | None:
    """`50%`, `3in`, a bare number of pixels, or LaTeX's `0.5\\textwidth`."""
    text = text.replace(" ", "")
    if share := re.fullmatch(r"(\d*\.?\d*)\\(?:text|line|column)width", text):
        return f"{100 * _factor(share[1]):g}%"
    if lines := re.fullmatch(r"(\d*\.?\d*)\\baselineskip", text):
        return f"{1.3 * _factor(lines[1]):g}em"
    if re.fullmatch(r"[\d.]+", text):
        text += "px"
    return text if CSS_LENGTH.fullmatch(text) else None


def _factor(typed: str) -> float:
    return float(typed.rstrip(".") or 1)
