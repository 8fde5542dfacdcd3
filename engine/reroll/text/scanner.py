"""The one scanner that knows where code, comments, math and links' targets are in Markdown."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from reroll import limits
from reroll.errors import Fault, Place, ReportError
from reroll.text.indentation import indented_code
from reroll.text.passage import NUMBER, Passage

_CHUNK = re.compile(r"[ \t>]*`{3,} *\{(?:r|python)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Span:
    kind: str
    start: int
    end: int
    fault: Fault | None = None  # Set only if the span is an opener that nothing closes.


@dataclass(frozen=True)
class Rule:
    """`close` gives the end of the span that `opener` starts, or None if it starts none."""

    kind: str
    opener: str
    close: Callable[[Passage, int], int | None]


def scan(passage: Passage, rules: Sequence[Rule], forgives: bool = False) -> Iterator[Span]:
    """The spans of a passage from left to right. Nothing is looked for inside a span.

    An opener that must be closed and is not is an error, or else a span of the kind `unclosed`.
    """
    openers = "|".join(f"(?P<rule{index}>{rule.opener})" for index, rule in enumerate(rules))
    pattern = re.compile(rf"{openers}|\\[\\`$<]", re.MULTILINE)
    position = unclosed = 0
    while match := pattern.search(passage.text, position):
        position = match.end()
        if match.lastgroup:
            rule = rules[int(match.lastgroup.removeprefix("rule"))]
            try:
                end = rule.close(passage, match.start())
            except ReportError as error:
                unclosed += 1  # Each one searches to the end of the text, so they are limited.
                if not forgives or unclosed > limits.UNCLOSED or _CHUNK.match(match[0]):
                    raise
                yield Span("unclosed", match.start(), position, error.faults[0])
                continue
            if end is not None:
                yield Span(rule.kind, match.start(), end)
                position = end


def matching(pattern: str, unclosed: str = "") -> Callable[[Passage, int], int | None]:
    """Close a span where a pattern ends. With `unclosed`, failing to match is that error."""
    compiled = re.compile(pattern, re.DOTALL)

    def close(passage: Passage, start: int) -> int | None:
        if match := compiled.match(passage.text, start):
            return match.end()
        if unclosed:
            raise ReportError(unclosed, passage.place_at(start))
        return None

    return close


_FENCE_OPENER = r"^[ \t>]*+(?:(?:[-+*]|\(?\w{1,4}[.)]) +)?(?:`{3,}+[^`\n]*+$|~{3,}+.*$)"


def _close_fence(passage: Passage, start: int) -> int:
    text = passage.text
    fence = re.compile("`{3,}|~{3,}").search(text, start)
    assert fence
    closer = re.compile(rf"\n[ \t>]*+{fence[0]}{fence[0][0]}*+[ \t]*$", re.MULTILINE)
    if not (match := closer.search(text, fence.end())):
        hint = f"end it with a line of {fence[0]}"
        raise ReportError("this code block is never closed", passage.place_at(start), hint)
    return match.end()


def _close_fence_before_chunk(passage: Passage, start: int) -> int:
    """A stray ``` must not take the next chunk for its text: knitr would run that chunk."""
    end = _close_fence(passage, start)
    opener, *lines = passage.text[start:end].split("\n")
    if opener.strip() == "```" and any(_CHUNK.match(line) for line in lines):
        raise ReportError("this code block is never closed", passage.place_at(start))
    return end


SAME_PARAGRAPH = r"\n(?![ \t]*\n)"
_BACKTICKS = rf"(`++)(?>(?:[^`\n]++|(?!\1(?!`))`++|{SAME_PARAGRAPH})*)\1(?!`)"

