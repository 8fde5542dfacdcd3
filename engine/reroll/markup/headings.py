"""Numbered sections, lettered appendices, and the headings of problems."""

import re
from html import escape, unescape

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from reroll.errors import Place
from reroll.markup import problems, rules
from reroll.markup.attributes import Attributes, split_trailing
from reroll.markup.latex_syntax import words
from reroll.markup.manuscript import Heading, Manuscript
from reroll.markup.rules import Inline
from reroll.text.passage import LIFTED_SLOT


def plugin(md: MarkdownIt) -> None:
    md.core.ruler.before("inline", "heading_attributes", _take_attributes)
    md.core.ruler.push("headings", _gather)
    rules.renders(md, "heading", _render)


def _take_attributes(state: StateCore) -> None:
    for opening, text in zip(state.tokens, state.tokens[1:], strict=False):
        if opening.type == "heading_open":
            text.content, opening.meta["attributes"] = split_trailing(text.content)


def _gather(state: StateCore) -> None:
    """Make each heading one token."""
    has_own_pages = state.env["manuscript"].job.config.page_per_problem
    tokens: list[Token] = []
    for token in state.tokens:
        if token.type != "heading_close":
            tokens.append(token)
            continue
        text, opening = tokens.pop(), tokens.pop()
        if has_own_pages and opening.meta["attributes"].id.startswith("prb-"):
            # The page starts at the section's heading, which would otherwise be left behind.
            has_heading = tokens and tokens[-1].type == "heading"
            (tokens[-1] if has_heading else opening).meta["attributes"].classes.append("new-page")
        tokens.append(Token("heading", opening.tag, 0, meta=opening.meta | {"text": text}))
    state.tokens[:] = tokens


def _render(manuscript: Manuscript, token: Token, inline: Inline) -> str:
    text, attributes = token.meta["text"], token.meta["attributes"]
    level, reading = int(token.tag[1]), plain_text(manuscript, text)
    return heading(manuscript, level, inline(text), reading, attributes, rules.place(token))


def plain_text(manuscript: Manuscript, token: Token) -> str:
    """Inline Markdown as it reads, for a bookmark or a description."""
    kinds = {"text": "", "code_inline": "", "softbreak": " ", "hardbreak": " "}
    text = "".join(
        kinds[child.type] or child.content for child in token.children or () if child.type in kinds
    )
    text = LIFTED_SLOT.sub(lambda slot: _reading(manuscript, int(slot[1])), text)
    return " ".join(manuscript.plain(text).split())


def _reading(manuscript: Manuscript, index: int) -> str:
    lifted = manuscript.lifted[index]
    if lifted.kind == "comment":
        return ""
    is_simple = re.fullmatch(r"\$[^\\{}]*\$", lifted.source)
    return lifted.source[1:-1] if is_simple else words(lifted.source)


def heading(
    manuscript: Manuscript,
    typed_level: int,
    html: str,
    text: str,
    attributes: Attributes,
    place: Place,
) -> str:
    name = manuscript.plain(attributes.id) or _fresh_name(manuscript, text)
    is_problem, is_appendix = name.startswith("prb-"), "appendix" in attributes.classes
    is_counted = not (is_problem or is_appendix or "unnumbered" in attributes.classes)
    level, number = _position(manuscript, 1 if is_appendix else typed_level, is_counted)
    if manuscript.problem and level <= manuscript.problem[1]:
        manuscript.problem = None
    noun, shown, after = "Section", number if manuscript.job.config.number_sections else "", ""
    if is_problem:
        noun, (number, after) = "Problem", problems.begin(manuscript, name[4:], level, place)
    elif is_appendix:
        noun, number = "Appendix", chr(ord("A") + int(manuscript.count("appendix")) - 1)
        manuscript.outline[:] = [(1, number)]
    shown = f"{noun} {number}" if is_problem or is_appendix else shown
    anchor = manuscript.label(name, noun, number or f"“{text}”", place)
    is_listed = "unlisted" not in attributes.classes
    entry = re.sub(r'<span class="footnote">.*</span>|</?a\b[^>]*>| id="[^"]*"', "", html)
    manuscript.headings.append(
        Heading(level, unescape(anchor[5:-1]), shown, entry, text, is_listed)
    )
    bookmark = escape(f"{shown}{': ' if ' ' in shown else ' '}{text}".strip(": "))
    label = f'<span class="number">{shown}</span> ' if shown else ""
    classes = attributes.html(manuscript, *["problem"] * is_problem)
    return (
        f'<h{level}{anchor}{classes} data-bookmark="{bookmark}">{after}{label}{html}</h{level}>\n'
    )


def _position(manuscript: Manuscript, typed_level: int, is_counted: bool) -> tuple[int, str]:
    """A heading's depth, with no level skipped, and its number."""
    outline, last = manuscript.outline, ""
    while outline and outline[-1][0] >= typed_level:
        last = outline.pop()[1]
    count = int(last) if last.isdigit() else 0
    outline.append((typed_level, str(count + is_counted)))
    number = ".".join(part for _, part in outline).removeprefix("0.")
    return len(outline), number if is_counted else ""


def _fresh_name(manuscript: Manuscript, text: str) -> str:
    """Pandoc's identifier for a heading that was given none."""
    stem = re.sub(r"[^\w.-]", "", "-".join(text.lower().split()))
    stem = re.sub(r"^[\W\d_]+", "", stem).replace("prb-", "prb_", 1) or "section"
    repeats = int(manuscript.count(f"heading {stem}")) - 1
    name = f"{stem}-{repeats}" if repeats else stem
    return _fresh_name(manuscript, text) if name in manuscript.labels else name
