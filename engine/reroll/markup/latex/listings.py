"""Code in `lstlisting`, `minted` and `Verbatim`, which no other rule of LaTeX may touch."""

import re
from textwrap import dedent

from markdown_it.token import Token

from reroll.document import nodes as n
from reroll.markup import rules
from reroll.markup.reader import Reader
from reroll.text.passage import Passage
from reroll.text.scanner import Rule, matching
from reroll.text.tex import options_of

_NAMES = "lstlisting|minted|Verbatim"
_LISTING = re.compile(
    rf"\\begin\{{(?P<name>{_NAMES})\}}(?:[ \t]*\[(?P<options>[^\]]*)\])?"
    r"(?:\{(?P<language>[\w+]+)\})?(?P<code>.*?)\\end\{(?P=name)\}",
    re.DOTALL,
)
RULE = Rule("latex_listing", rf"\\begin\{{(?:{_NAMES})\}}", matching(_LISTING.pattern))


def read(reader: Reader, token: Token) -> n.Node:
    place, listing = rules.place(token), _LISTING.match(token.content)
    assert listing
    options = options_of(listing["options"] or "")
    language = reader.plain(listing["language"] or options.get("language", "")).lower()
    attributes = n.styled_as(language) if language else n.Attributes()
    code = n.CodeBlock(
        place, (), attributes, text=dedent(reader.plain(listing["code"])).strip("\n")
    )
    if "caption" not in options:
        return code
    caption = reader.text(reader.lift("latex", Passage.at(place, options["caption"])), place)
    label = n.Attributes(reader.plain(options.get("label", "")))
    return n.Float(place, (code,), label, kind="lst", caption=caption)
