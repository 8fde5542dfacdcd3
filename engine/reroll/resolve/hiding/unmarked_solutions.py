"""Find what looks like a solution in a handout, but is not marked as one.

The search is eager: the author can mark a false alarm as `given`, but a miss leaks the answers.
"""

import re
import unicodedata
from collections.abc import Iterator

from reroll.document import nodes as n
from reroll.document.plain import is_blank, plain_text
from reroll.document.tree import child_lists
from reroll.errors import Fault, nearest
from reroll.resolve import problems
from reroll.resolve.hiding.solutions import as_title, classes_of
from reroll.source.formats.marked_code import MarkedCode
from reroll.source.job import Job

# In the languages of words.toml, without accents. "Answer all questions" is an instruction.
_WORDS = (
    r"solutions?|answers?(?! (?:all|any|both|each|every|in|only|the|these|this|questions?)\b)"
    r"|soln|proofs?|rubric|mark(?:ing)? (?:scheme|guide)"
    r"|(?:muster)?lo(?:e)?sung(?:en|s\w+)?|antwort(?:en)?|beweis"
    r"|reponses?|corriges?|correction|demonstration|preuve"
    r"|solucion(?:es|ario)?|respuestas?|demostracion"
    r"|(?:re)?soluc(?:ao|oes)|respostas?|gabarito|demonstracao"
)
_SHORT_WORDS = "sols?|ans|key"  # which mean other things in a sentence
_BEFORE = r"(?:(?:the|model|sample|worked|final|correct|suggested|expected|short|begin) ){0,2}"
_AFTER = (
    r"(?: key| sketch)?(?: (?:to|of|for|zu|de)(?: \w+){1,2})?(?: ?\(?\d[\w.]{0,4}\)?| \(.{1,20}\))?"
)
_TITLE_TAGS = ("summary", "h1", "h2", "h3", "h4", "h5", "h6", "dt", "caption", "legend")
_BOLD_TAGS = ("b", "strong", "i", "em", "u", "span", "font", "mark")

_WRAP = "put it all inside `::: answer` to leave it out, or inside `::: given` to show it"
_HINTS = {
    "heading": "end it with `{.answer}` to leave its section out, or `{.given}` to show it",
    "chunk": "add `#| classes: answer` to leave it out, or `#| classes: given` to show it",
    "cell": "tag the cell `answer` to leave it out, or `given` to show it",
}


