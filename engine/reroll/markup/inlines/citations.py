"""`[@key, p. 3]`, `[-@key]`, `@key` and `@key [p. 3]`."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from reroll.document import nodes as n
from reroll.markup import rules
from reroll.markup.inlines import references
from reroll.markup.reader import Reader
from reroll.source.formats.metadata import as_list

_KEY = r"@(\w+(?:[-:.+/]\w+)*)"
_LABEL = re.compile(rf"@{references.NAME}")
_ITEM = re.compile(rf"([^@;\[\]]*?)(?<![\w/])(-?){_KEY}([^@;\[\]]*)")
_BRACKETED = re.compile(rf"\[{_ITEM.pattern}(?:;{_ITEM.pattern})*\](?![(\[{{])")
_IN_TEXT = re.compile(rf"(?<![\w/]){_KEY}(?:[ \n]?\[([^@;\[\]^][^@;\[\]]*)\](?![(\[{{]))?")


def plugin(md: MarkdownIt) -> None:
    md.inline.ruler.before("link", "citation", _citation)
    md.inline.ruler.before("reference", "reference_or_citation", _reference_or_citation)
    rules.reads(md, "citation", _read)
    rules.reads(md, "reference_or_citation_open", _read_both_ways)


def _match(state: StateInline, silent: bool) -> re.Match[str] | None:
    if silent or state.src[state.pos] not in "[@" or state.linkLevel:
        return None
    match = _BRACKETED.match(state.src, state.pos, state.posMax)
    job = rules.reader_of(state).job
    lists_works = any(isinstance(work, dict) for work in as_list(job.metadata.get("references")))
    if not match and (job.config.bibliography or lists_works):
        return _IN_TEXT.match(state.src, state.pos, state.posMax)
    return match


def _reference_or_citation(state: StateInline, silent: bool) -> bool:
    """`@fig-x` may be a label or a citation key. Keep both readings until labels are known."""
    match = _match(state, silent)
    if not match or not rules.reader_of(state).job.config.bibliography:
        return False
    if not _LABEL.search(match[0]) or state.env.get("is_reading_labels"):
        return False
    label = _LABEL.match(state.src, state.pos, state.posMax)
    if label and label.end() > match.end():  # it holds a value
        return False
    state.push("reference_or_citation_open", "", 1).content = match[0]
    limit = state.posMax
    state.posMax = match.end()
    state.env["is_reading_labels"] = True
    state.md.inline.tokenize(state)
    state.env["is_reading_labels"] = False
    state.posMax = limit
    state.push("reference_or_citation_close", "", -1)
    return True


def _citation(state: StateInline, silent: bool) -> bool:
    match = _match(state, silent)
    if not match or _LABEL.search(match[0]):
        return False
    state.push("citation", "", 0).content = match[0]
    state.pos = match.end()
    return True


def _read_both_ways(reader: Reader, token: Token) -> n.Node:
    citation = _read(reader, token)
    labels = tuple(work.key for work in citation.works if _LABEL.match(f"@{work.key}"))
    children = reader.children(token)
    return n.ReferenceOrCitation(citation.place, children, citation=citation, labels=labels)


def _read(reader: Reader, token: Token) -> n.Citation:
    place = rules.place(token)
    if in_text := _IN_TEXT.fullmatch(token.content):
        key, locator = in_text.groups()
        work = n.CitedWork(key, after=reader.plain(f", {locator}") if locator else "")
        return n.Citation(place, (work,), names_author=True, typed=reader.plain(token.content))
    works = tuple(
        n.CitedWork(key, reader.plain(before.lstrip()), reader.plain(after), bool(minus))
        for before, minus, key, after in _ITEM.findall(token.content[1:-1])
    )
    return n.Citation(place, works)
