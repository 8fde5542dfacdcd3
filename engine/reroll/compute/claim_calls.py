"""Let `claim(condition, sentence)` watch its condition, as `{% claim %}` does.

Python works out an argument before the call, so `claim` would see only True or False. It could
not tell that an interval holds the threshold, nor show the values that made the condition false.
So the call is rewritten to pass the condition as a function.
"""

import ast
from collections.abc import Iterator

_CHANGED_BY_A_LAMBDA = (ast.Await, ast.Yield, ast.YieldFrom, ast.NamedExpr)


class ClaimCalls(ast.NodeTransformer):
    def __init__(self) -> None:
        self.names = {"claim"}  # and those under which it has been imported

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST:
        if node.module == "reroll":
            self.names |= {one.asname for one in node.names if one.name == "claim" and one.asname}
        return node

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        """Only its methods, since a lambda cannot see the names in the body of a class."""
        for statement in node.body:
            if isinstance(statement, ast.FunctionDef):
                self.visit(statement)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        named = [keyword.value for keyword in node.keywords if keyword.arg == "condition"]
        given = [*node.args, *named]
        if not (self._is_claim(node.func) and given) or isinstance(given[0], ast.Starred):
            return node
        condition = given[0]
        if any(isinstance(part, _CHANGED_BY_A_LAMBDA) for part in ast.walk(condition)):
            return node
        function = ast.unparse(node.func)
        paths = ", ".join(f"{path!r}: lambda: {path}" for path in _paths(condition))
        watched = ast.unparse(_with_ends(_parsed(ast.unparse(condition)), function))
        others = [*node.args[1:], *(one for one in node.keywords if one.arg != "condition")]
        if any(isinstance(part, _CHANGED_BY_A_LAMBDA) for one in others for part in ast.walk(one)):
            return node
        rest = ", ".join(map(ast.unparse, others))
        call = _parsed(f"{function}.watching(lambda: ({watched}), {{{paths}}}, {rest})")
        choice = ast.IfExp(_parsed(f"hasattr({function}, 'watching')"), call, ast.Constant(None))
        for part in ast.walk(choice):
            ast.copy_location(part, node)
        choice.orelse = node  # A `claim` of the user's own gets the call as it was typed.
        return choice

    def _is_claim(self, function: ast.expr) -> bool:
        match function:
            case ast.Name(name):
                return name in self.names
            case ast.Attribute(ast.Name(), "claim"):
                return True
        return False


def _parsed(expression: str) -> ast.expr:
    return ast.parse(f"({expression})", mode="eval").body


def _with_ends(condition: ast.expr, function: str) -> ast.expr:
    """An estimate may lack the `.low` or `.high` that is compared, and `claim.end` sees to that."""

    def end(side: ast.expr) -> ast.expr:
        if isinstance(side, ast.Attribute) and side.attr in ("low", "high"):
            return _parsed(f"{function}.end({ast.unparse(side.value)}, {side.attr!r})")
        return side

    for part in list(ast.walk(condition)):
        match part:
            case ast.Compare(ops=[ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE(), *_]):
                part.left = end(part.left)
                part.comparators = [end(side) for side in part.comparators]
    return condition


def _paths(node: ast.AST) -> Iterator[str]:
    """Each value that a condition names, such as `waits["slow"].high`."""
    if _is_path(node):
        yield ast.unparse(node)
        return
    for child in ast.iter_child_nodes(node):
        yield from _paths(child)


def _is_path(node: ast.AST) -> bool:
    match node:
        case ast.Attribute(value) | ast.Subscript(value, ast.Constant()):
            return _is_path(value)
    return isinstance(node, ast.Name)
