"""Work out the R in a chunk's options, as far as it depends only on params and the format.

Python chunks run before R does, and `--no-eval` runs no R at all.
"""

import ast
import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

_TOKEN = re.compile(
    r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\bparams\$([\w.]+)|\bknitr::|!=|!|&&?|\|\|?"""
)
# In this spelling they bind as tightly as in R.
_AS_PYTHON = {"knitr::": "", "!": " not ", "&": " and ", "&&": " and ", "|": " or ", "||": " or "}
_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
    ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge,
    ast.Eq: operator.eq, ast.NotEq: operator.ne,
}  # fmt: skip
_NOT_PYTHON = (SyntaxError, ValueError, TypeError, ArithmeticError, RecursionError, MemoryError)


class NeedsR(Exception):
    """Only R itself can tell this expression's value."""


@dataclass(frozen=True)
class Scope:
    """What is known before any code runs."""

    params: Mapping[str, Any] = field(default_factory=dict)
    pandoc_to: str = ""

    def evaluate(self, code: str) -> Any:
        def respelt(token: re.Match[str]) -> str:
            return f"params[{token[1]!r}]" if token[1] else _AS_PYTHON.get(token[0], token[0])

        try:
            return self._value(ast.parse(_TOKEN.sub(respelt, code).strip(), mode="eval").body)
        except _NOT_PYTHON:
            raise NeedsR from None

    def _value(self, node: ast.expr) -> Any:
        match node:
            case ast.Name(name) if name.upper() in ("T", "TRUE", "F", "FALSE"):
                return name[0] in "Tt"
            case ast.Name("NA" | "NULL"):
                return ""
            case ast.Subscript(
                ast.Name("params"), ast.Constant(str(name)) | ast.List([ast.Constant(str(name))])
            ) if name in self.params:
                return self.params[name]
            case ast.UnaryOp(ast.Not(), operand):
                return not self._number(operand)
            case ast.BoolOp(kind, operands):
                truths = [self._number(operand) for operand in operands]
                return all(truths) if isinstance(kind, ast.And) else any(truths)
            case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                return _OPERATORS[type(sign)](self._number(left), self._number(right))
            case ast.Compare(left, [relation], [right]) if type(relation) in _OPERATORS:
                pair = self._value(left), self._value(right)
                are_texts = all(isinstance(side, str) and side for side in pair)
                if not (are_texts and isinstance(relation, ast.Eq | ast.NotEq)):
                    pair = self._number(left), self._number(right)
                return _OPERATORS[type(relation)](*pair)
            case ast.Call(ast.Name(name), arguments, []):
                return self._call(name, [self._value(argument) for argument in arguments])
        return ast.literal_eval(node)

    def _number(self, node: ast.expr) -> float:
        value = self._value(node)
        if not isinstance(value, int | float):  # As in R, TRUE and FALSE count as 1 and 0.
            raise NeedsR
        return value

    def _call(self, name: str, arguments: list[Any]) -> Any:
        match name, arguments:
            case "c", _:
                return arguments
            case "isTRUE" | "isFALSE", [value]:
                return value is (name == "isTRUE")
            case "ifelse", [bool(condition), yes, no]:
                return yes if condition else no
            case "paste" | "paste0", _ if all(map(_prints_as_in_r, arguments)):
                return (" " if name == "paste" else "").join(map(str, arguments))
            case "is_latex_output" | "is_html_output", [] if self.pandoc_to:
                return self.pandoc_to == name.split("_")[1]
            case "pandoc_to", [str(wanted)] if self.pandoc_to:
                return self.pandoc_to == wanted
        raise NeedsR


NOTHING_KNOWN = Scope()


def _prints_as_in_r(value: Any) -> bool:
    """R prints 100000 as 1e+05, 2.0 as 2, and NA as NA."""
    if isinstance(value, str):
        return bool(value)
    return bool(re.fullmatch(r"-?\d{1,5}(\.\d{0,6}[1-9])?", str(value))) and (
        value == 0 or abs(value) >= 0.001
    )
