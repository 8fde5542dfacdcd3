"""Footnotes. A footnote's text is read at its call, the `[^label]` that refers to it."""

import re
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin

from reroll.document import nodes as n
from reroll.errors import Fault, ReportError
from reroll.markup import rules
from reroll.markup.reader import Reader

_CALL = re.compile(r"\[\^[\w-]+\](?![(\[])")


@dataclass
class _Notes:
    texts: dict[str, Token] = field(default_factory=dict)  # by label
    called: set[str] = field(default_factory=set)
    is_reading_one: bool = False


def plugin(md: MarkdownIt) -> None:
    footnote_plugin(md, move_to_end=False)
    md.inline.ruler.after("footnote_ref", "footnote_without_text", _call_without_text)
    md.core.ruler.after("inline", "footnotes", _gather)
    rules.reads(md, "footnote_ref", _read)
    rules.reads(md, "footnote_without_text", _read_without_text)
    rules.reads(md, "footnote_reference_open", lambda *_: ())


def uncalled(reader: Reader) -> list[Fault]:
    notes = _notes(reader)
    return [
        Fault("nothing calls this footnote, so it is left out", rules.place(text))
        for label, text in notes.texts.items()
        if label not in notes.called
    ]


def _notes(reader: Reader) -> _Notes:
    notes: _Notes = reader.env.setdefault("notes", _Notes())
    return notes


def _call_without_text(state: StateInline, silent: bool) -> bool:
    call = _CALL.match(state.src, state.pos, state.posMax)
    if silent or not call:
        return False
    state.push("footnote_without_text", "", 0).content = call[0]
    state.pos = call.end()
    return True


def _read_without_text(reader: Reader, token: Token) -> n.Nodes:
    place, message = rules.place(token), f"the footnote {token.content} has no text"
    hint = f"add a line `{token.content}: …`"
    if not reader.job.dialect.forgives_faults:
        return (reader.error(message, place, hint),)
    return n.Text(place, token.content), reader.warning(message, place, hint)


def _gather(state: StateCore) -> None:
    for token in state.tokens:
        if token.type == "footnote_reference_open":
            _notes(rules.reader_of(state)).texts[token.meta["label"]] = token
        _adopt_inline_notes(state, token)


def _adopt_inline_notes(state: StateCore, parent: Token) -> None:
    """The plugin stores the text of `^[a note]` in `env`. Move it onto the call's token."""
    for token in parent.children or ():
        if token.type == "footnote_ref" and "label" not in token.meta:
            note = state.env["footnotes"]["list"][token.meta["id"]]
            token.content = note["content"]
            token.children = note["tokens"]
        if token.children:
            _adopt_inline_notes(state, token)


def _read(reader: Reader, call: Token) -> n.Node | n.Nodes:
    notes = _notes(reader)
    if notes.is_reading_one:
        place, message = rules.place(call), "a footnote cannot hold a footnote"
        if not reader.job.dialect.forgives_faults:
            raise ReportError(message, place)
        typed = reader.plain(call.content or f"^{call.meta['label']}")
        return n.Text(place, f" [{typed}]"), reader.warning(message, place)
    text = call
    if label := call.meta.get("label"):
        notes.called.add(label)
        text = notes.texts[label]
    notes.is_reading_one = True
    children = reader.children(text)
    notes.is_reading_one = False
    return n.Footnote(rules.place(call), children)
