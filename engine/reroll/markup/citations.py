"""`[@key, p. 3]` and `@key`."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from reroll.document import nodes as n
from reroll.markup import references, rules
from reroll.markup.reader import Reader

_KEY = rf"@(?!{references.NAME})(\w+(?:[-:.+/]\w+)*)"
_ITEM = re.compile(rf"([^@;\[\]]*?)(?<![\w/])-?{_KEY}([^@;\[\]]*)")
_BRACKETED = re.compile(rf"\[{_ITEM.pattern}(?:;{_ITEM.pattern})*\](?![(\[{{])")
_IN_TEXT = re.compile(rf"(?<![\w/]){_KEY}")


def plugin(md: MarkdownIt) -> None:
    md.inline.ruler.before("link", "citation", _citation)
    rules.reads(md, "citation", _read)


def _citation(state: StateInline, silent: bool) -> bool:
    if silent or state.src[state.pos] not in "[@" or state.linkLevel:
        return False
    match = _BRACKETED.match(state.src, state.pos, state.posMax)
    if not match and rules.reader_of(state).job.config.bibliography:
        match = _IN_TEXT.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    state.push("citation", "", 0).content = match[0]
    state.pos = match.end()
    return True


def _read(reader: Reader, token: Token) -> n.Node:
    place = rules.place(token)
    if token.content.startswith("@"):
        return n.Citation(place, (n.CitedWork(token.content[1:]),), names_author=True)
    works = tuple(
        n.CitedWork(key, reader.plain(before.lstrip()), reader.plain(after))
        for before, key, after in _ITEM.findall(token.content[1:-1])
    )
    return n.Citation(place, works)
