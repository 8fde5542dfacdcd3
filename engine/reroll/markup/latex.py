"""The text LaTeX of homework sheets, as HTML. What is not known keeps its words, with a warning."""

import re
from html import escape

from pylatexenc.latexwalker import (
    LatexCharsNode,
    LatexCommentNode,
    LatexEnvironmentNode,
    LatexGroupNode,
    LatexMacroNode,
)

from reroll import limits
from reroll.errors import Fault, Place, ReportError
from reroll.markup import (
    citations,
    headings,
    images,
    latex_syntax,
    latex_tree,
    math,
    references,
    table_layout,
)
from reroll.markup import latex_vocabulary as vocabulary
from reroll.markup.attributes import Attributes, css_length
from reroll.markup.latex_tree import Node, arguments_of, is_command, source_of, split_at
from reroll.markup.lifting import lift
from reroll.markup.manuscript import Lifted, Manuscript, too_deep
from reroll.source import dates
from reroll.text import scanner
from reroll.text.passage import LIFTED_SLOT, VALUE_SLOT, Passage

_NO_COMMENT = re.compile(rf"(?:\d|{VALUE_SLOT.pattern})%|\\(?:url|href)\{{[^{{}}]*\}}")
_TAKEN = "", ""  # a float's caption and label, once they have been used


def convert(manuscript: Manuscript, lifted: Lifted) -> str:
    source = latex_syntax.take_definitions(manuscript, lifted.source)
    passage = lift(manuscript, Passage(source, manuscript.passage(lifted).places), scanner.MATH)
    expanded = latex_syntax.expand(manuscript, passage.text, lifted.place)
    passage = lift(manuscript, Passage(expanded, passage.places), scanner.MATH)
    text = _NO_COMMENT.sub(lambda found: re.sub(r"(?<!\\)%", r"\\%", found[0]), passage.text)
    try:
        nodes = latex_tree.parse(text)
    except RecursionError:
        raise too_deep(lifted.place) from None
    except latex_tree.UNREADABLE as error:
        return _unreadable(manuscript, lifted, error)
    if latex_tree.splits_a_slot(nodes):
        hint = "put braces round it"
        raise ReportError("a formula or a value is the argument of a command", lifted.place, hint)
    return _Converter(manuscript, Passage(text, passage.places)).nodes(nodes)


def _unreadable(manuscript: Manuscript, lifted: Lifted, error: Exception) -> str:
    hint = r"check its braces and arguments; write \\ for a backslash that is only text"
    if re.fullmatch(r"\\[A-Za-z]+", lifted.source):  # as in the path C:\data\b
        message = f"{lifted.source} lacks its argument; its words are kept"
        manuscript.warnings.append(Fault(message, lifted.place, hint))
        return lifted.source
    reason = manuscript.plain(getattr(error, "msg", "") or "it ends too soon").splitlines()[0]
    raise ReportError(f"this LaTeX cannot be read: {reason}", lifted.place, hint) from None


