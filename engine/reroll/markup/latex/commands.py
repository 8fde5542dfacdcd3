"""The commands of text LaTeX."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from reroll.document import nodes as n
from reroll.document.tree import find, rewrite_all
from reroll.errors import Place
from reroll.markup.inlines import images
from reroll.markup.latex import vocabulary
from reroll.markup.latex.tree import LatexNode, arguments_of, source_of
from reroll.source.config import dates
from reroll.text.lengths import css_length
from reroll.text.tex import words

if TYPE_CHECKING:
    from reroll.markup.latex.reading import LatexReader

_TITLE_PARTS = ("title", "author", "date")


def read(latex: "LatexReader", command: LatexNode) -> n.Nodes:
    name, given, place = command.macroname, arguments_of(command), latex.place(command)
    last = given[-1] if given else None
    if name in vocabulary.PLAIN_WRAPPERS:
        return latex.read(last)
    if name in vocabulary.WRAPPERS:
        return (replace(vocabulary.WRAPPERS[name], place=place, children=latex.read(last)),)
    if name in vocabulary.CONSTANTS:
        return replace(vocabulary.CONSTANTS[name], place=place), *_space_after(command, place)
    if vocabulary.MATH_ONLY.fullmatch(name):
        return latex.formula(command)
    if name == "today" and (today := latex.reader.job.config.today):
        return (n.Text(place, dates.spell(today, words=latex.reader.job.words)),)
    if name == "verb" and command.nodeargd:
        return (n.Code(place, latex.reader.plain(command.nodeargd.verbatim_text)),)
    if name == "paragraph":
        return n.Styled(place, latex.read(last), style="strong"), n.Text(place, " ")
    # A command that is itself an argument, as in \textbf\href, comes without its own.
    if given and name in ("caption", "subcaption", "captionof") and latex.caption is not None:
        latex.caption += latex.read(last)
        return ()
    if given and name in _TITLE_PARTS:
        latex.reader.preamble.title_block[name] = latex.read(last)
        return ()
    if name == "maketitle":
        return _title_block(latex.reader.preamble.title_block, place)
    if given and name == "definecolor":
        latex.reader.preamble.colours[latex.source(given[0])] = latex.colour(*given[1:])
        return ()
    if given:
        node = _appearance(latex, name, given, place) or _structure(latex, name, given, place)
        if node:
            return (node,)
    return _unknown(latex, command)


def _title_block(parts: dict[str, n.Nodes], place: Place) -> n.Nodes:
    """What `\\title` and its kin gave. The front matter's title is already at the top."""
    lines = tuple(
        n.Paragraph(place, parts.pop(name), n.styled_as(name))
        for name in _TITLE_PARTS
        if name in parts
    )
    return (n.Div(place, lines, n.styled_as("title-block")),) if lines else ()


def box(place: Place, width: str, content: n.Nodes) -> n.Node:
    style = f"width:{css_length(width) or '100%'}"
    return n.Span(place, content, n.styled_as("parbox", style=style))


def _space_after(command: LatexNode, place: Place) -> n.Nodes:
    return (n.Text(place, " "),) if command.macro_post_space else ()


def _appearance(
    latex: "LatexReader", name: str, given: list[LatexNode], place: Place
) -> n.Node | None:
    """Colours, boxes and spaces."""
    last = given[-1]
    match name:
        case "textcolor":
            style = f"color:{latex.colour(given[0], given[1])}"
            return n.Span(place, latex.read(last), n.styled_as(style=style))
        case "colorbox":
            style = f"background:{latex.colour(None, given[0])}"
            return n.Span(place, latex.read(last), n.styled_as(style=style))
        case "fcolorbox":
            frame_colour, ground = (latex.colour(None, colour) for colour in given[:2])
            style = f"border-color:{frame_colour};background:{ground}"
            return n.Span(place, latex.read(last), n.styled_as("fbox", style=style))
        case "fbox" | "framebox":
            frame = n.Span(place, latex.read(last), n.styled_as("fbox"))
            is_tall = any("parbox" in span.attributes.classes for span in find(n.Span, frame))
            return frame.with_class("tall") if is_tall else frame
        case "parbox":
            return box(place, latex.source(given[-2]), latex.read(last))
        case "vspace" | "hspace":
            side = "height" if name == "vspace" else "width"
            length = css_length(latex.source(last)) or "0"
            return n.Span(place, (), n.styled_as(name, style=f"{side}:{length}"))
        case "rule":
            length = css_length(latex.source(given[1])) or "0"
            return n.Span(place, (), n.styled_as("hspace", "rule", style=f"width:{length}"))
    return None


