"""Read YAML, keeping each value's line and refusing what YAML would misread in silence."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import reduce
from operator import getitem
from typing import Any

import yaml

from reroll import limits
from reroll.errors import Fault, Place, ReportError
from reroll.source.config.scalars import Typed
from reroll.text.decoding import printable
from reroll.text.passage import Passage

KeyPath = tuple[str | int, ...]

_NUMBER_SIGN = re.compile(r" #\d")
_CURLY_VALUE = re.compile(r"(?m)(?<=[:\-\[,] )[“„‘]((?:(?![“„‘]).)*?)[”“’](?=[ ]*(?:$|[,\]}]| #))")


@dataclass(frozen=True)
class Extent:
    """Part of a line, counted back from its end, since readers change a line's indentation."""

    place: Place
    start: int
    end: int


@dataclass
class Tree:
    """A YAML value, the place of everything in it, and what is wrong with it."""

    value: Any = None
    places: dict[KeyPath, Place] = field(default_factory=dict)
    texts: dict[KeyPath, Passage] = field(default_factory=dict)  # values of several lines
    faults: list[Fault] = field(default_factory=list)
    extents: dict[KeyPath, Extent] = field(default_factory=dict)  # of one-line values, as read

    def place(self, *path: str | int) -> Place:
        while path not in self.places:
            path = path[:-1]
        return self.places[path]

    def passage(self, text: str, *path: str | int) -> Passage:
        known = self.texts.get(path)
        return known if known and known.text == text else Passage.at(self.place(*path), text)

    def rename(self, path: KeyPath, name: str) -> None:
        """Give the key at `path` another name, with the places of all that it holds."""

        def move(value: Any, old: KeyPath, new: KeyPath) -> None:
            if old in self.places:
                self.places[new] = self.places[old]
            if old in self.texts:
                self.texts[new] = self.texts[old]
            if isinstance(value, dict | list):
                for key in value if isinstance(value, dict) else range(len(value)):
                    move(value[key], (*old, key), (*new, key))

        move(reduce(getitem, path, self.value), path, (*path[:-1], name))

    def graft(self, other: "Tree", *path: str) -> None:
        """Copy the places and faults of a value that was inserted at `path`."""
        self.places = {at: p for at, p in self.places.items() if at[: len(path)] != path}
        self.places |= {path + at: place for at, place in other.places.items()}
        self.faults += other.faults


def read_yaml(passage: Passage) -> Tree:
    limits.check(len(passage.text), limits.CONFIG_BYTES, "bytes of YAML", passage.places[0])
    text = _untangle(passage.text)
    events = yaml.parse(text, Loader=yaml.CBaseLoader)
    reader = _Reader(Passage(text, passage.places), events)
    try:
        for event in events:
            if isinstance(event, yaml.NodeEvent):
                value = reader.node(event, (), 0)
                if reader.tree.value is None or reader.tree.value == "":
                    reader.tree.value = value
                elif value != "":
                    message = "a second YAML document starts here"
                    raise ReportError(message, reader.place(event), "remove the --- above it")
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, passage) from None
    return reader.tree


def _untangle(text: str) -> str:
    """Undo what word processors and editors do to YAML: odd spaces, tabs and curly quotes."""
    text = re.sub("[\u2028\u2029]", " ", text)  # line breaks to YAML, but not to an editor
    text = re.sub(r"(?m)^[ \t\xa0]+", lambda m: m[0].replace("\xa0", " ").expandtabs(4), text)
    text = re.sub(r"(?m)(?<=[:,\-])[\xa0\t]+|(?<![\xa0 ])[\xa0 ]++$", _plain_spaces, text)
    return _CURLY_VALUE.sub(_straight_quotes, text)


def _plain_spaces(match: re.Match[str]) -> str:
    return " " * len(match[0])


def _straight_quotes(match: re.Match[str]) -> str:
    line = match.string[max(match.start() - 1000, 0) : match.start()].rpartition("\n")[2]
    is_whole_value = re.fullmatch(r"[ -]*([\w-]+: +)?([\[{][^\"']*)?", line)
    if not is_whole_value or re.search(r'["\\]', match[1]) or not line.strip():
        return match[0]
    return f'"{match[1]}"'


