"""`@fig-x`, bookdown's `\\@ref(fig:x)`, and links."""

import re
from html import escape
from urllib.parse import quote, unquote

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from reroll.errors import Place
from reroll.markup import rules
from reroll.markup.manuscript import KINDS, Manuscript, canonical
from reroll.markup.rules import Inline
from reroll.text.passage import END, NUMBER, TEXT

NAMED = "{noun}\xa0{number}"

_WORD = rf"[\w{TEXT}{NUMBER}{END}]+"  # it may hold a value
NAME = rf"(?i:{'|'.join(KINDS)}|tab)[-:]{_WORD}(?:[-.]{_WORD})*"
_REFERENCE = re.compile(
    rf"\\@ref\((?P<bookdown>[^()\s]+)\)|(?<![\w/])@(?P<bare>{NAME})"
    rf"|\[(?P<prefix>-|[^\[\]@;]* )?@(?P<bracketed>{NAME})\](?![(\[])"
)


def plugin(md: MarkdownIt) -> None:
    md.inline.ruler.before("escape", "reference", _reference)
    rules.renders(md, "reference", _render)
    rules.renders(md, "link_open", _link)


def _reference(state: StateInline, silent: bool) -> bool:
    if state.src[state.pos] not in "\\@[" or (silent and state.src[state.pos] == "["):
        return False
    if not (match := _REFERENCE.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        token, prefix = state.push("reference", "", 0), (match["prefix"] or "").strip("- ")
        name = match["bookdown"] or match["bare"] or match["bracketed"]
        token.content = name if match["bookdown"] else name[0].lower() + name[1:]
        own = escape(prefix).replace("{", "{{").replace("}", "}}") + "\xa0" * bool(prefix)
        token.info = own + "{number}" if match["bookdown"] or match["prefix"] else NAMED
        if token.content.startswith("eq:") and match["bookdown"]:
            token.info = "({number})"
    state.pos = match.end()
    return True


def _render(manuscript: Manuscript, token: Token, _: Inline) -> str:
    return link(manuscript, token.content, token.info, rules.place(token))


def link(manuscript: Manuscript, name: str, form: str, place: Place) -> str:
    name = canonical(manuscript.plain(name))

    def make() -> str:
        label = manuscript.find(name, place)
        text = form.format(noun=label.noun, number=escape(label.number))
        return f'<a href="#{escape(name)}">{text}</a>' if name in manuscript.labels else text

    return manuscript.later(make, place)


def label_here(manuscript: Manuscript, name: str, place: Place) -> str:
    """A `\\label` in running text names its section."""
    section = manuscript.labels[manuscript.headings[-1].id].number if manuscript.headings else ""
    return f"<span{manuscript.label(name, 'Section', section, place)}></span>"


def _link(manuscript: Manuscript, token: Token, _: Inline) -> str:
    address, place = manuscript.plain(str(token.attrs["href"])), rules.place(token)
    if not address.startswith("#"):
        is_script = re.match(r"\s*(javascript|vbscript|data):", address, re.IGNORECASE)
        encoded = quote(address, safe="%/:?#[]@!$&()*+,;=~'")
        return "<a>" if is_script else f'<a href="{escape(encoded)}">'

    def make() -> str:
        name = unquote(address[1:])
        name = name if name in manuscript.anchors else canonical(name)
        if name and name not in manuscript.anchors:
            manuscript.find(name, place)
        return f'<a href="#{escape(name)}">' if name in manuscript.anchors else "<a>"

    return manuscript.later(make, place)
