"""`{% claim CONDITION %}a sentence{% endclaim %}` prints the sentence or stops the build."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from jinja2 import Undefined, nodes
from jinja2.ext import Extension
from jinja2.parser import Parser

from reroll.document import nodes as n
from reroll.errors import Fault
from reroll.stats.cautioned_numbers import notice, notice_comparison, noticing, reasons
from reroll.stats.estimates import Estimate
from reroll.text.passage import VALUE_SLOT
from reroll.weave.fragments import Fragment
from reroll.weave.numbers.language import words
from reroll.weave.numbers.writing import Interval
from reroll.weave.placing import Placer, as_text
from reroll.weave.syntax import without_marks

DEFERRED = "_deferred"  # the compiler writes a call of this as a function of no arguments
_ORDERINGS = ("lt", "lteq", "gt", "gteq")
_ENDS_A_BLOCK = re.compile(r"\s*(?::::|\||```|~~~|\$\$|\\end|!\[)|.*(?:\$\$|\{#.*\})$")


class FalseClaim(Exception):
    def __init__(self, sentence: str, evidence: dict[str, Any]) -> None:
        self.sentence, self.evidence = sentence, evidence


@dataclass(frozen=True)
class Verdict:
    holds: bool
    not_shown: tuple[str, ...]  # why the sample does not settle it
    cautions: tuple[str, ...]  # of the numbers that it rests on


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
        for number, caution in enumerate(verdict.cautions, 1):
            evidence[f"caution {number}" if number > 1 else "caution"] = caution
        raise FalseClaim(caller(), evidence)


def _marked(sentence: Fragment, verdict: Verdict) -> Fragment:
    """The sentence of a claim that holds, with a mark at its end if the reader should doubt it."""
    if not verdict.not_shown and not verdict.cautions:
        return sentence
    placer, markdown = sentence.placer, sentence.markdown
    mark = placer.mark((*verdict.not_shown, *verdict.cautions))
    hint = "run more trials, or compare `.value` if only this sample is meant"
    for reason in verdict.not_shown:
        mark += placer.slot(n.Notice(n.UNPLACED, Fault(reason, None, hint)))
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
    cautions = (getattr(side, "caution", None) for side in sides)
    return Verdict(holds, reasons(not_shown), reasons((*noticed.cautions, *cautions)))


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
