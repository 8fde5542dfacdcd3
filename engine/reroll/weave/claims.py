"""`{% claim CONDITION %}a sentence{% endclaim %}` prints the sentence or stops the build."""

from collections.abc import Callable, Iterator
from typing import Any

from jinja2 import Undefined, nodes
from jinja2.ext import Extension
from jinja2.parser import Parser


class FalseClaim(Exception):
    def __init__(self, sentence: str, evidence: dict[str, Any]) -> None:
        self.sentence, self.evidence = sentence, evidence


class Claims(Extension):
    tags = {"claim"}  # noqa: RUF012

    def parse(self, parser: Parser) -> nodes.Node:
        line = next(parser.stream).lineno
        condition = parser.parse_expression()
        sentence = parser.parse_statements(("name:endclaim",), drop_needle=True)
        paths = list(dict.fromkeys(_paths(condition)))
        roots = nodes.List([nodes.Name(path[0], "load") for path in paths])
        check = self.call_method("_check", [condition, nodes.Const(paths), roots], lineno=line)
        return nodes.CallBlock(check, [], [], sentence).set_lineno(line)

    def _check(
        self, holds: Any, paths: list[tuple[Any, ...]], roots: list[Any], caller: Callable[[], str]
    ) -> str:
        if holds:
            return caller()
        evidence = {}
        for path, value in zip(paths, roots, strict=True):
            for step in path[1:]:
                if not isinstance(value, Undefined):
                    value = self.environment.getitem(value, step)
            if not (isinstance(value, Undefined) or callable(value)):
                steps = (f".{step}" if isinstance(step, str) else f"[{step}]" for step in path[1:])
                evidence[path[0] + "".join(steps)] = value
        raise FalseClaim(caller(), evidence)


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
