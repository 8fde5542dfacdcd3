"""`{{ code("play") }}` prints a function or a class where it stands."""

import ast
import inspect
from collections.abc import Iterator

from reroll.compute.values import Values
from reroll.document import nodes as n
from reroll.errors import ReportError, suggest
from reroll.source.job import Job
from reroll.text.decoding import decode
from reroll.weave.fragments import Block


def code(job: Job, values: Values, name: object) -> Block:
    if not isinstance(name, str):
        raise ReportError("`code` takes the name of a function", hint='write code("name")')
    # A later definition wins, as it does in the code: the simulation's own, and then a chunk's.
    member = inspect.unwrap(values.simulation.members.get(name, len))
    home = member.__code__.co_filename if inspect.isfunction(member) else job.simulation
    modules = sorted(job.modules, key=lambda module: module == home)
    texts = [decode(job.files[module], module) for module in modules]
    texts += [
        chunk.code.text
        for chunk in job.document.chunks
        if chunk.language == "python" and chunk.options.eval and not chunk.inline
    ]
    found = dict(definition for text in texts for definition in _definitions(text))
    if name not in found:
        raise ReportError(f"there is no function or class `{name}`", hint=suggest(name, found))
    return Block(n.CodeBlock(n.UNPLACED, (), n.styled_as("python"), text=found[name]))


def _definitions(text: str) -> Iterator[tuple[str, str]]:
    """The name and the text of each one at the top level, with its decorators."""
    lines = text.split("\n")
    try:
        tree = ast.parse(text)
    except SyntaxError:
        try:  # again, without the lines that are IPython's
            tree = ast.parse(
                "\n".join("" if line.startswith(("%", "!")) else line for line in lines)
            )
        except SyntaxError:
            return
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            first = min(part.lineno for part in (node, *node.decorator_list))
            yield node.name, "\n".join(lines[first - 1 : node.end_lineno])