FENCE = Rule("fence", _FENCE_OPENER, _close_fence)
INDENTED = Rule(
    "indented", r"^(?: {4}|\t)", lambda passage, start: indented_code(passage.text).get(start)
)
CODE_SPAN = Rule("code", "`+", matching(_BACKTICKS))
COMMENT = Rule("comment", "<!--", matching("<!--.*?-->", "this comment is never closed with -->"))
CODE = (FENCE, CODE_SPAN, COMMENT)
KNITR_CODE = (Rule("fence", _FENCE_OPENER, _close_fence_before_chunk), CODE_SPAN, COMMENT)

MATH_ENVIRONMENTS = "equation|align|alignat|flalign|gather|multline|eqnarray|displaymath"

# Pandoc's rule: no space inside either dollar, and no digit after the second. A placed number
# counts as a digit, and `($)` is a unit in a table's header.
_INLINE_DOLLARS = (
    r"\$(?![\s)])"
    rf"(?>(?:\\(?:text\w*|mbox)\{{[^{{}}\n]*\}}|\\.|[^$`\\\n]++|{SAME_PARAGRAPH}(?![ \t]*\|))+)"
    rf"(?<!\s)\$(?![\d{NUMBER}])"
)


def _between(opener: str, closer: str) -> str:
    """TeX inside one paragraph. It ends at a second opener, so a scan stays linear."""
    return rf"{opener}(?>(?:(?!{opener}|{closer})(?:\\.|[^\\\n]|{SAME_PARAGRAPH}))*){closer}"


def math_environments(names: str) -> Rule:
    """The rule for environments that are math without any dollars. `names` is a regex."""
    close = matching(r"\\begin(\{[^}]*\}).*?\\end\1", r"this \begin has no matching \end")
    return Rule("display_math", rf"\\begin\{{(?:{names})\*?\}}", close)


DOLLARS = Rule("inline_math", r"\$", matching(_INLINE_DOLLARS))
BRACKETS = (
    Rule("display_math", r"\\\[", matching(_between(r"\\\[", r"\\\]"))),
    Rule("inline_math", r"\\\(", matching(_between(r"\\\(", r"\\\)"))),
)
DOUBLE_DOLLARS = Rule(
    "display_math",
    r"\$\$",
    matching(rf"\$\$\s*+(?>(?:\\.|[^$\\\n]++|\$(?!\$)|{SAME_PARAGRAPH})+)\s*+\$\$"),
)
MATH = (
    DOUBLE_DOLLARS,
    *BRACKETS,
    DOLLARS,
    math_environments(MATH_ENVIRONMENTS),
)
# In a TeX file, such as a .bib, a digit may follow the closing dollar.
TEX_FORMULA = r"\$[^$\s][^$]*(?<!\s)\$"

# From `](` to the end of the address. It may hold spaces, and parentheses that are balanced.
_PARENTHESES = r"\((?>(?:[^()\n]|\([^()\n]*+\))*)\)"
_END_OF_ADDRESS = r"""(?=\)|(?<!\s)\s++["'])"""  # A title in quotes may follow it.
LINK_TARGET = rf"\]\([ \t]*+((?><[^<>\n]++>|(?:[^()\n]|{_PARENTHESES})+?{_END_OF_ADDRESS}))"


def split_math(text: str) -> list[str]:
    """Split text around each `$formula$`. As with `re.split`, the formulas are at odd indexes."""
    parts, position = [], 0
    for span in scan(Passage.at(Place(""), text), (DOLLARS,)):
        parts += [text[position : span.start], text[span.start : span.end]]
        position = span.end
    return [*parts, text[position:]]


def link_targets(text: str) -> list[str]:
    """The address in each `[text](address)` and `![caption](address)`."""
    return [target[1].strip("<> ") for target in re.finditer(LINK_TARGET, text)]


def group_end(text: str, start: int) -> int | None:
    """Where the TeX group that opens at `start` ends."""
    depth = 0
    for match in re.compile(r"\\.|[{}]", re.DOTALL).finditer(text, start):
        depth += {"{": 1, "}": -1}.get(match[0], 0)
        if depth == 0:
            return match.end()
    return None
