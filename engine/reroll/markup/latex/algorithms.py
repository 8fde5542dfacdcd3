"""Pseudocode, as algpseudocode, the older algorithmic and algorithm2e spell it."""

import re
from collections import deque
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from pylatexenc.latexwalker import LatexCharsNode, LatexGroupNode

from reroll import limits
from reroll.document import nodes as n
from reroll.document.plain import is_blank
from reroll.errors import Place
from reroll.markup.latex import tables, vocabulary
from reroll.markup.latex.tree import LatexNode, arguments_of, is_command

if TYPE_CHECKING:
    from reroll.markup.latex.reading import LatexReader

# Commands are looked up in lower case, so \STATE is \State.
# What opens a block, with the words before and after its condition.
_BLOCKS = {
    "for": ("for", "do"), "forall": ("for all", "do"), "foreach": ("for each", "do"),
    "while": ("while", "do"), "if": ("if", "then"), "elsif": ("else if", "then"),
    "elseif": ("else if", "then"), "else": ("else", ""), "loop": ("loop", ""),
    "repeat": ("repeat", ""), "begin": ("begin", ""),
    "procedure": ("procedure", ""), "function": ("function", ""),
}  # fmt: skip
_HEADINGS = {
    "require": "Require", "ensure": "Ensure", "input": "Input", "output": "Output",
    "kwin": "Input", "kwout": "Output", "kwdata": "Data", "kwresult": "Result",
}  # fmt: skip
_WORDS = {word: word for word in "return print and or xor not to true false".split()}
_WORDS |= {"kwto": "to", "kwret": "return"}
# These only set algorithm2e's look.
_SETTINGS = re.compile(r"setalgo\w+|setline|setnoline|(dont)?printsemicolon|blankline|ind[pm]+")
_STEP = 1.4  # ems of indentation


@dataclass
class _Line:
    place: Place
    depth: int
    is_counted: bool
    content: list[n.Node] = field(default_factory=list)


def read(latex: "LatexReader", environment: LatexNode) -> n.Nodes:
    """An `algorithm`, which is numbered if it has a caption, or a bare `algorithmic`."""
    code = _Pseudocode(latex)
    code.read_environment(environment)
    place, lines = latex.place(environment), code.paragraphs()
    if environment.environmentname == "algorithmic":
        return (n.Div(place, lines, n.styled_as("paragraph")),)
    if not code.caption:
        return (n.Div(place, lines, n.styled_as("algorithm")),)
    title, label = tables.split_label(code.caption)
    div = n.Div(place, lines, n.styled_as("latex-algorithm"), title=title)
    return (div.with_id(label or code.label),)


