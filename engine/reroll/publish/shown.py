"""Which results and params the pages show. Without `attach: true`, a record has only those.

Each rule errs towards leaving a value out: `verify` then still compares the pages, and `grade`
leaves the mark to a person.
"""

import ast
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from reroll.document import nodes as n
from reroll.document.tree import walk
from reroll.errors import Place
from reroll.resolve.code_appendix import PrintedCode
from reroll.source.formats.chunks import Chunk
from reroll.source.job import Job
from reroll.source.record import LEFT_OUT, Steps, is_number, steps_to
from reroll.text.decoding import decode
from reroll.weave.rendered import PrintedValue

_NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?(?:e[-+]?\d+)?(?!\w)")
_R_POSITION = re.compile(r"(?m)^(?:#+>? )? *\[\d+\]")  # R starts each line of output with [1]


class Pages:
    """What a finished document shows, once all that is hidden has been dropped."""

    def __init__(
        self, job: Job, document: n.Document, printed_values: Sequence[PrintedValue]
    ) -> None:
        self.job = job
        self.labels: set[str] = set()
        self.code = PrintedCode(document)
        self.printed_values: dict[str, list[PrintedValue]] = defaultdict(list)  # by name
        self.outputs: dict[tuple[object, ...], list[str]] = defaultdict(list)  # by source line
        for node in walk(document):
            if isinstance(node, n.Value | n.Math):
                for number in node.printed_values:
                    for name in printed_values[number].names:
                        self.printed_values[name].append(printed_values[number])
            if isinstance(node, n.Float):
                self.labels.add(node.attributes.id)
            if isinstance(node, n.CodeBlock) and "output" not in node.attributes.classes:
                continue
            if isinstance(node, n.CodeBlock | n.Text | n.Value):
                self.outputs[_line_of(node.place)].append(node.text)
        self.definitions = _definitions(job)

    def results(self, results: Mapping[str, Any]) -> dict[str, Any]:
        checked = [steps_to(name) for problem in self.job.config.problems for name in problem.check]
        shown = {}
        for name, value in results.items():
            if (
                self.print_whole(name, value)
                or (is_number(value) and self.print_code_of(name))
                or self.print_code_and_keys_of(name, value)
            ):
                shown[name] = value
            elif paths := [steps[1:] for steps in checked if steps[0] == name]:
                shown[name] = _parts_named(value, paths)
        return shown

    def print_whole(self, name: str, value: Any) -> bool:
        printed_values = self.printed_values.get(name, [])
        printed = {_identity(entry.value) for entry in printed_values}
        keys = {key for entry in printed_values for key in entry.keys}
        keys |= {
            str(each.value) for each in printed_values if isinstance(each.value, str | int | float)
        }
        return _is_among(value, printed | self._numbers_output(name), keys)

    def _numbers_output(self, name: str) -> set[object]:
        """The numbers, digit for digit, in the output of the chunks that print this name."""
        word = re.escape(name)
        prints = re.compile(rf"(?m)^\s*(?:{word}\s*$|(?:print|cat|display)\(.*\b{word}\b)")
        numbers: set[object] = set()
        for chunk in self.job.document.chunks:
            if name in chunk.code.text and prints.search(chunk.code.text):
                for text in self.outputs.get(_line_of(chunk.place), ()):
                    typed = _NUMBER.findall(_R_POSITION.sub("", text).replace("−", "-"))
                    numbers.update(map(float, typed))
        return numbers

    def print_code_of(self, name: str) -> bool:
        """All the code that sets a name must be on the pages."""
        definitions = self.definitions.get(name, [])
        return bool(definitions) and all(code in self.code for code in definitions)

    def print_code_and_keys_of(self, name: str, value: Any) -> bool:
        """A document's dict counts as so many variables, if the printed code spells out its keys.

        Other keys may be data, such as people's names. Only estimates may have any number as a key.
        """
        if not isinstance(value, dict | list):
            return False
        chunks = [chunk for chunk in self.job.document.chunks if not chunk.inline]
        word = re.compile(rf"\b{re.escape(name)}\b")
        users = [chunk for chunk in chunks if word.search(chunk.code.text)]  # Any may add to it.
        if not (
            users and self.print_code_of(name) and all(c.code.text in self.code for c in users)
        ):
            return False
        printed = (chunk.code.text for chunk in chunks if chunk.code.text in self.code)
        nodes = (node for code in printed for node in _parsed(_without_magics(code)))
        return _has_known_keys(value, set(map(_spelled, nodes)))