class _Converter:
    def __init__(self, manuscript: Manuscript, passage: Passage) -> None:
        self.manuscript, self.passage = manuscript, passage
        self.depth = 0
        self.caption: tuple[str, str] | None = None  # of the float being read, and its label

    def place(self, node: Node) -> Place:
        return self.passage.place_at(node.pos)

    def nodes(self, nodes: list[Node]) -> str:
        self.depth += 1
        limits.check(self.depth, limits.NESTING, "levels of nesting", self.passage.places[0])
        html, switches = [], 0
        for node in nodes:
            if style := self.switch(node):  # it lasts to the end of its group
                html.append(f'<span style="{style}">')
                switches += 1
            else:
                html.append(self.node(node))
        self.depth -= 1
        return "".join(html) + "</span>" * switches

    def switch(self, node: Node) -> str | None:
        if is_command(node, "color") and arguments_of(node):
            return f"color:{self.colour(*arguments_of(node))}"
        return vocabulary.SWITCHES.get(node.macroname) if isinstance(node, LatexMacroNode) else None

    def node(self, node: Node) -> str:
        if node is None or isinstance(node, LatexCommentNode):
            return ""
        if isinstance(node, LatexCharsNode):
            return self.characters(node.chars)
        if isinstance(node, LatexGroupNode):
            return self.nodes(node.nodelist)
        if isinstance(node, LatexMacroNode):
            return self.command(node)
        if isinstance(node, LatexEnvironmentNode):
            return self.environment(node)
        text = str(node.latex_verbatim())
        return self.manuscript.attribute(vocabulary.LIGATURES.get(text, text))

    def characters(self, text: str) -> str:
        def formula(slot: re.Match[str]) -> str:
            lifted = self.manuscript.lifted[int(slot[1])]
            typeset = math.inline if lifted.kind == "inline" else math.display
            return typeset(self.manuscript, lifted)

        html = escape(text.replace("`", "‘").replace("'", "’"))
        return LIFTED_SLOT.sub(formula, re.sub(r"\n\s*\n", '<span class="par"></span>', html))

    def colour(self, model: Node, name: Node) -> str:
        named = self.manuscript.colours.get(source_of(name))
        return named or vocabulary.colour(source_of(model), source_of(name))

    def command(self, node: Node) -> str:
        name, given = node.macroname, arguments_of(node)
        if name in vocabulary.WRAPPERS:
            return vocabulary.WRAPPERS[name].format(self.node(given[-1] if given else None))
        if name in vocabulary.CONSTANTS:
            return vocabulary.CONSTANTS[name] + (node.macro_post_space and " ")
        if vocabulary.MATH_ONLY.fullmatch(name):
            return self.formula(node)
        if name == "today" and (today := self.manuscript.job.config.today):
            return dates.spell(today)
        if name == "verb" and node.nodeargd:
            return f"<code>{self.manuscript.attribute(node.nodeargd.verbatim_text)}</code>"
        # A command that is itself an argument, as in \textbf\href, comes without its own.
        html = self.appearance(name, given) if given else None
        if given and html is None:
            html = self.structure(name, given, self.place(node))
        return self.unknown(node) if html is None else html

    def formula(self, node: Node) -> str:
        tex = self.manuscript.unlifted(node.latex_verbatim())
        return math.inline(self.manuscript, Lifted("inline", f"${tex}$", self.place(node)))

    def appearance(self, name: str, given: list[Node]) -> str | None:
        """Colours, boxes and spaces."""
        last = given[-1]
        match name:
            case "textcolor":
                return f'<span style="color:{self.colour(*given[:2])}">{self.node(last)}</span>'
            case "definecolor":
                self.manuscript.colours[source_of(given[0])] = self.colour(*given[1:])
                return ""
            case "colorbox":
                colour = self.colour(None, given[0])
                return f'<span style="background:{colour}">{self.node(last)}</span>'
            case "fbox" | "framebox":
                content = self.node(last)
                return f'<span class="fbox{" tall" * ("parbox" in content)}">{content}</span>'
            case "parbox":
                return self.box(source_of(given[1]), self.node(last))
            case "vspace" | "hspace":
                side = "height" if name == "vspace" else "width"
                length = css_length(source_of(last)) or "0"
                return f'<span class="{name}" style="{side}:{length}"></span>'
            case "rule":
                length = css_length(source_of(given[1])) or "0"
                return f'<span class="hspace rule" style="width:{length}"></span>'
        return None

    def structure(self, name: str, given: list[Node], place: Place) -> str | None:
        """Links, labels, citations, headings and images."""
        manuscript, last = self.manuscript, given[-1]
        match name:
            case "url" | "href":
                address = manuscript.attribute(re.sub(r"\\([%#&_])", r"\1", source_of(given[0])))
                return f'<a href="{address}">{address if name == "url" else self.node(last)}</a>'
            case "ref" | "eqref" | "autoref" | "cref" | "Cref":
                form = {"ref": "{number}", "eqref": "({number})"}.get(name, references.NAMED)
                return references.link(manuscript, source_of(last), form, place)
            case "label" if self.caption:  # its float has taken it
                return ""
            case "label":
                return references.label_here(manuscript, source_of(last), place)
            case "cite" | "citep" | "citet":
                keys, note = source_of(last).split(","), latex_syntax.words(source_of(given[0]))
                notes = [""] * (len(keys) - 1) + [note and f", {note}"]
                cited = [(key.strip(), "", after) for key, after in zip(keys, notes, strict=True)]
                return citations.cite(manuscript, cited, place)
            case "section" | "subsection" | "subsubsection":
                attributes = Attributes(classes=["unnumbered"] * bool(given[0]))
                text = latex_syntax.words(manuscript.plain(source_of(last)))
                level = name.count("sub") + 1
                return headings.heading(manuscript, level, self.node(last), text, attributes, place)
            case "includegraphics":
                sizes = dict(re.findall(r"(\w+)\s*=\s*([^,]+)", source_of(given[1])))
                return images.image(
                    manuscript, source_of(last), "", Attributes(values=sizes), place
                )
        return None

    def unknown(self, node: Node) -> str:
        content = "".join(map(self.node, arguments_of(node)))
        may_be_symbol = len(node.macroname) == 1 or not content
        if may_be_symbol and (symbol := latex_syntax.words(node.latex_verbatim().rstrip())):
            return escape(symbol) + (node.macro_post_space and " ")
        self.warn(f"unknown LaTeX command \\{node.macroname}", node)
        follows = self.passage.text[node.pos + node.len :][:1]
        return content or (
            "" if follows == "{" else self.manuscript.attribute(node.latex_verbatim())
        )

    def warn(self, message: str, node: Node) -> None:
        self.manuscript.warnings.append(Fault(f"{message}; its words are kept", self.place(node)))

    def box(self, width: str, content: str) -> str:
        return f'<span class="parbox" style="width:{css_length(width) or "100%"}">{content}</span>'

    def environment(self, node: Node) -> str:
        name = node.environmentname.rstrip("*")
        if name in vocabulary.BLOCKS:
            return vocabulary.BLOCKS[name].format(self.nodes(node.nodelist))
        if vocabulary.MATH_ONLY.fullmatch(name):
            return self.formula(node)
        match name:
            case "itemize" | "enumerate" | "description":
                return self.items(node)
            case "tabular" | "tabularx" | "longtable":
                return self.tabular(node)
            case "table" | "figure":
                return self.floating(node, name)
            case "minipage":
                return self.box(source_of(arguments_of(node)[-1]), self.nodes(node.nodelist))
            case "verbatim":
                return f"<pre>{self.manuscript.attribute(node.nodeargd.verbatim_text)}</pre>"
        self.warn(f"unknown LaTeX environment {name}", node)
        return (
            f"<div>{''.join(map(self.node, arguments_of(node)))} {self.nodes(node.nodelist)}</div>"
        )

    def items(self, node: Node) -> str:
        before, *runs = split_at(node.nodelist, lambda child: is_command(child, "item"))
        html = []
        for item, *content in runs:
            marker = self.node(next(iter(arguments_of(item)), None))
            own = f' class="own-marker"><b>{marker}</b> ' if marker else ">"
            html.append(f"<li{own}{self.nodes(content)}</li>")
        tag = "ol" if node.environmentname == "enumerate" else "ul"
        style = vocabulary.list_style(source_of(next(iter(arguments_of(node)), None)))
        return f'{self.nodes(before)}<{tag} class="{style}">{"".join(html)}</{tag}>'

    def tabular(self, node: Node) -> str:
        columns = re.sub(r"\{[^{}]*\}", "", source_of(arguments_of(node)[-1]))
        aligns = [
            {"c": "center", "r": "right"}.get(c, "left") for c in re.findall("[lcrpmbX]", columns)
        ]
        rows = []
        for run in split_at(node.nodelist, lambda child: is_command(child, "\\")):
            content = [child for child in run if not is_command(child, "\\")]
            cells = split_at(content, lambda child: child.latex_verbatim() == "&")
            row = [self.cell(cell[bool(index) :]) for index, cell in enumerate(cells)]
            if any(cell.html for cell in row):
                rows.append(row)
        caption, label = self.caption or _TAKEN
        self.caption = self.caption and _TAKEN
        return table_layout.table(self.manuscript, rows, aligns, caption, label, self.place(node))

    def cell(self, nodes: list[Node]) -> table_layout.Cell:
        if wide := next((node for node in nodes if is_command(node, "multicolumn")), None):
            span, _, content = arguments_of(wide)
            count = int(source_of(span)) if re.fullmatch(r"[1-9]\d?", source_of(span)) else 1
            return table_layout.Cell(self.node(content), count)
        return table_layout.Cell(self.nodes(nodes).strip())

    def floating(self, node: Node, kind: str) -> str:
        captions = [
            arguments_of(child)[-1] for child in node.nodelist if is_command(child, "caption")
        ]
        body = [child for child in node.nodelist if not is_command(child, "caption")]
        label = re.search(r"\\label\{([^{}]*)\}", node.latex_verbatim())
        self.caption = _TAKEN
        caption = "".join(map(self.node, captions)), label[1] if label else ""
        self.caption = caption if kind == "table" else _TAKEN
        content = self.nodes(body)
        is_set = kind == "table" and self.caption == _TAKEN  # by the tabular inside it
        self.caption = None
        if is_set:
            return content
        return images.figure(self.manuscript, content, *caption, self.place(node))
