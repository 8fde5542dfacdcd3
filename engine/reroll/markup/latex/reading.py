"""Read LaTeX outside math. An unknown command keeps its text, and gives a warning."""

import re
from dataclasses import replace

from pylatexenc import latexwalker

from reroll import limits
from reroll.document import nodes as n
from reroll.errors import Place
from reroll.markup import rules
from reroll.markup.latex import commands, environments, listings, syntax, tree, vocabulary
from reroll.markup.latex.tree import LatexNode, arguments_of, is_command, source_of
from reroll.markup.lifting import lift
from reroll.markup.math import formulas
from reroll.markup.reader import Reader
from reroll.text import scanner
from reroll.text.passage import VALUE_SLOT, Passage
from reroll.text.scanner import Rule

_NO_COMMENT = re.compile(rf"(?:\d|{VALUE_SLOT.pattern})%|\\(?:url|href)\{{[^{{}}]*\}}")
# Arguments that pylatexenc has no spelling for: \cmidrule(lr), \multirow{2}* and tabu's `to`.
_RULE_TRIM = re.compile(r"(\\cmidrule(?:\[[^\]]*\])?|\\begin\{tabu\})(?:\([^()]*\)| to [^{}]*)")
_BARE_WIDTH = re.compile(r"(\\multirow\{[^{}]*\})\*")
_ROW_SPACE = re.compile(r"\\\\[ \t]+(?=\[-?[\d.]+ ?\w\w\])")  # as in \\ [1ex]
_SKIP = re.compile(rf"\\([vh])skip *({syntax.LENGTH})")
# Inside an environment the dollars are TeX's, which may have spaces within and a digit after.
_TEX_DOLLARS = Rule(
    "inline_math",
    r"(?<!\$)\$(?=(?:\\[^\\]|[^$&\\\n])+\$(?!\$))",
    scanner.matching(r"\$(?:\\.|[^$\\])+\$"),
)
_SIGN = Rule("inline_math", r"\$(?=[-+<>]\$\d)", scanner.matching(r"\$.\$"))  # as in $-$0.5


def read_latex(reader: Reader, typed: Passage) -> n.Nodes:
    place = typed.places[0]
    passage = lift(reader, typed, (listings.RULE,))
    source = syntax.take_definitions(reader, passage.text)
    is_tex = reader.job.dialect.has_loose_markup and "\\begin" in source
    math_rules = (_TEX_DOLLARS, *scanner.MATH) if is_tex else (_SIGN, *scanner.MATH)
    passage = lift(reader, Passage(source, passage.places), math_rules)
    expanded = syntax.expand(reader, passage.text, place)
    passage = lift(reader, Passage(expanded, passage.places), math_rules)
    text = syntax.write_units(reader, _RULE_TRIM.sub(r"\1", passage.text), is_math=False)
    text = lift(reader, Passage(text, passage.places), scanner.MATH).text
    text = _SKIP.sub(r"\\\1space{\2}", _ROW_SPACE.sub(r"\\\\", text))
    text = _BARE_WIDTH.sub(r"\1{*}", text)
    text = _NO_COMMENT.sub(lambda found: re.sub(r"(?<!\\)%", r"\\%", found[0]), text)
    try:
        parsed = tree.parse(text, tuple(reader.preamble.theorems))
    except RecursionError:
        raise rules.too_deep(place) from None
    except tree.UNREADABLE as error:
        return _unreadable(reader, typed, error)
    if tree.splits_a_slot(parsed):
        message = "a formula or a value is the argument of a command"
        return (reader.error(message, place, "put braces round it"),)
    return LatexReader(reader, Passage(text, passage.places)).read_all(parsed)


def _unreadable(reader: Reader, typed: Passage, error: Exception) -> n.Nodes:
    place = typed.places[0]
    hint = r"check its braces and arguments; write \\ for a backslash that is only text"
    if re.fullmatch(r"\\[A-Za-z]+", typed.text):  # as in the path C:\data\b
        message = f"{typed.text} lacks its argument; its words are kept"
        return n.Text(place, typed.text), reader.warning(message, place, hint)
    reason = reader.plain(getattr(error, "msg", "") or "it ends too soon").splitlines()[0]
    message = f"this LaTeX cannot be read: {reason}"
    if reader.job.dialect.forgives_faults:
        warning = reader.warning(f"{message}; it is shown as typed", place, hint)
        return n.Code(place, reader.plain(typed.text)), warning
    return (reader.error(message, place, hint),)