def _spelled(node: ast.AST) -> str | None:
    """The key that this piece of code could give, as a record has it."""
    if isinstance(node, ast.Constant):
        return str(node.value)
    return node.arg if isinstance(node, ast.keyword) else None


def _has_known_keys(value: Any, spelled: set[str | None]) -> bool:
    if is_number(value):
        return True
    if isinstance(value, list):
        return all(_is_estimate(item) for item in value)
    return isinstance(value, dict) and all(
        (key in spelled and _has_known_keys(item, spelled))
        or (_is_estimate(item) and not re.search(r"[^\d\s.,()e+-]", key))
        for key, item in value.items()
    )


def _is_estimate(value: Any) -> bool:
    return isinstance(value, dict) and is_number(value) and "se" in value


def _without_magics(code: str) -> str:
    return re.sub(r"(?m)^([ \t]*)[%!].*", r"\1pass", code)


def _line_of(place: Place) -> tuple[object, ...]:
    return place.file, place.cell, place.line


def _identity(value: Any) -> object:
    """A hashable key for a value. 2 and 2.0 are equal, but True and 1 are not."""
    is_plain_number = isinstance(value, int | float) and not isinstance(value, bool)
    return value if is_plain_number else json.dumps(value)


def _is_among(value: Any, printed: set[object], keys: set[str]) -> bool:
    """Whether a value was printed at once, or each of its parts was."""
    if not printed:
        return False
    if _identity(value) in printed:
        return True
    if isinstance(value, dict) and value.keys() <= keys:
        value = list(value.values())
    if not isinstance(value, list) or not value:
        return False
    return all(_is_among(item, printed, keys) for item in value)


def _parts_named(value: Any, paths: list[Steps]) -> Any:
    """`check: waits.mean` names one part of a result, and the other parts stay out."""
    if () in paths or is_number(value):
        return value

    def part(step: str | int, item: Any) -> Any:
        below = [steps[1:] for steps in paths if str(steps[0]) == str(step)]
        return _parts_named(item, below) if below else LEFT_OUT

    if isinstance(value, list):
        return [part(index, item) for index, item in enumerate(value)]
    if isinstance(value, dict):
        named = {str(steps[0]) for steps in paths}
        return {key: part(key, item) for key, item in value.items() if key in named}
    return LEFT_OUT


def _definitions(job: Job) -> dict[str, list[str]]:
    """By name, the functions of that name and the chunks that assign to it."""
    found = defaultdict(list)
    for module in job.modules:
        text = decode(job.files[module], module)
        lines = text.split("\n")
        for node in _parsed(text):
            if isinstance(node, ast.FunctionDef) and node.col_offset == 0:
                found[node.name].append("\n".join(lines[node.lineno - 1 : node.end_lineno]))
    for chunk in job.document.chunks:
        for name in _assigned(chunk):
            found[name].append(chunk.code.text)
    return found


def _assigned(chunk: Chunk) -> set[str]:
    code = chunk.code.text
    if chunk.language == "r":
        targets = re.findall(r"([\w.]+)(?:[\[$][^\n=<]*)?\s*(?:<<?-|=(?!=))|->>?\s*([\w.]+)", code)
        return {before or after for before, after in targets}
    names = set()
    for node in _parsed(_without_magics(code)):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
    return names


def _parsed(code: str) -> Iterator[ast.AST]:
    try:
        return ast.walk(ast.parse(code))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return iter(())