class UnmarkedSolutions:
    def __init__(self, job: Job, code: MarkedCode) -> None:
        self.code = code
        own = [
            _folded(job.words.overrides.get(name, "")) for name in ("answer", "solution", "proof")
        ]
        words = "|".join([_WORDS, *map(re.escape, filter(None, own))])
        label = rf"{_BEFORE}(?:{words}|{_SHORT_WORDS}){_AFTER}"
        self._word = re.compile(rf"\b(?:{words})\b")
        self._label = re.compile(rf"\W*{label}\W*")
        self._lead = re.compile(
            rf"^\W*(?:\w\) )?{label} ?(?:[:.=)\]–—]|- |$)"
            rf"|[.?!:)] \W?{label} ?:|\bthe answer is \W?\d"
        )

    def in_handout(self, *nodes: n.Node) -> Iterator[Fault]:
        """Report only the outermost node, since marking that also marks all that is inside it."""
        for node in nodes:
            if self.code.has(node.place, "given") and not isinstance(node, n.Div):
                continue
            _, bearer = as_title(node)
            if isinstance(bearer, n.Parent) and "given" in classes_of(bearer):
                continue
            if fault := self._fault(node):
                yield fault
            else:
                for children in child_lists(node):
                    yield from self.in_handout(*children)

    def is_label(self, node: n.Node) -> bool:
        """Whether it only announces a solution, as "Answer:" does."""
        return bool(self._label.fullmatch(_folded(plain_text(node))))

    def _fault(self, node: n.Node) -> Fault | None:
        marked = self.code.at(node.place)
        if self.code.has(node.place, "given"):
            return None
        if marked and (
            self._is_named(*marked.marks, marked.options)
            or (isinstance(node, n.CodeBlock) and self._kind(node))
        ):
            what, place = "cell" if marked.place.cell else "chunk", marked.place
        elif kind := self._kind(node):
            what, place = kind, node.place
        else:
            return None
        message = f"this {what} may be a solution, and students would see it"
        return Fault(message, place, _HINTS.get(what, _WRAP))

    def _kind(self, node: n.Node) -> str | None:
        if isinstance(node, n.Notice):  # all that is left of an unknown command's name
            is_latex = node.fault.message.startswith("unknown LaTeX")
            return "LaTeX" if is_latex and self._is_named(node.fault.message) else None
        if isinstance(node, n.Math) and "\\boxed" in node.tex:
            return "boxed formula"
        if not isinstance(node, n.Parent):
            return None
        values, tag = node.attributes.values, node.tag if isinstance(node, n.Element) else ""
        is_named = self._is_named(node.attributes.id, *classes_of(node))
        if isinstance(node, n.Heading):
            if problems.answered_under(node) and not self.is_label(node):
                return None  # it is a question, even if it is about a saline solution
            return "heading" if is_named or self._is_title(node) else None
        if tag == "details" or values.get("collapse", "").lower() == "true":
            return "folded block"
        if isinstance(node, n.Picture):
            is_file = not node.address.startswith("data:")
            return "picture" if is_named or (is_file and self._is_named(node.address)) else None
        if isinstance(node, n.CodeBlock):
            lines = [_folded(line) for line in (*node.text.split("\n"), values.get("filename", ""))]
            return "code" if is_named or any(map(self._opens_code, lines)) else None
        if isinstance(node, n.Float) and self._is_title(*node.caption):
            return "figure or table"
        if isinstance(node, n.Div) and self._is_title(*node.title):
            return "block"
        if is_named and "problem" not in values:
            return "block"
        is_title = (
            isinstance(node, n.Term) or tag in _TITLE_TAGS or "callout-title" in classes_of(node)
        )
        if is_title and self._is_title(node):
            return "heading" if "callout-title" in classes_of(node) else "title"
        return "text" if self._has_lead(node) else None

    def _opens_code(self, line: str) -> bool:
        code, *comments = re.split(r"#+|//|^%", line)
        if any(map(self._lead.search, comments)) or re.search(r"\b(?:begin|end) solution", line):
            return True
        return bool(self._word.search(code) and self._lead.search(code))

    def _is_title(self, *nodes: n.Node) -> bool:
        text = _folded(plain_text(*nodes))
        return bool(self._word.search(text) or self._label.fullmatch(text))

    def _has_lead(self, node: n.Parent) -> bool:
        """Whether its own words announce a solution, with "Answer:" or a bold "Our solution"."""
        if isinstance(node, n.Styled | n.Span | n.Link):  # its paragraph has been read
            return False
        parts = [part for part in node.children if _is_inline(part) and not is_blank(part)]
        if not parts or (isinstance(parts[0], n.Parent) and "given" in classes_of(parts[0])):
            return False
        lines = [""]
        for part in node.children:
            if isinstance(part, n.LineBreak):
                lines.append("")
            elif isinstance(part, n.Text):
                first, *others = part.text.split("\n")
                lines[-1] += first
                lines += others
            elif _is_inline(part):
                lines[-1] += plain_text(part) + " "
        if re.search(r"_{3,}\W*$", lines[-1]) and len(lines) == 1:  # a line to write on
            return False
        if isinstance(parts[0], n.Styled | n.Span | n.Element) and self._is_title(parts[0]):
            return True
        if any(isinstance(part, n.Styled) and self._is_bold_label(part) for part in parts):
            return True
        # A line that was merely wrapped may start with "answer.", so later ones need a colon.
        later = [line for line in lines[1:] if ":" in line or line[:1].isupper()]
        return any(self._lead.search(_folded(line)) for line in (lines[0], *later))

    def _is_bold_label(self, words: n.Styled) -> bool:
        """A label starts with a capital; a word that is only emphasised does not."""
        return self.is_label(words) and plain_text(words)[:1].isupper()

    def _is_named(self, *names: str) -> bool:
        """Whether a class, a label or a file's name hints at a solution, even if it is misspelt."""
        if any(name.lower() in ("key", "spoiler", "instructor", "teacher") for name in names):
            return True
        for word in re.findall(r"[a-z]+", _folded(" ".join(names))):
            if self._word.fullmatch(word) or word in ("sol", "sols", "ans"):
                return True
            meant = nearest(word, ("solution", "answer"), cutoff=0.8)
            if (meant and meant[0] == word[0]) or re.search("(?<!re)solution|answer", word):
                return True
        return False


def _is_inline(node: n.Node) -> bool:
    if isinstance(node, n.Element):
        return node.tag in _BOLD_TAGS
    return isinstance(node, n.Text | n.Value | n.Math | n.Styled | n.Span | n.Link)


def _folded(text: str) -> str:
    """In lower case, without accents, and with single spaces."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return " ".join("".join(c for c in letters if not unicodedata.combining(c)).split())