class LatexReader:
    """Turns pylatexenc's nodes into ours."""

    def __init__(self, reader: Reader, passage: Passage) -> None:
        self.reader = reader
        self.passage = passage
        self.depth = 0
        self.list_depth = 0
        self.caption: list[n.Node] | None = None  # of the float that is being read
        self.unknown_arguments: set[int] = set()  # Offsets where these may start.

    def place(self, node: LatexNode) -> Place:
        return self.passage.place_at(node.pos)

    def source(self, argument: LatexNode) -> str:
        """An argument that is a name or a length, and not prose."""
        return self.reader.plain(source_of(argument))

    def read_all(self, parsed: list[LatexNode]) -> n.Nodes:
        self.depth += 1
        limits.check(self.depth, limits.NESTING, "levels of nesting", self.passage.places[0])
        # A switch, such as \bf, lasts to the end of its group or until another of its kind.
        nodes: list[n.Node] = []
        switched: list[n.Node] = []
        styles: dict[str, str] = {}
        place = self.passage.places[0]
        for node in parsed:
            if style := self._switch(node):
                nodes += _in_style(place, switched, styles)
                switched, place = [], self.place(node)
                for rule in style.split(";"):
                    name, _, value = rule.partition(":")
                    styles[name] = value
            else:
                switched += self.read(node)
        if styles and not nodes and not switched:  # a switch by itself, among Markdown
            switched.append(n.Text(place, ""))
        self.depth -= 1
        return (*nodes, *_in_style(place, switched, styles))

    def read(self, node: LatexNode) -> n.Nodes:
        if node is None or isinstance(node, latexwalker.LatexCommentNode):
            return ()
        if isinstance(node, latexwalker.LatexCharsNode):
            return self._characters(node)
        if isinstance(node, latexwalker.LatexGroupNode):
            content = self.read_all(node.nodelist)
            if node.pos not in self.unknown_arguments:
                return content
            self.unknown_arguments.add(node.pos + node.len)
            return self.in_braces(self.place(node), content)
        if isinstance(node, latexwalker.LatexMacroNode):
            return commands.read(self, node)
        if isinstance(node, latexwalker.LatexEnvironmentNode):
            return environments.read(self, node)
        typed = str(node.latex_verbatim())
        return (
            n.Text(self.place(node), self.reader.plain(vocabulary.LIGATURES.get(typed, typed))),
        )

    def formula(self, node: LatexNode) -> n.Nodes:
        return formulas.read_inline(self.reader, node.latex_verbatim(), self.place(node))

    def colour(self, model: LatexNode, name: LatexNode) -> str:
        defined = self.reader.preamble.colours.get(self.source(name))
        return defined or vocabulary.colour(self.source(model), self.source(name))

    def in_braces(self, place: Place, content: n.Nodes) -> n.Nodes:
        return n.Text(place, "{"), *content, n.Text(place, "}")

    def unknown(self, what: str, node: LatexNode) -> n.Notice:
        return self.reader.warning(f"unknown LaTeX {what}; its words are kept", self.place(node))

    def _switch(self, node: LatexNode) -> str | None:
        if is_command(node, "color") and arguments_of(node):
            return f"color:{self.colour(*arguments_of(node))}"
        if isinstance(node, latexwalker.LatexMacroNode):
            return vocabulary.SWITCHES.get(node.macroname)
        return None

    def _characters(self, node: LatexNode) -> n.Nodes:
        place = self.place(node)
        text = node.chars.replace("`", "‘").replace("'", "’")
        first, *others = re.split(r"\n\s*\n", text)
        nodes = list(self.reader.text(first, place))
        for paragraph in others:
            nodes.append(replace(vocabulary.PARAGRAPH_BREAK, place=place))
            nodes += self.reader.text(paragraph, place)
        return tuple(nodes)


def _in_style(place: Place, nodes: list[n.Node], styles: dict[str, str]) -> n.Nodes:
    if not styles or not nodes:
        return tuple(nodes)
    style = ";".join(f"{name}:{value}" for name, value in styles.items())
    return (n.Span(place, tuple(nodes), n.styled_as(style=style)),)
