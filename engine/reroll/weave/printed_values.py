"""Note which values a template prints, so that a PDF's record can leave out all the others.

The nodes that show a value carry the number of its note. Hidden nodes are dropped later, so only
the notes that the finished document still names count.
"""

import ast
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from jinja2 import Undefined, nodes

from reroll.compute.serialise import members_of, to_json
from reroll.document import nodes as n
from reroll.document.tree import rewrite_all
from reroll.stats.decisions.selection import Best
from reroll.text.passage import VALUE_SLOT
from reroll.weave import syntax
from reroll.weave.fragments import Block, Fragment
from reroll.weave.numbers.filters import FILTERS
from reroll.weave.placing import Placer
from reroll.weave.rendered import PrintedValue
from reroll.weave.tables.data import read_data
from reroll.weave.tables.decisions import is_decision

NOTED = "_noted"  # the filter that calls `noted`
# These change only the form of a value. After any other, such as `length`, it is not printed.
_FORMS = {*FILTERS, "round", "table", "join", "markdown", "safe", "indent", syntax.INDENT}


def add_notes(tree: nodes.Template) -> None:
    """Send each `{{ name | forms }}` through `noted`."""
    origins = _origins(tree)
    for output in tree.find_all(nodes.Output):
        output.nodes = [_with_note(expression, origins) for expression in output.nodes]


def _origins(tree: nodes.Template) -> dict[str, set[str]]:
    """For each name that `for` or `set` gives a value, the names that it is taken from."""
    origins: dict[str, set[str]] = defaultdict(set)
    for statement in tree.find_all((nodes.For, nodes.Assign)):
        assert isinstance(statement, nodes.For | nodes.Assign)
        source = statement.iter if isinstance(statement, nodes.For) else statement.node
        taken_from = _names_in(source)
        for name in list(taken_from):
            taken_from |= origins[name]
        for name in _names_in(statement.target):
            origins[name] |= taken_from
    return origins


def _names_in(node: nodes.Node) -> set[str]:
    parts = [node, *node.find_all(nodes.Name)]
    return {part.name for part in parts if isinstance(part, nodes.Name)}


def _with_note(expression: nodes.Expr, origins: dict[str, set[str]]) -> nodes.Expr:
    value: Any = expression
    columns: nodes.Expr = nodes.Const(None)
    while isinstance(value, nodes.Filter) and value.name in _FORMS:
        named = {str(keyword.key): keyword.value for keyword in value.kwargs}
        if value.name == "join" and (len(value.args) > 1 or "attribute" in named):
            return expression  # it prints one part of each item
        if value.name == "table":
            columns = value.args[0] if value.args else named.get("columns", columns)
            if "index" in named or value.dyn_args or value.dyn_kwargs:
                return expression
        value = value.node
    root, keys = value, []
    while isinstance(root, nodes.Getattr | nodes.Getitem):
        if isinstance(root, nodes.Getattr):
            keys.append(root.attr)
        elif isinstance(root.arg, nodes.Const):
            keys.append(str(root.arg.value))
        root = root.node
    if not isinstance(root, nodes.Name) or _calls(value) or _calls(columns):
        return expression
    names = sorted({root.name, *origins[root.name]})
    arguments = [_copy(value), _copy(columns), nodes.Const(names), nodes.Const(keys)]
    return nodes.Filter(expression, NOTED, arguments, [], None, None, lineno=expression.lineno)


def _calls(node: nodes.Node) -> bool:
    """A call may draw random numbers, so it must not be evaluated twice."""
    kinds = (nodes.Call, nodes.Filter)
    return isinstance(node, kinds) or any(True for _ in node.find_all(kinds))


def _copy(part: Any) -> Any:
    """Later steps change a tree in place, so no node may stand in it twice."""
    if isinstance(part, list):
        return [_copy(item) for item in part]
    if not isinstance(part, nodes.Node):
        return part
    return type(part)(*(_copy(value) for _, value in part.iter_fields()), lineno=part.lineno)


def noted(
    placer: Placer, shown: Any, value: Any, columns: Any, names: list[str], keys: list[str]
) -> Any:
    """Place `shown`, the formatted `value`, and record that `value` was printed."""
    if isinstance(shown, Undefined) or isinstance(value, Undefined) or callable(value):
        return shown
    if _leaves_out_of_decision(shown, value, columns):
        return shown
    if isinstance(columns, dict) and set(read_data(value, None, None).names) - {"", *columns}:
        return shown  # the table leaves a column out
    markdown = placer.place(shown)
    _note(placer, markdown, PrintedValue(tuple(names), to_json(value, abridge=True), tuple(keys)))
    return Fragment(markdown, placer)


def _leaves_out_of_decision(shown: Any, value: Any, columns: Any) -> bool:
    """Only its own full table shows all of a choice. In prose it is just names."""
    if isinstance(shown, Block) and is_decision(value):
        return isinstance(columns, dict)
    parts = value if isinstance(value, list | tuple) else (members_of(value) or {}).values()
    return any(isinstance(each, Best) for each in (value, *parts))


def note_inline(placer: Placer, number: int, markdown: str) -> None:
    """Inline Python that prints a variable as it is, rounded, or in an f-string."""
    values, chunk = placer.values, placer.job.document.chunks[number]
    if not values or chunk.language != "python":
        return
    try:
        expression = ast.parse(chunk.code.text.strip(), mode="eval").body
    except (SyntaxError, ValueError):
        return
    if isinstance(expression, ast.Name):
        for output in values.chunk_results[number].outputs:
            if output.kind == "value":
                printed = to_json(output.content, abridge=True)
                _note(placer, markdown, PrintedValue((expression.id,), printed))
        return
    for name in _formatted_names(expression):
        # A list may have grown since, and a name that is set twice may have had another value.
        if name in values.results and name not in values.rebound:
            printed = to_json(values.results[name], abridge=True)
            if not isinstance(printed, list):
                _note(placer, markdown, PrintedValue((name,), printed))


def _formatted_names(expression: ast.expr) -> Iterable[str]:
    match expression:
        case ast.Name(name):
            yield name
        case ast.Call(ast.Name("round" | "format" | "str"), [value, *_]):
            yield from _formatted_names(value)
        case ast.FormattedValue(value):
            yield from _formatted_names(value)
        case ast.JoinedStr(parts):
            for part in parts:
                yield from _formatted_names(part)


def _note(placer: Placer, markdown: str, entry: PrintedValue) -> None:
    number = len(placer.printed_values)
    placer.printed_values.append(entry)

    def marked(value: n.Value) -> n.Node:
        return replace(value, printed_values=(*value.printed_values, number))

    for slot in map(int, VALUE_SLOT.findall(markdown)):
        [placer.slots[slot]] = rewrite_all((placer.slots[slot],), n.Value, marked)