class _Pseudocode:
    def __init__(self, latex: "LatexReader") -> None:
        self.latex = latex
        self.lines: list[_Line] = []
        self.is_line_open = False
        self.depth = 0
        self.is_algorithmic = False  # where \EndFor closes a block; algorithm2e uses braces
        self.numbers_every = 0
        self.caption: n.Nodes = ()
        self.label = ""
        self.headings, self.words = dict(_HEADINGS), dict(_WORDS)
        self.functions: dict[str, str] = {}

    def read_environment(self, environment: LatexNode) -> None:
        pending = deque(environment.nodelist)
        option = _take_option(pending)
        self.is_algorithmic = environment.environmentname == "algorithmic"
        if self.is_algorithmic and re.fullmatch("[0-9]{1,3}", option):
            self.numbers_every = int(option)
        self._read(pending)
        self.is_algorithmic = self.is_line_open = False

    def paragraphs(self) -> n.Nodes:
        made, count = [], 0
        for line in self.lines:
            place, content = line.place, tables.stripped(tuple(line.content))
            count += line.is_counted
            indent = _STEP * line.depth
            lead = [_space(place, indent)] if indent else []
            if self.numbers_every and line.is_counted:
                shown = "" if count % self.numbers_every else f"{count}: "
                style = "display:inline-block;width:2em;text-indent:0"
                lead.insert(0, n.Span(place, (n.Text(place, shown),), n.styled_as(style=style)))
                indent += 2
            content = vocabulary.labelled(content, "line", str(count))
            hang = f"{indent + _STEP / 2:g}em"
            style = f"margin:0;padding-left:{hang};text-indent:-{hang};text-align:left"
            made.append(n.Paragraph(place, (*lead, *content), n.styled_as("step", style=style)))
        return tuple(made)

    def _read(self, pending: deque[LatexNode]) -> None:
        while pending:
            node = pending.popleft()
            name, place = getattr(node, "macroname", ""), self.latex.place(node)
            if getattr(node, "environmentname", "") == "algorithmic":
                self.read_environment(node)
            elif not (self._declaration(node, pending) or self._statement(name, place, pending)):
                self._add(place, *self._inline(node, pending))

    def _declaration(self, node: LatexNode, pending: deque[LatexNode]) -> bool:
        """Take a command that prints nothing where it stands. False if this is none."""
        name = getattr(node, "macroname", "").lower()
        if is_command(node, "caption") and arguments_of(node):
            self.caption = self.latex.read(arguments_of(node)[-1])
        elif name == "label" and self.caption and not self.is_algorithmic and not self.label:
            self.label = "".join(map(self.latex.source, arguments_of(node)))
        elif name in ("setkwinout", "setkwinput", "setkw", "setkwfunction", "setkwdata"):
            command, word = (self.latex.source(_take_group(pending)) for _ in range(2))
            kinds = {"setkw": self.words, "setkwinout": self.headings, "setkwinput": self.headings}
            kinds.get(name, self.functions)[command.lower()] = word
        elif name == "linesnumbered":
            self.numbers_every = 1
        else:
            is_switch = name in vocabulary.SWITCHES and not self.is_line_open  # such as \small
            return is_switch or bool(_SETTINGS.fullmatch(name))
        return True

    def _statement(self, command: str, place: Place, pending: deque[LatexNode]) -> bool:
        """Take a command that starts or ends a line. False if this is none."""
        name = command.lower()
        if name in ("state", "statex"):
            self._start(place, is_counted=name == "state")
        elif name in (";", "\\") and not self.is_algorithmic:
            self.is_line_open = False
        elif name in self.headings:
            self._start(place, _bold(place, f"{self.headings[name]}: "), is_counted=False)
            self._add(place, *self._argument(pending))
            self.is_line_open = self.is_algorithmic
        elif name == "comment":
            gap = n.Span(place, (), n.styled_as("hspace", "hfill", style="width:2em"))
            is_alone = not self.is_line_open or is_blank(*self.lines[-1].content)
            self._add(place, *(() if is_alone else (gap,)), n.Text(place, "▷ "))
            self._add(place, *self._argument(pending))
        elif name in ("tcp", "tcc"):
            if _take(pending, r"\*") and self.lines:  # it stands beside the line before
                self.is_line_open = True
            _take_option(pending)
            self._add(place, n.Text(place, " // "), *self._argument(pending))
            self.is_line_open = False
        elif not self.is_algorithmic:
            return self._block_in_braces(name, place, pending)
        elif command in ("RETURN", "PRINT"):
            self._start(place, _bold(place, f"{name} "))
        elif name in _BLOCKS:
            if name.startswith("els"):
                self.depth = max(self.depth - 1, 0)
            self._start(place, *self._opening(name, place, pending))
            self.depth += 1
        elif name == "until" or (name.startswith("end") and name[3:] in _BLOCKS):
            self.depth = max(self.depth - 1, 0)
            words = "until " if name == "until" else f"end {name[3:]}"
            self._start(place, _bold(place, words), *self._argument(pending))
        else:
            return False
        return True

    def _block_in_braces(self, name: str, place: Place, pending: deque[LatexNode]) -> bool:
        r"""To algorithm2e, \eIf has an else, \uIf has no end, and \lIf is one line."""
        form, kind = ("", name) if name in _BLOCKS else (name[:1], name[1:])
        if kind not in _BLOCKS or form not in ("", "e", "u", "l"):
            return False
        self._start(place, *self._opening(kind, place, pending))
        if form == "l":
            self._add(place, n.Text(place, " "), *self._argument(pending))
        elif kind == "repeat":
            condition = self._argument(pending)
            self._body(place, pending)
            self._start(place, _bold(place, "until "), *condition)
        else:
            self._body(place, pending)
            if form == "e":
                self._start(place, _bold(place, "else"))
                self._body(place, pending)
            if form != "u":
                self._start(place, _bold(place, "end"))
        self.is_line_open = False
        return True

    def _body(self, place: Place, pending: deque[LatexNode]) -> None:
        self.depth += 1
        limits.check(self.depth, limits.NESTING, "levels of nesting", place)
        self.is_line_open = False
        if group := _take_group(pending):
            self._read(deque(group.nodelist))
        self.depth -= 1

    def _opening(self, name: str, place: Place, pending: deque[LatexNode]) -> n.Nodes:
        before, after = _BLOCKS[name]
        if name in ("procedure", "function"):
            return _bold(place, f"{before} "), *self._call(place, self._argument(pending), pending)
        if not after:
            return (_bold(place, before),)
        return _bold(place, f"{before} "), *self._argument(pending), _bold(place, f" {after}")

    def _inline(self, node: LatexNode, pending: deque[LatexNode]) -> n.Nodes:
        name, place = getattr(node, "macroname", "").lower(), self.latex.place(node)
        if name in self.words:
            return _bold(place, self.words[name]), n.Text(place, " "), *self._argument(pending)
        if name == "call":
            return self._call(place, self._argument(pending), pending)
        if name in self.functions:
            return self._call(place, (n.Text(place, self.functions[name]),), pending)
        # A blank line in pseudocode only ends the line above it.
        read = self.latex.read(node)
        return tuple(part for part in read if not _is_paragraph_break(part))

    def _call(self, place: Place, name: n.Nodes, pending: deque[LatexNode]) -> n.Nodes:
        shown = n.Span(place, name, n.styled_as("smallcaps"))
        given = self._argument(pending)
        return (shown, n.Text(place, "("), *given, n.Text(place, ")")) if given else (shown,)

    def _argument(self, pending: deque[LatexNode]) -> n.Nodes:
        group = _take_group(pending)
        inside = deque(group.nodelist if group else ())
        content: list[n.Node] = []
        while inside:
            content += self._inline(inside.popleft(), inside)
        return tuple(content)

    def _start(self, place: Place, *content: n.Node, is_counted: bool = True) -> None:
        self.lines.append(_Line(place, self.depth, is_counted, list(content)))
        self.is_line_open = True

    def _add(self, place: Place, *content: n.Node) -> None:
        if self.is_line_open:
            self.lines[-1].content += content
        elif any(not isinstance(node, n.Text) or node.text.strip() for node in content):
            self._start(place, *content, is_counted=not self.is_algorithmic)


def _is_paragraph_break(node: n.Node) -> bool:
    return isinstance(node, n.Span) and "par" in node.attributes.classes


def _bold(place: Place, words: str) -> n.Node:
    return n.Styled(place, (n.Text(place, words),), style="strong")


def _space(place: Place, ems: float) -> n.Node:
    return n.Span(place, (), n.styled_as("hspace", style=f"width:{ems:g}em"))


def _take_group(pending: deque[LatexNode]) -> LatexNode:
    """The next argument in braces, if one comes next."""
    has_gap = bool(pending) and not getattr(pending[0], "chars", "x").strip()
    if len(pending) <= has_gap or not isinstance(pending[has_gap], LatexGroupNode):
        return None
    if has_gap:
        pending.popleft()
    return pending.popleft()


def _take(pending: deque[LatexNode], pattern: str) -> str:
    """Remove what matches from the start of the text that comes next."""
    if not pending or not isinstance(pending[0], LatexCharsNode):
        return ""
    found = re.match(pattern, pending[0].chars)
    pending[0].chars = pending[0].chars[found.end() if found else 0 :]
    return found[0] if found else ""


def _take_option(pending: deque[LatexNode]) -> str:
    return _take(pending, r"\s*\[[^\]]*\]").strip()[1:-1]
