"""A claim gives its sentence, or stops the build.

In a template it is `{% claim CONDITION %}A sentence.{% endclaim %}`, and in Python
`claim(condition, "A sentence.")`.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from jinja2 import Undefined, nodes
from jinja2.ext import Extension
from jinja2.parser import Parser

from reroll.compute import outputs
from reroll.document import nodes as n
from reroll.errors import Fault, Place, ReportError, shorten
from reroll.stats import cautions
from reroll.stats.cautioned_numbers import Sentence, notice, notice_comparison, noticing, reasons
from reroll.stats.estimates import Estimate
from reroll.text.passage import VALUE_SLOT
from reroll.weave.fragments import Fragment
from reroll.weave.numbers.language import in_language, words
from reroll.weave.numbers.writing import Interval
from reroll.weave.placing import Placer, as_text
from reroll.weave.syntax import without_marks

DEFERRED = "_deferred"  # the compiler writes a call of this as a function of no arguments
_HOW_TO_SHOW = "run more trials, or compare `.value` if only this sample is meant"
_ORDERINGS = ("lt", "lteq", "gt", "gteq")
_ENDS_A_BLOCK = re.compile(r"\s*(?::::|\||```|~~~|\$\$|\\end|!\[)|.*(?:\$\$|\{#.*\})$")


class FalseClaim(Exception):
    def __init__(self, sentence: str, evidence: dict[str, Any]) -> None:
        self.sentence, self.evidence = sentence, evidence

    def as_error(self, place: Place | None) -> ReportError:
        detail = "\n".join(f"{name} = {_evidence(value)}" for name, value in self.evidence.items())
        message = f"this claim is false: “{' '.join(self.sentence.split())}”"
        hint = "a claim must hold under any seed and params; for what may vary use if and else"
        return ReportError(message, place, hint, detail)


def _evidence(value: Any) -> str:
    is_plain = isinstance(value, bool | float | str) or value is None
    return shorten(repr(value) if is_plain else str(value), 200)


@dataclass(frozen=True)
class Verdict:
    holds: bool
    not_shown: tuple[str, ...]  # why the sample does not settle it
    cautions: tuple[str, ...]  # of the numbers that it rests on

    def cautions_by_name(self) -> dict[str, str]:
        numbered = enumerate(self.cautions, 1)
        return {f"caution {i}" if i > 1 else "caution": caution for i, caution in numbered}


def claim(condition: object, sentence: str) -> str:
    """The sentence, if the condition holds. Otherwise an error, which stops a build."""
    return _watching(lambda: condition, {}, sentence)


def _watching(
    condition: Callable[[], Any], named: Mapping[str, Callable[[], Any]], sentence: str
) -> str:
    """`claim` in a build, which also gives it the values that the condition names."""
    if not isinstance(sentence, str):
        raise TypeError("claim() takes a condition, and then a sentence in quotes")
    transcript = outputs.current.get()
    with in_language(transcript.words if transcript else words()):
        verdict = _judge(condition)
    if not verdict.holds:
        evidence = {}
        for path, look_up in named.items():
            with suppress(Exception):  # such as a name that only a comprehension has
                if not (callable(value := look_up()) or isinstance(value, ModuleType)):
                    evidence[path] = value
        raise FalseClaim(sentence, evidence | verdict.cautions_by_name()).as_error(None)
    for reason in verdict.not_shown:
        if transcript:
            transcript.warn(f"{reason}; {_HOW_TO_SHOW}")
        else:
            cautions.warn("", reason, _HOW_TO_SHOW)
    said = Sentence(sentence)
    doubts = (*verdict.not_shown, *verdict.cautions, getattr(sentence, "caution", None))
    said.caution = "\n".join(reasons(doubts)) or None
    notice(said.caution)
    return said


def _end(value: Any, end: str) -> Any:
    return _end_of(value, end) if isinstance(value, Estimate) else getattr(value, end)


vars(claim).update(watching=_watching, end=_end)  # for the calls that compute/claim_calls.py writes


class Claims(Extension):
    tags = {"claim"}  # noqa: RUF012

    def parse(self, parser: Parser) -> nodes.Node:
        line = next(parser.stream).lineno
        condition = parser.parse_expression()
        sentence = parser.parse_statements(("name:endclaim",), drop_needle=True)
        paths = list(dict.fromkeys(_paths(condition)))
        roots = nodes.List([nodes.Name(path[0], "load") for path in paths])
        for comparison in [condition, *condition.find_all(nodes.Compare)]:
            if isinstance(comparison, nodes.Compare) and comparison.ops[0].op in _ORDERINGS:
                for side in (comparison, *comparison.ops):
                    side.expr = self._with_end(side.expr)  # type: ignore[attr-defined]
        later = self.call_method(DEFERRED, [condition], lineno=line)
        check = self.call_method("_check", [later, nodes.Const(paths), roots], lineno=line)
        return nodes.CallBlock(check, [], [], sentence).set_lineno(line)

    def _with_end(self, side: nodes.Expr) -> nodes.Expr:
        if isinstance(side, nodes.Getattr) and side.attr in ("low", "high"):
            return self.call_method("_end", [side.node, nodes.Const(side.attr)], lineno=side.lineno)
        return side

    def _end(self, value: Any, end: str) -> Any:
        if isinstance(value, Estimate):
            return _end_of(value, end)
        return self.environment.getattr(value, end)

    def _check(
        self,
        condition: Callable[[], Any],
        paths: list[tuple[Any, ...]],
        roots: list[Any],
        caller: Callable[[], str],
    ) -> str:
        verdict = _judge(condition)
        if verdict.holds:
            sentence = caller()
            return _marked(sentence, verdict) if isinstance(sentence, Fragment) else sentence
        evidence = {}
        for path, value in zip(paths, roots, strict=True):
            for step in path[1:]:
                if not isinstance(value, Undefined):
                    value = self.environment.getitem(value, step)
            if not (isinstance(value, Undefined) or callable(value)):
                steps = (f".{step}" if isinstance(step, str) else f"[{step}]" for step in path[1:])
                evidence[path[0] + "".join(steps)] = value
        raise FalseClaim(caller(), evidence | verdict.cautions_by_name())


def _marked(sentence: Fragment, verdict: Verdict) -> Fragment:
    """The sentence of a claim that holds, with a mark at its end if the reader should doubt it."""
    if not verdict.not_shown and not verdict.cautions:
        return sentence
    placer, markdown = sentence.placer, sentence.markdown
    mark = placer.mark((*verdict.not_shown, *verdict.cautions))
    for reason in verdict.not_shown:
        mark += placer.slot(n.Notice(n.UNPLACED, Fault(reason, None, _HOW_TO_SHOW)))
    lines = markdown.split("\n")
    last = max((i for i, line in enumerate(lines) if without_marks(line).strip()), default=0)
    if _ends_a_block(placer, without_marks(lines[last]).rstrip()):
        lines[last] += f"\n\n{mark}\n"
    else:
        end = len(lines[last].rstrip().rstrip("*_"))  # a slot after `**` could break the emphasis
        lines[last] = lines[last][:end] + mark + lines[last][end:]
    return Fragment("\n".join(lines), placer)


def _ends_a_block(placer: Placer, line: str) -> bool:
    if slot := VALUE_SLOT.fullmatch(line.strip()):
        return not isinstance(placer.slots[int(slot[1])], n.Value)
    return bool(_ENDS_A_BLOCK.match(line))


def _paths(node: nodes.Node) -> Iterator[tuple[Any, ...]]:
    """Each value that a condition names, as a name and the steps into it."""
    if path := _path(node):
        yield path
    else:
        for child in node.iter_child_nodes():
            yield from _paths(child)


def _path(node: nodes.Node) -> tuple[Any, ...] | None:
    if isinstance(node, nodes.Name):
        return (node.name,)
    if isinstance(node, nodes.Getattr) and (path := _path(node.node)):
        return (*path, node.attr)
    if isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Const):
        return (*path, node.arg.value) if (path := _path(node.node)) else None
    return None


def _judge(condition: Callable[[], Any]) -> Verdict:
    """Evaluate a condition, and record its comparisons of estimates."""
    with noticing(comparisons=True) as noticed:
        holds = bool(condition())
    compared = noticed.comparisons or []
    not_shown = (_why_not(estimate, other) for estimate, other, settled in compared if not settled)
    sides = (side for estimate, other, _ in compared for side in (estimate, other))
    doubts = (getattr(side, "caution", None) for side in sides)
    return Verdict(holds, reasons(not_shown), reasons((*noticed.cautions, *doubts)))


def _end_of(estimate: Estimate, end: str) -> Any:
    """`.low` or `.high`. Without that end, use the value and mark the claim as not shown."""
    notice(estimate.caution)
    if (number := getattr(estimate, end)) is not None:
        return number
    notice_comparison(estimate, None, lambda: False)
    return estimate.value


def _why_not(estimate: Estimate, other: Any) -> str:
    estimates = [side for side in (estimate, other) if isinstance(side, Estimate)]
    if other is None or any(side.low is None and side.high is None for side in estimates):
        return words()["not_shown_no_interval"]
    if isinstance(other, Estimate):
        return words()["not_shown_overlap"]
    return words().fill("not_shown", threshold=as_text(other), interval=as_text(Interval(estimate)))
