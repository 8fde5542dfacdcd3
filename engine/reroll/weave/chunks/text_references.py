"""bookdown's `(ref:name)`: a paragraph that starts with one gives the text for all the others."""

import re
from dataclasses import replace

from reroll.document import nodes as n
from reroll.document.tree import rewrite_all
from reroll.text import scanner
from reroll.text.passage import Passage

_NAME = r"\(ref:[-/\w]+\)"
_DEFINITION = re.compile(rf"(?:\A\n?|(?<=\n\n))({_NAME})[ \t]+(\S.*(?:\n[ \t]*\S.*)*)")


def expand(body: Passage, slots: list[n.Node]) -> Passage:
    """The body without the definitions, and with their texts in it and in its slots' captions."""
    if "(ref:" not in body.text:
        return body
    code = [range(span.start, span.end) for span in scanner.scan(body, scanner.CODE)]
    texts: dict[str, str] = {}

    def is_in_code(match: re.Match[str]) -> bool:
        return any(match.start() in span for span in code)

    def define(match: re.Match[str]) -> str:
        if is_in_code(match) or match[1] in texts:
            return match[0]
        texts[match[1]] = " ".join(match[2].split())
        return re.sub(r"[^\n]", " ", match[0])  # so that lines and code stay where they are

    def in_prose(match: re.Match[str]) -> str:
        return match[0] if is_in_code(match) else texts.get(match[0], match[0])

    def in_caption(unread: n.Unread) -> n.Node:
        return replace(unread, text=re.sub(_NAME, lambda m: texts.get(m[0], m[0]), unread.text))

    text = re.sub(_NAME, in_prose, _DEFINITION.sub(define, body.text))
    slots[:] = [rewrite_all((node,), n.Unread, in_caption)[0] for node in slots]
    return Passage(text, body.places)
