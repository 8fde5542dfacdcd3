"""Images. Those that have a paragraph to themselves are figures."""

from dataclasses import replace

from markdown_it import MarkdownIt
from markdown_it.token import Token

from reroll.document import nodes as n
from reroll.document.plain import is_blank, plain_text
from reroll.errors import Place
from reroll.markup import attributes, rules
from reroll.markup.blocks import captions
from reroll.markup.reader import Reader
from reroll.text.passage import VALUE_SLOT


def plugin(md: MarkdownIt) -> None:
    rules.reads(md, "image", _read)


def _read(reader: Reader, token: Token) -> n.Node:
    found = picture(reader, str(token.attrs["src"]), rules.place(token))
    return replace(found, children=reader.children(token), attributes=attributes.of(reader, token))


def picture(reader: Reader, address: str, place: Place) -> n.Picture:
    """Return the computed figure if the address is a slot, or else a picture of that file."""
    if slot := VALUE_SLOT.fullmatch(address):
        placed = reader.rendered.slots[int(slot[1])]
        if isinstance(placed, n.Picture):
            return replace(placed, place=place)
    return n.Picture(place, address=reader.plain(address))


def as_figures(reader: Reader, paragraph: n.Nodes) -> n.Nodes:
    """Turn a paragraph into figures if it is one image, or several with captions."""
    shown = [node for node in paragraph if not is_blank(node)]
    pictures = [node for node in shown if isinstance(node, n.Picture)]
    if len(pictures) < len(shown):
        return ()
    has_labels = all(found.attributes.id for found in pictures)
    if not reader.md.options["captions_images"] and not has_labels:
        # Here the text is only alt text, often “image.png”.
        if len(pictures) > 1:
            return ()
        return (n.Float(pictures[0].place, (pictures[0],), kind="fig"),)
    if len(pictures) > 1 and not all(found.children for found in pictures):
        return ()
    return tuple(map(_figure, pictures))


def _figure(found: n.Picture) -> n.Float:
    caption, label = captions.split_label(found.children, found.attributes.id)
    description = n.Text(found.place, plain_text(*caption))
    content = replace(found, children=(description,)).with_id("")
    return n.Float(found.place, (content,), n.Attributes(label), kind="fig", caption=caption)
