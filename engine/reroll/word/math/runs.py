"""The letters, numbers, signs and spaces of a Word equation."""

import re
import unicodedata
from contextlib import suppress
from xml.etree.ElementTree import Element

from reroll.word.css import colour_of
from reroll.word.ooxml import escaped, w

RELATIONS = set("=<>≤≥≠≈∼≃≡∝∈∉⊂⊆⊃⊇→←↔⇒⇐⇔≪≫∣")
SIGNS = set("+−±∓")
_PRODUCTS = set("×⋅÷∪∩")
# mhchem's arrows and bonds have codes of their own in MathJax's font.
_CHEMICAL = str.maketrans(
    "\ue408\ue409\ue40a\ue428\ue429\ue42a\ue42b\ue42c\ue42d\ue42e", "⇌⥂⥄⟵⟶⟷⇄←→↔"
)
_SPACES = ((1, "\u2003"), (0.5, "\u2002"), (0.25, "\u2005"), (0.16, "\u2009"))  # in ems


class NoEquivalent(Exception):
    """Word's equations lack something. The message names it."""


def m(name: str, /, *content: str, val: str | int | None = None) -> str:
    """An element of Word's equations."""
    value = "" if val is None else f' m:val="{escaped(str(val))}"'
    return f"<m:{name}{value}>{''.join(content)}</m:{name}>"


def math_run(text: str, *properties: str, look: str = "") -> str:
    own = m("rPr", *properties) if properties else ""
    words = f'<m:t xml:space="preserve">{escaped(text)}</m:t>'
    return m("r", own, w("rPr", look) if look else "", words)


_LITERAL = m("lit") + m("sty", val="p")
NOTHING = math_run("\u200b", _LITERAL)  # an empty place would be drawn as a dotted box


def space(ems: float) -> str:
    text = ""
    for width, character in _SPACES:
        count, ems = divmod(max(ems, 0), width)
        text += character * min(int(count), 40)
    return math_run(text, m("nor")) if text else ""


def token(node: Element, has_operands: bool = False) -> str:
    """LibreOffice reads a run as its own formula language, unless it is literal or plain text."""
    text = (node.text or "").translate(_CHEMICAL)
    if any(unicodedata.category(character) == "Co" for character in text):
        raise NoEquivalent("one of this formula's symbols")
    if not text:
        return ""
    colour = colour_of(node.get("mathcolor", ""))
    look = w("color", val=colour) if colour else ""
    is_letter = node.tag == "mi" and len(text) == 1
    variant = node.get("mathvariant", "italic" if is_letter else "normal")
    if node.tag == "mtext" or (variant == "normal" and text[0].isalpha()):
        weight = w("b") if "bold" in variant else ""
        slant = w("i") if "italic" in variant else ""
        return _plain_text(text, weight + slant + look)
    if variant == "italic" and text.isalpha():
        return "".join(math_run(letter, look=look) for letter in text)
    if variant == "normal" and re.fullmatch(r"[0-9]+(\.[0-9]+)?", text):
        return math_run(text, look=look)
    if set(text) <= set("{}"):  # LibreOffice would show a backslash before a literal one
        return math_run(text, look=look)
    if has_operands and text in RELATIONS | SIGNS | _PRODUCTS:
        return math_run(text, look=look)
    if variant not in ("normal", "italic"):
        text = "".join(_in_alphabet(character, variant) for character in text)
    return math_run(text, _LITERAL, look=look)


def _plain_text(text: str, look: str) -> str:
    """In such a run LibreOffice would drop a straight quote, and put a backslash before a brace."""
    pieces = filter(None, re.split("([{}])", text.replace('"', "”")))
    return "".join(
        math_run(piece, look=look) if piece in "{}" else math_run(piece, m("nor"), look=look)
        for piece in pieces
    )


def _in_alphabet(character: str, variant: str) -> str:
    """Unicode has a letter of its own for a bold x or a double-struck E."""
    alphabet = variant.upper().replace("BOLD-", "BOLD ").replace("-ITALIC", " ITALIC")
    letter = unicodedata.name(character, "")
    for word in ("LATIN ", "GREEK ", "LETTER "):
        letter = letter.replace(word, "")
    older = alphabet.replace("FRAKTUR", "BLACK-LETTER")  # as ℝ and ℭ are named
    for name in (f"MATHEMATICAL {alphabet} {letter}", f"{older} {letter}"):
        with suppress(KeyError):
            return unicodedata.lookup(name)
    return character
