"""Turn markdown-it's tokens into nodes, by the rules of a dialect."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from reroll.document import nodes as n
from reroll.errors import Fault, Place
from reroll.source.job import Job
from reroll.text.passage import END, LIFTED, LIFTED_SLOT, VALUE_SLOT, Passage
from reroll.weave.rendered import Rendered, plain

_ANY_SLOT = re.compile(f"{VALUE_SLOT.pattern}|{LIFTED_SLOT.pattern}")


@dataclass
class Preamble:
    """The LaTeX macros, colours and theorems that the document has defined so far."""

    macros: tuple[str, ...] = ()
    colours: dict[str, str] = field(default_factory=dict)
    unit_options: dict[str, str] = field(default_factory=dict)
    theorems: dict[str, tuple[str, str]] = field(default_factory=dict)  # a noun and a counter
    counters: dict[str, int] = field(default_factory=dict)
    title_block: dict[str, n.Nodes] = field(default_factory=dict)  # for \maketitle


@dataclass
class Reader:
    job: Job
    rendered: Rendered
    md: MarkdownIt
    preamble: Preamble = field(default_factory=Preamble)
    # Math, LaTeX and code, lifted out of the text so that markdown-it leaves them whole.
    lifted: list[Token] = field(default_factory=list)
    env: dict[str, Any] = field(default_factory=dict)  # markdown-it's: link targets and footnotes

    def parse(self, passage: Passage, is_inline: bool) -> list[Token]:
        self.env.update(reader=self, passage=passage)
        if is_inline:
            return self.md.parseInline(passage.text, self.env)
        return self.md.parse(passage.text, self.env)

    def read(self, token: Token) -> n.Nodes:
        made = self.md.options["readers"][token.type](self, token)
        return made if isinstance(made, tuple) else (made,)

    def read_all(self, tokens: list[Token]) -> n.Nodes:
        return self.arranged(tuple(node for token in tokens for node in self.read(token)))

    def children(self, token: Token) -> n.Nodes:
        return self.read_all(token.children or [])

    def arranged(self, siblings: n.Nodes) -> n.Nodes:
        """Run the rules that combine sibling nodes, such as a caption and its table."""
        for arrange in self.md.options["arrangers"]:
            siblings = arrange(siblings)
        return siblings

    def text(self, text: str, place: Place) -> n.Nodes:
        """Turn text into nodes, replacing each slot by the value or token that it stands for."""
        nodes: list[n.Node] = []
        position = 0
        for slot in _ANY_SLOT.finditer(text):
            if slot.start() > position:
                nodes.append(n.Text(place, text[position : slot.start()]))
            if slot[1]:
                nodes += self.read(Token("slot", "", 0, content=slot[1], meta={"place": place}))
            else:
                nodes += self.read(self.lifted[int(slot[2])])
            position = slot.end()
        if position < len(text):
            nodes.append(n.Text(place, text[position:]))
        return tuple(nodes)

    def lift(self, kind: str, passage: Passage, fault: Fault | None = None) -> str:
        """Keep a passage as one token, and give the slot that stands for it."""
        meta = {"place": passage.places[0], "passage": passage, "fault": fault}
        self.lifted.append(Token(kind, "", 0, content=passage.text, meta=meta))
        return f"{LIFTED}{len(self.lifted) - 1}{END}"

    def as_typed(self, text: str) -> str:
        """Text with what was lifted put back. Values stay in their slots."""
        while LIFTED_SLOT.search(text):
            text = LIFTED_SLOT.sub(lambda slot: self.lifted[int(slot[1])].content, text)
        return text

    def plain(self, text: str) -> str:
        """Text as it was typed, with its values filled in."""
        return plain(self.as_typed(text), self.rendered.slots)

    def readable(self, fault: Fault) -> Fault:
        """Fill in the slots in a fault's message and hint."""
        return replace(fault, message=self.plain(fault.message), hint=self.plain(fault.hint))

    def warning(self, message: str, place: Place, hint: str = "") -> n.Notice:
        return n.Notice(place, self.readable(Fault(message, place, hint)))

    def error(self, message: str, place: Place, hint: str = "") -> n.Notice:
        return n.Notice(place, self.readable(Fault(message, place, hint)), is_error=True)