class _Reader:
    def __init__(self, passage: Passage, events: Iterator[yaml.Event]) -> None:
        self.passage, self.events = passage, events
        self.lines = passage.text.split("\n")
        first = passage.places[0]
        self.tree = Tree(places={(): Place(first.file) if first.file else first})
        self.anchors: dict[str, tuple[Any, int, int]] = {}  # a value, its size and its depth
        self.size = self.deepest = 0

    def place(self, event: Any) -> Place:
        return self.passage.place_of(event.start_mark.line)

    def node(self, event: Any, path: KeyPath, depth: int) -> Any:
        place, before, outer = self.place(event), self.size, self.deepest
        limits.check(depth, limits.NESTING, "levels of nesting", place)
        self.deepest = depth
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                hint = "put text that starts with * in quotes"
                raise ReportError(f"no anchor is named `{event.anchor}`", place, hint)
            value, size, levels = self.anchors[event.anchor]
            self.size, self.deepest = self.size + size, depth + levels
            limits.check(self.deepest, limits.NESTING, "levels of nesting", place)
        elif isinstance(event, yaml.ScalarEvent):
            value = self.scalar(event, path)
            self.size += len(event.value) + 1
        else:
            read = self.sequence if isinstance(event, yaml.SequenceStartEvent) else self.mapping
            value = read(event, path, depth + 1)
            self.size += 1
        what = "bytes of YAML with its aliases expanded"
        limits.check(self.size, limits.CONFIG_BYTES, what, place)
        if event.anchor:
            self.anchors[event.anchor] = value, self.size - before, self.deepest - depth
        self.deepest = max(self.deepest, outer)
        return value

    def children(self, parent: Any) -> Iterator[Any]:
        for event in self.events:
            if isinstance(event, yaml.CollectionEndEvent):
                return
            if parent.flow_style and isinstance(event, yaml.ScalarEvent):
                self.check_separator(event)
            yield event

    def sequence(self, start: Any, path: KeyPath, depth: int) -> list[Any]:
        items = []
        for index, event in enumerate(self.children(start)):
            self.tree.places[*path, index] = self.place(event)
            items.append(self.node(event, (*path, index), depth))
        return items

    def mapping(self, start: Any, path: KeyPath, depth: int) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        events = self.children(start)
        for event in events:
            place, key = self.place(event), self.node(event, path, depth)
            if not isinstance(key, str):
                hint = "put a value that starts with { or [ in quotes"
                raise ReportError("a key must be a word or a number", place, hint)
            if key in entries:
                hint = f"it is also on line {self.tree.places[*path, key].line}; keep one"
                self.tree.faults.append(Fault(f"repeated key `{key}`", place, hint))
            self.tree.places[*path, key] = place
            start_of_value = next(events)
            value = self.node(start_of_value, (*path, key), depth)
            self.note_extent(start_of_value, (*path, key))
            bases = value if isinstance(value, list) else [value]
            if key == "<<" and all(isinstance(base, dict) for base in bases):
                for base in reversed(bases):
                    merged |= base
            else:
                entries[key] = value
        return merged | entries

    def note_extent(self, event: Any, path: KeyPath) -> None:
        first, last = event.start_mark, event.end_mark
        is_on_a_line = first.line == last.line < len(self.lines)
        if isinstance(event, yaml.ScalarEvent) and is_on_a_line:
            length = len(self.lines[first.line])
            extent = Extent(self.place(event), length - first.column, length - last.column)
            self.tree.extents[path] = extent

    def scalar(self, event: Any, path: KeyPath) -> str:
        text = printable(event.value) if event.style == '"' else event.value  # for its escapes
        first, last = event.start_mark.line, event.end_mark
        if event.tag and event.tag.startswith("!"):
            return f"{event.tag} {text}"  # as in `!r Sys.Date()`: text that whoever asks refuses
        if event.style == "|":
            places = self.passage.places[first + 1 : first + 2 + text.count("\n")]
            self.tree.texts[path] = Passage(text, places or (self.place(event),))
        if event.style or event.tag == "tag:yaml.org,2002:str":
            return str(text)
        line = self.lines[last.line] if last.line < len(self.lines) else ""
        if _NUMBER_SIGN.match(line, last.column):
            message = "everything from the # on is a comment, and would be lost"
            self.tree.faults.append(Fault(message, self.place(event), "put the value in quotes"))
        return Typed(text)

    def check_separator(self, event: Any) -> None:
        """`[1,000, 10,000]` is four numbers to YAML, and two to whoever typed it."""
        if event.style or len(event.value) != 3 or not event.value.isdigit():
            return
        line, column = self.lines[event.start_mark.line], event.start_mark.column
        if not re.fullmatch(r"\d,", line[max(column - 2, 0) : column]):
            return
        around = line[max(column - 40, 0) : column + 40]
        if event.value.startswith("0") or re.search(r"\d, +\d", around):
            message = "a comma inside brackets separates items, so it cannot mark thousands"
            hint = "write 10000, 10_000 or 1e4, and put a space after each separating comma"
            self.tree.faults.append(Fault(message, self.place(event), hint))


def _syntax_error(error: yaml.MarkedYAMLError, passage: Passage) -> ReportError:
    mark = error.problem_mark
    if error.context_mark and re.search("quoted|flow|simple key", error.context or ""):
        mark = error.context_mark
    place = passage.place_of(mark.line if mark else 0)
    if "escape" in (error.problem or "") or "hexdecimal" in (error.problem or ""):
        hint = "a backslash is special inside double quotes; use single quotes"
    elif place.text.startswith("```"):
        hint = "delete the lines of ```, which are no part of the YAML"
    elif any(re.match(r" *\t", line.text) for line in passage.places):
        hint = "some lines are indented with tabs; indent all of them with spaces"
    elif re.search(r": .*: |: +[{@`%*\"']", place.text):
        hint = "put a value that holds `: ` or starts with punctuation in quotes"
    else:
        hint = "check the indentation, the space after each colon, and that brackets are closed"
    return ReportError(f"this is not valid YAML: {error.problem}", place, hint)
