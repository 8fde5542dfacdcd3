"""The `@page` rules that depend on the report: its margins, its footer, and its turned pages."""

from reroll.document import nodes as n
from reroll.document.plain import plain_text
from reroll.document.tree import find
from reroll.resolve.formal.landscape import is_landscape
from reroll.source.formats.page_setup import margins_of
from reroll.source.job import Job
from reroll.text.words import Words

# Both leave landscape.WIDTH by landscape.HEIGHT. They are here, and not in print.css, so that a
# plain `@page` in a user's style sheet does not turn the page back under a table set for it.
_LANDSCAPE = {
    "letter": "size: letter landscape; margin: 1in 1in 0.95in",
    "a4": "size: A4 landscape; margin: 21.6mm 34.2mm 22mm",
}
_LONG_MARK = 50  # characters; a longer one is set smaller, to stay clear of the paper's edge


def page_rules(job: Job, document: n.Document) -> str:
    """As CSS, so that they hold under any layout."""
    rules = _page_label(job.words)
    if margins := margins_of(job):
        rules += f"@page {{ margin: {' '.join(f'{side:.3f}in' for side in margins.sides)} }}\n"
    marks = list(find(n.Span, *document.control))
    left = [mark for mark in marks if "classification" not in mark.attributes.classes]
    right = [mark for mark in marks if mark not in left]
    for corner, shown in (("bottom-left", left), ("bottom-right", right)):
        if shown:
            text = " · ".join(map(plain_text, shown))
            style = f"content: {_css_string(text)}; width: 38%; overflow-wrap: anywhere"
            if len(text) > _LONG_MARK:
                style += "; font-size: 7pt; line-height: 1.1"
            rules += f"@page {{ @{corner} {{ {style} }} }}\n"
    if any(map(is_landscape, find(n.Div, *document.body))):
        rules += f"@page landscape {{ {_LANDSCAPE[job.config.paper]} }}\n"
    return rules


def _page_label(words: Words) -> str:
    """The middle of the footer, for print.css."""
    content = []
    for index, part in enumerate(words.parts("page_of")):
        content.append(f"counter({part})" if index % 2 else _css_string(part))
    return f"html {{ --page-label: {' '.join(content)} }}\n"


def _css_string(text: str) -> str:
    """No character of it can end the string, or the `<style>` element."""
    escaped = (letter if letter.isalnum() else f"\\{ord(letter):06x}" for letter in text)
    return f'"{"".join(escaped)}"'
