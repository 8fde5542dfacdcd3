"""The constructs that markdown-it and its plugins parse, and that map straight to a node."""

from functools import partial

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.subscript import sub_plugin
from mdit_py_plugins.superscript import superscript_plugin

from reroll.document import nodes as n
from reroll.markup import rules
from reroll.markup.reader import Reader

_STYLES: dict[str, n.Style] = {
    "em_open": "emphasis",
    "strong_open": "strong",
    "s_open": "struck",
    "sub_open": "subscript",
    "sup_open": "superscript",
}
_PARENTS: dict[str, type[n.Parent]] = {
    "blockquote_open": n.Quotation,
    "dl_open": n.DefinitionList,
    "dt_open": n.Term,
    "dd_open": n.Definition,
}


def plugin(md: MarkdownIt) -> None:
    md.enable("strikethrough")
    md.use(deflist_plugin).use(sub_plugin).use(superscript_plugin)
    rules.reads(md, "inline", Reader.children)
    rules.reads(md, "text", lambda reader, token: reader.text(token.content, rules.place(token)))
    rules.reads(md, "softbreak", lambda _, token: n.Text(rules.place(token), "\n"))
    rules.reads(md, "hardbreak", lambda _, token: n.LineBreak(rules.place(token)))
    rules.reads(md, "hr", lambda _, token: n.HorizontalRule(rules.place(token)))
    rules.reads(md, "comment", lambda *_: ())
    for kind, style in _STYLES.items():
        rules.reads(md, kind, partial(_styled, style))
    for kind, parent in _PARENTS.items():
        rules.reads(md, kind, partial(_parent, parent))


def _styled(style: n.Style, reader: Reader, token: Token) -> n.Node:
    return n.Styled(rules.place(token), reader.children(token), style=style)


def _parent(kind: type[n.Parent], reader: Reader, token: Token) -> n.Node:
    return kind(rules.place(token), reader.children(token))
