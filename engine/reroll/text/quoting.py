"""Write a command so that sh, cmd and PowerShell all read the same words from it.

The command is printed in the report, so it cannot depend on the system that builds it.
"""

import re
import shlex
from collections.abc import Iterable

# PowerShell takes a comma for a list, and a leading @ for a variable.
_PLAIN = re.compile(r"(?!@)[\w@%+=:./-]+", re.ASCII)
_SPECIAL_IN_DOUBLE_QUOTES = re.compile(
    r"""["“”„]          # PowerShell ends a string at a curly quote too
      | [$`]
      | \\(?=\\|\n|\Z)  # sh leaves any other backslash alone
      | !(?![ =])       # the history of bash and zsh
    """,
    re.VERBOSE,
)


def command_line(words: Iterable[str]) -> str:
    return " ".join(_quoted(word) for word in words)


def _quoted(word: str) -> str:
    if _PLAIN.fullmatch(word):
        return word
    if _SPECIAL_IN_DOUBLE_QUOTES.search(word):
        return shlex.quote(word)  # no spelling suits all three, and this one is exact in sh
    return f'"{word}"'