def _structure(
    latex: "LatexReader", name: str, given: list[LatexNode], place: Place
) -> n.Node | None:
    """Links, labels, citations, headings and images."""
    last = given[-1]
    match name:
        case "url" | "href":
            address = latex.reader.plain(re.sub(r"\\([%#&_])", r"\1", source_of(given[0])))
            text = (n.Text(place, address),) if name == "url" else latex.read(last)
            return n.Link(place, text, address=address)
        case "ref" | "eqref":
            return n.Reference(place, latex.source(last), prefix="", has_brackets=name == "eqref")
        case "autoref" | "cref" | "Cref":
            return n.Reference(place, latex.source(last))
        case "label" if not latex.source(last):  # stargazer's, when it is given none
            return n.Text(place, "")
        case "label":
            return n.Anchor(place, (), n.Attributes(latex.source(last)))
        case "cite" | "citep" | "citet":
            works = [n.CitedWork(key.strip()) for key in latex.source(last).split(",")]
            if note := latex.reader.plain(words(source_of(given[0]))):
                works[-1] = replace(works[-1], after=f", {note}")
            names_author = name == "citet" and latex.reader.job.dialect.cites_by_author
            return n.Citation(place, tuple(works), names_author, typed=f"[@{works[0].key}?]")
        case "section" | "subsection" | "subsubsection":
            heading = n.Heading(place, latex.read(last), level=name.count("sub") + 1)
            has_star = given[0] is not None
            return heading.with_class("unnumbered") if has_star else heading
        case "subfloat" | "subfigure":
            content = latex.read(last)
            labels = [anchor.attributes.id for anchor in find(n.Anchor, *content)]
            content = rewrite_all(content, n.Anchor, lambda _: ())
            attributes = n.Attributes(labels[0] if labels else "")
            caption = latex.read(given[1] or given[0])
            return n.Float(place, content, attributes, kind="fig", caption=caption)
        case "captionof":
            is_table = latex.source(given[0]) == "table"
            return n.Float(place, kind="tbl" if is_table else "fig", caption=latex.read(last))
        case "includegraphics":
            sizes = dict(re.findall(r"(\w+)\s*=\s*([^,]+)", latex.source(given[1])))
            picture = images.picture(latex.reader, source_of(last), place)
            return replace(picture, attributes=n.Attributes(values=sizes))
    return None


def _unknown(latex: "LatexReader", command: LatexNode) -> n.Nodes:
    place, typed = latex.place(command), command.latex_verbatim()
    given = [nodes for argument in arguments_of(command) if (nodes := latex.read(argument))]
    content = tuple(node for nodes in given for node in latex.in_braces(place, nodes))
    may_be_symbol = len(command.macroname) == 1 or not content
    if may_be_symbol and (symbol := words(typed.rstrip())):
        return *latex.reader.text(symbol, place), *_space_after(command, place)
    warning = latex.unknown(f"command \\{command.macroname}", command)
    has_words_after = latex.passage.text.startswith("{", command.pos + command.len)
    if content or has_words_after:
        # Keep the braces, or \nicefrac{1}{2} would read 12.
        name = n.Span(place, (n.Text(place, f"\\{command.macroname}"),), n.styled_as("stand-in"))
        latex.unknown_arguments.add(command.pos + command.len)
        return name, *content, warning
    return n.Text(place, latex.reader.plain(typed)), warning
