r"""Macros that open or close an environment, such as `\beq` for `\begin{equation}`.

They are written out before the text is cut into pieces, or the environment's end would be missed.
"""

import re

from reroll.markup.reader import Reader
from reroll.text import scanner
from reroll.text.passage import Passage

_DEFINITION = re.compile(
    r"\\(?:(?:re)?newcommand|providecommand|def)\*?\s*\{?(?P<name>\\[A-Za-z]+)\}?\s*"
    r"\{ *(?P<edge>\\(?:begin|end)\{[A-Za-z]+\*?\}(?:\[[^\[\]{}\n]*\])?) *\}"
)


def write_out(reader: Reader, passage: Passage) -> Passage:
    edges = {
        definition["name"]: definition["edge"]
        for definition in _DEFINITION.finditer("\n".join(reader.preamble.macros))
    }
    text = passage.text
    if not edges and not _DEFINITION.search(text):
        return passage
    parts, position = [], 0
    # The scanner tells LaTeX from code and comments, which stay as they are.
    for span in scanner.scan(passage, reader.md.options["spans"], True):
        if span.kind != "latex":
            continue
        source = text[span.start : span.end]
        if definition := _DEFINITION.fullmatch(source):
            edges[definition["name"]] = definition["edge"]
        elif (command := re.match(r"\\[A-Za-z]+", source)) and command[0] in edges:
            parts += [text[position : span.start], edges[command[0]]]
            position = span.start + command.end()
    return Passage("".join(parts) + text[position:], passage.places)
