"""Between TeX and plain text."""

import re

_NAMED = {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}


def tex_text(text: str) -> str:
    """Text as it has to be spelled inside `\\text{}`."""
    return re.sub(r"[\\^~{}$%&#_]", lambda sign: _NAMED.get(sign[0], f"\\{sign[0]}"), text)


def words(tex: str) -> str:
    """TeX as plain text, by pylatexenc's tables of symbols and accents."""
    if not re.search(r"[\\${}]", tex):
        return tex
    from pylatexenc.latex2text import LatexNodes2Text

    try:
        return str(LatexNodes2Text().latex_to_text(tex))
    except (AttributeError, IndexError, KeyError, TypeError, ValueError):  # a missing argument
        return ""
