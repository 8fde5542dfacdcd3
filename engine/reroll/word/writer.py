"""Write nodes as the blocks of Pandoc's tree."""

from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import Any, Self

from reroll.document import nodes as n
from reroll.publish.html import direction
from reroll.text.words import Words
from reroll.word import css, floats, flow, inlines, listings, lists, tables
from reroll.word import elements as e
from reroll.word.elements import Json
from reroll.word.flow import is_inline
from reroll.word.math import formulas
from reroll.word.ooxml import Layout
from reroll.word.pages.paper import Paper
from reroll.word.parts import Parts
from reroll.word.styles import ACCENT

_STYLES = {
    "callout-title": "Callout Title", "caption": "Caption Above", "table-note": "Table Note",
    "references": "Bibliography", "front-title": "Front Title",
    "algorithm-title": "Algorithm Title",
}  # fmt: skip
_INDENT, _NARROWEST = 22, 72  # points


@dataclass(frozen=True)
class Writer:
    paper: Paper
    size: float  # of the text, in points
    width: float  # of the page's text, or of the cell that is being written
    parts: Parts
    layout: Layout = field(default_factory=Layout)
    wrappers: tuple[n.Parent, ...] = ()  # enclosing nodes whose style applies to each line
    has_both_directions: bool = False
    words: Words = field(default_factory=Words)
    is_in_footnote: bool = False
    list_depth: int = 0
    letter_width: float = 1  # as a multiple of Times New Roman's, by which columns are sized

    @property
    def room(self) -> float:
        return max(self.width - self.layout.left - self.layout.right, 1)

    def with_layout(self, **changes: Any) -> Self:
        return replace(self, layout=replace(self.layout, **changes))

    def indented(self, points: float) -> Self:
        is_full = self.layout.left and self.room - points < _NARROWEST
        return self if is_full else self.with_layout(left=self.layout.left + points)

    def inside(self, width: float, layout: Layout) -> Self:
        """A writer for the inside of a table cell."""
        return replace(self, width=width, layout=layout)

    def afresh(self) -> Self:
        """A writer that inherits no width, style or list depth from the text around it."""
        return replace(self, width=self.paper.text_width, wrappers=(), list_depth=0)

    def write(self, nodes: n.Nodes) -> list[Json]:
        """Words that stand loose among blocks become a paragraph."""
        pieces = flow.pieces(nodes)
        blocks: list[Json] = []
        for piece, following in zip_longest(pieces, pieces[1:]):
            is_tied = following and flow.leans_back(following[0])
            writer = self.with_layout(keeps_with_next=True) if is_tied else self
            if is_inline(piece[0]):
                layout = writer.layout_for(piece)
                blocks.append(e.paragraph(layout, *self.line(piece)))
            else:
                blocks += writer._block(piece[0])
        return blocks

    def line(self, nodes: n.Nodes) -> list[Json]:
        content = inlines.write(self, flow.trimmed(nodes))
        for wrapper in reversed(self.wrappers):
            content = inlines.dressed(self, wrapper, content)
        return content

    def layout_for(self, line: n.Nodes) -> Layout:
        layout, block = self.layout, n.Paragraph(n.UNPLACED, line)
        if self.has_both_directions and direction.is_right_to_left(block):
            layout = replace(layout, is_right_to_left=True)
        has_breaks = any(isinstance(child, n.LineBreak) for child in line)
        if has_breaks and layout.style in ("Body Text", "Compact", "Quote"):
            layout = replace(layout, align=layout.align or "left")  # Word would stretch the line
        return layout

    def bookmark(self, node: n.Parent) -> list[Json]:
        xml = self.parts.place(node.attributes.id)
        return [e.raw_inline(xml)] if xml else []

    def is_framed(self, node: n.Parent) -> bool:
        """Whether its frame goes round whole paragraphs."""
        return "fbox" in node.attributes.classes and not is_inline(node)

    def _block(self, node: n.Node) -> list[Json]:
        match node:
            case n.Math():
                return formulas.write_display(self, node)
            case n.HorizontalRule():
                return [e.paragraph(replace(self.layout, style="Horizontal Rule"))]
            case n.PageBreak():
                return [e.paragraph(Layout("Gap", starts_page=True, keeps_with_next=True))]
            case n.Heading():
                return self._heading(node)
            case n.CodeBlock():
                return listings.write(self, node)
            case n.Float() if node.lead:
                return floats.write(self, node)
            case n.Parent():
                return [*self._anchor(node), *self._styled_as(node)._parent(node)]
        raise TypeError(f"a {type(node).__name__} should not have reached the writer")

    def _anchor(self, node: n.Parent) -> list[Json]:
        """Word allows a bookmark between two paragraphs."""
        xml = self.parts.place(node.attributes.id)
        return [e.raw_block(xml)] if xml else []

    def _styled_as(self, node: n.Parent) -> Self:
        classes = node.attributes.classes
        style = next((_STYLES[name] for name in classes if name in _STYLES), self.layout.style)
        inner = self.with_layout(style=style, align=css.alignment(node) or self.layout.align)
        if "step" in classes:  # A line of pseudocode that wraps hangs under its own start.
            hang = css.points(css.declared(node).get("padding-left"), 0)
            inner = inner.with_layout(style="Compact", left=inner.layout.left + hang, hanging=hang)
        return replace(inner, wrappers=(*self.wrappers, node))

    def _parent(self, node: n.Parent) -> list[Json]:
        classes = node.attributes.classes
        match node:
            case n.Float():
                return floats.write(self, node)
            case n.Columns():
                return floats.side_by_side(self, node)
            case n.Table():
                return tables.write(self, node, self._kind_of_table())
            case n.ItemList():
                return lists.write(self, node)
            case n.Term():
                return self.with_layout(style="Definition Term").write(node.children)
            case n.Definition():
                return self.indented(_INDENT).write(node.children)
            case n.Quotation():
                return self.indented(_INDENT).with_layout(style="Quote").write(node.children)
            case n.Span() if "vspace" in classes:
                height = css.points(css.declared(node).get("height"), 0)
                return [e.gap(min(height, self.paper.tallest_picture))]
            case n.Div() if "answer" in classes or "callout" in classes:
                return floats.write_box(self, node, "Answer" if "answer" in classes else "Callout")
            case _ if self.is_framed(node):
                return floats.write_box(self, node, "Box")
            case n.Div() if "algorithm" in classes:
                return floats.write_box(self, node, "Algorithm")
            case n.Div() if "question" in classes:
                return self._hanging(node.children)
            case n.Div() if "hanging" in classes:  # a list of works
                return [block for work in node.children for block in self._hanging((work,))]
            case n.Div() if "whole" in classes:
                tied = self.with_layout(keeps_with_next=True)
                return tied.write(node.children[:-1]) + self.write(node.children[-1:])
        return self.write(node.children)

    def _kind_of_table(self) -> str:
        """A table's kind comes from the class of the div around it."""
        classes = (name for wrapper in self.wrappers for name in wrapper.attributes.classes)
        return next((name for name in classes if name in tables.KINDS), "")

    def _hanging(self, nodes: n.Nodes) -> list[Json]:
        inner = self.indented(_INDENT)
        line, rest = flow.first_line(nodes)
        layout = replace(inner.layout_for(line), hanging=inner.layout.left - self.layout.left)
        return [e.paragraph(layout, *inner.line(line)), *inner.write(rest)]

    def _heading(self, heading: n.Heading) -> list[Json]:
        classes = heading.attributes.classes
        is_unlisted = "unlisted" in classes and heading.level <= 2
        style = f"{'Unlisted' if is_unlisted else 'Heading'} {min(heading.level, 6)}"
        inner = replace(self, layout=Layout(style, starts_page="new-page" in classes))
        line, rest = flow.first_line(heading.children)
        content = self.bookmark(heading)
        if heading.lead:
            lead = e.text(f"{heading.lead}\u2002")
            accent = self.parts.coloured(ACCENT, "") if "problem" in classes else ""
            content.append(e.styled(accent, lead) if accent else lead)
        blocks = [e.paragraph(inner.layout_for(line), *content, *inner.line(line))]
        if heading.points:  # on the heading's line, they would get into Word's contents
            blocks.append(e.paragraph(Layout("Points"), e.text(heading.points)))
        return blocks + self.write(rest)
