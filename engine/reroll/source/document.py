"""Cut Markdown into prose, Jinja tags, chunks and includes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from reroll import limits
from reroll.errors import Fault, Place, ReportError
from reroll.source.dialects import dialect_of
from reroll.source.formats import chunks, front_matter, notebook, r_files
from reroll.source.formats.chunks import Chunk, Options
from reroll.source.formats.project import Project
from reroll.source.formats.shortcodes import Shortcodes
from reroll.source.sources import Sources
from reroll.text import scanner
from reroll.text.passage import END, LIFTED, Passage
from reroll.text.scanner import Rule, Span, matching

BODY = ":body"


@dataclass(frozen=True)
class Piece:
    """`target` is a chunk's number, or the name of the file that an include brings in."""

    kind: Literal["prose", "verbatim", "expression", "statement", "remark", "chunk", "include"]
    text: str
    target: int | str = ""


@dataclass(frozen=True)
class Template:
    pieces: tuple[Piece, ...]
    places: tuple[Place, ...]
    has_jinja: bool
    chunks_above: tuple[int, ...]  # each line: how many of the document's chunks come before it


@dataclass
class SourceDocument:
    """Templates by name: the files, and the texts of the config such as `:abstract`."""

    templates: dict[str, Template] = field(default_factory=dict)
    cells: list[str] = field(default_factory=list)  # a notebook's templates, in place of BODY
    before: list[str] = field(default_factory=list)  # the templates of `include-before-body`
    after: list[str] = field(default_factory=list)
    chunks: list[Chunk] = field(default_factory=list)  # in the order in which they run
    tag_positions: set[int] = field(default_factory=set)  # how many chunks precede each Jinja tag
    tag_words: set[str] = field(default_factory=set)  # every name that the tags could be using
    warnings: list[Fault] = field(default_factory=list)

    def body_names(self) -> list[str]:
        """The templates of the body, in order. A notebook with no cells to show has none."""
        return [*self.before, *([BODY] if BODY in self.templates else self.cells), *self.after]


_QUOTED = r""""[^"\\]*(?:\\.[^"\\]*)*"|'[^'\\]*(?:\\.[^'\\]*)*'"""


def _inside_tag(end: str) -> str:
    # Atomic, because Python before 3.11.5 mismatches a possessive repeat of a group.
    return rf"(?>(?:{_QUOTED}|(?!{end}).){{,{limits.TAG_CHARACTERS}}})"


_JINJA = (
    Rule("verbatim", r"\{%-?\s+raw\s+-?%\}", matching(r".*?\{%-?\s+endraw\s+-?%\}", "no endraw")),
    Rule(
        "expression",
        r"\{\{-?\s",
        matching(
            r"\{\{-?" + _inside_tag(r"\s-?\}\}|\{\{\s|\n\n") + r"\s-?\}\}",
            "this `{{ ` is never closed; it takes a space before the `}}`",
        ),
    ),
    Rule(
        "statement",
        r"\{%-?\s(?<!\n)",
        matching(r"\{%" + _inside_tag(r"%\}|\{%") + r"%\}", "this `{% ` is never closed with `%}`"),
    ),
    Rule("remark", r"\{#\s", matching(r"\{#.*?\s#\}", "this `{# ` is never closed with ` #}`")),
)
# Where a pasted non-breaking space would hide a heading, an item, a fence or a paragraph's end.
_MARKUP_SPACES = re.compile(
    r"(?m)^(?=.*\xa0)(?:[ \xa0]*+(?:(?:#+|[-+*>]|\d+[.)])[ \xa0]+|(?:```|~~~|:::).*)"
    r"|(?<=[^\n]\n)[ \xa0]++$)"
)
_SHORTCODE = Rule("shortcode", r"\{\{\{?<", matching(r"\{\{<[^\n<]*?>\}\}|\{\{\{<[^\n<]*?>\}\}\}"))
_DIAGRAM = re.compile(r"([ \t>]*`{3,}[ \t]*)\{(mermaid|dot)\b.*\}")
_INLINE = re.compile(r"`(?:\{(python|r)\}|(r))[ \n]([^`]+)`")
_STRAY_JINJA = re.compile(
    r"\{%-? *(?:(?P<claim>claim)|if|for|set) |\{\{ [\w.]+ *\| *\w\w[^{}\n]* \}\}"
)
_JINJA_FILE = re.compile(r"""(\{%-?\s*(?:include|import|from|extends)\s+)(["'])(.+?)\2""")


class DocumentReader:
    def __init__(
        self,
        sources: Sources,
        source: str,
        defaults: Options,
        metadata: Mapping[str, Any],
        project: Project,
        to: str = "pdf",
    ) -> None:
        self.sources, self.source, self.defaults = sources, source, defaults
        self.project = project
        self.scope = front_matter.r_scope(metadata, to)
        self.is_enabled = front_matter.is_execution_enabled(metadata)
        self.shortcodes = Shortcodes(metadata, project.variables, self._code_file, self._complain)
        self.document = SourceDocument()
        self._open: list[str] = []
        self._sizes: dict[str, int] = {}  # of each template, with all that it includes

    def read(self, name: str, passage: Passage, has_jinja: bool) -> None:
        """Add a template to the document, with its chunks, includes and images."""
        plain = _MARKUP_SPACES.sub(lambda match: match[0].replace("\xa0", " "), passage.text)
        passage = Passage(plain, passage.places)
        self._open.append(name)
        holder = passage.places[0].file or self.source
        code = scanner.CODE if has_jinja else scanner.KNITR_CODE
        rules = (*code, _SHORTCODE, *(_JINJA if has_jinja else ()))
        if has_jinja:  # other tools run inline code even there
            rules = (*rules, scanner.INDENTED)
        if passage.places[0].cell:
            rules = tuple(map(notebook.forgiving, rules))
        passage = self.shortcodes.expand(passage, rules)
        self._sizes[name] = len(passage.text)
        pieces, position = [], 0
        chunks_above: list[int] = []
        for span in scanner.scan(passage, rules, forgives=not has_jinja):
            lines = passage.line_at(span.end) + 1 - len(chunks_above)
            chunks_above += [len(self.document.chunks)] * lines
            pieces.append(Piece("prose", passage.text[position : span.start]))
            pieces.append(self._piece(passage, span, holder, has_jinja))
            if span.kind in ("expression", "statement"):
                self.document.tag_positions.update((chunks_above[-1], len(self.document.chunks)))
                self.document.tag_words.update(re.findall(r"\w+", pieces[-1].text))
            position = span.end
        pieces.append(Piece("prose", passage.text[position:]))
        prose = "".join(piece.text if piece.kind == "prose" else " " for piece in pieces)
        if not has_jinja:
            self._warn_of_jinja(passage, pieces)
        self.sources.gather_images(prose, holder, self.source)
        template = Template(tuple(pieces), passage.places, has_jinja, tuple(chunks_above))
        self.document.templates[name] = template
        self._open.pop()

    def _warn_of_jinja(self, passage: Passage, pieces: list[Piece]) -> None:
        """A claim that is printed and not checked could be false."""
        for piece in pieces:
            for tag in _STRAY_JINJA.finditer(piece.text if piece.kind == "prose" else ""):
                place = passage.place_at(max(passage.text.find(piece.text), 0) + tag.start())
                message = "this is printed as it is typed, since only a .md has Jinja"
                hint = "for a value, write `{python} expr`"
                if tag["claim"]:
                    message = "this claim is not checked, since only a .md has Jinja"
                    hint = 'write `{python} claim(condition, "A sentence.")`'
                self.document.warnings.append(Fault(message, place, hint))

    def read_cells(self, cells: list[notebook.Cell]) -> None:
        """Add each cell as a template of its own, so that nothing in one reaches another."""
        for cell in cells:
            name = f":cell {cell.number}"
            self.document.cells.append(name)
            if cell.kind == "code":
                pieces = (self._block(cell.passage),)
                self.document.templates[name] = Template(pieces, cell.passage.places, False, ())
            else:
                self.read(name, cell.passage, has_jinja=False)

    def read_beside_body(self, before: list[Passage], after: list[Passage]) -> None:
        """Pandoc adds these once the code has run, so they hold no chunks."""
        document = self.document
        for side, names, passages in (
            ("before", document.before, before),
            ("after", document.after, after),
        ):
            for passage in passages:
                names.append(f":{side} {len(names)}")
                pieces = (Piece("verbatim", passage.text),)
                document.templates[names[-1]] = Template(pieces, passage.places, False, ())
                self.sources.gather_images(passage.text, passage.places[0].file, self.source)

    def _piece(self, passage: Passage, span: Span, holder: str, has_jinja: bool) -> Piece:
        text, place = passage.text[span.start : span.end], passage.place_at(span.start)
        match span.kind:
            case "fence" | "code" if place.cell and not text.startswith("`{"):
                return Piece("verbatim", text)  # a Markdown cell shows its code
            case "fence" if diagram := _DIAGRAM.match(text):
                language = "mermaid" if diagram[2] == "mermaid" else "graphviz"
                return Piece("verbatim", diagram[1] + language + text[diagram.end() :])
            case "fence" if chunks.HEADER.match(text):
                return self._block(passage.cut(span.start, span.end))
            case "code" if inline := _INLINE.fullmatch(text):
                return Piece("chunk", text, self._inline(inline, place))
            case "shortcode" if text.startswith("{{{"):
                return Piece("verbatim", text[1:-1])
            case "shortcode":
                return self._shortcode(text, holder, place, has_jinja)
            case "statement":
                if named := _JINJA_FILE.match(text):
                    name = self._include(named[3], holder, place, has_jinja)
                    text = f"{named[1]}{name!r}{text[named.end() :]}"
                return Piece("statement", text)
            case "expression":
                return Piece("expression", text)
            case "remark":
                return Piece("remark", text)
            case "verbatim":
                return Piece("verbatim", re.sub(r"\A\{%.*?%\}|\{%[^%]*%\}\Z", "", text))
        return Piece("verbatim", text)

    def _block(self, block: Passage) -> Piece:
        chunk = chunks.read_chunk(block, self.defaults, self.scope)
        number = len(self.document.chunks)
        if not self.is_enabled:
            chunk = replace(chunk, options=replace(chunk.options, eval=False))
        self.document.chunks.append(chunk)
        if chunk.language == "r":
            r_files.gather(self.sources, block.text, self.source)

        def slotted(caption: str) -> str:
            return _INLINE.sub(lambda m: f"{LIFTED}{self._inline(m, chunk.place)}{END}", caption)

        self.document.chunks[number] = replace(chunk, options=chunk.options.with_captions(slotted))
        settings = re.search(r"opts_chunk\$set\((.*)\)", chunk.code.text, re.DOTALL)
        if settings and chunk.language == "r":  # they hold for Python chunks too, and without R
            text = re.split(r"\)\s*\n\s*[\w.:$]+\s*(?:\(|<-)", re.sub("#.*", "", settings[1]))[0]
            given = chunks.knitr_options(text, lenient=True, scope=self.scope)
            self.defaults = chunks.configure(self.defaults, given, chunk.place)
        return Piece("chunk", block.text, number)

    def _inline(self, code: re.Match[str], place: Place) -> int:
        language, passage = code[1] or "r", Passage.at(place, code[3].strip())
        # knitr runs inline code even where chunks have `eval=FALSE`.
        is_knitrs = language == "r" and dialect_of(self.source).has_knitr_defaults
        options = Options(eval=self.is_enabled if is_knitrs else self.defaults.eval)
        self.document.chunks.append(Chunk(language, passage, options, inline=True))
        return len(self.document.chunks) - 1

    def _shortcode(self, text: str, holder: str, place: Place, has_jinja: bool) -> Piece:
        name, _, argument = text[3:-3].strip().partition(" ")
        if name == "pagebreak":
            return Piece("verbatim", r"\newpage")
        if name == "include":
            target = self._include(argument.strip(" \"'"), holder, place, has_jinja)
            return Piece("include", text, target)
        hint = "reroll knows `include`, `pagebreak`, `meta` and `var`"
        self._complain(f"unknown shortcode `{name}`", place, hint)
        return Piece("verbatim", f"`` {text} ``")

    def _complain(self, message: str, place: Place, hint: str) -> None:
        """Raise an error, or only warn if Quarto would build this document anyway."""
        if not dialect_of(self.source).forgives_faults:
            raise ReportError(message, place, hint)
        self.document.warnings.append(Fault(message, place, hint))

    def _find(self, reference: str, holder: str, place: Place) -> str:
        if reference.startswith("/") and self.project.folder is not None:
            return self.sources.require(self.project.folder + reference, "", place)
        # Quarto looks beside the main document, and most people beside the including file.
        name = self.sources.find(reference, holder) or self.sources.find(reference, self.source)
        return name or self.sources.require(reference, holder, place)

    def _code_file(self, reference: str, place: Place) -> Passage:
        name = self._find(reference, place.file or self.source, place)
        return Passage.of_file(name, self.sources.text(name))

    def _include(self, reference: str, holder: str, place: Place, has_jinja: bool) -> str:
        name = self._find(reference, holder, place)
        if name in self._open:
            raise ReportError(f"`{reference}` includes itself", place)
        limits.check(len(self._open), limits.INCLUDE_DEPTH, "includes inside one another", place)
        if name not in self.document.templates:
            _, body = front_matter.split(Passage.of_file(name, self.sources.text(name)))
            self.read(name, body, has_jinja)
        self._sizes[self._open[-1]] += self._sizes[name]
        what = "bytes in a document with its includes"
        limits.check(self._sizes[self._open[-1]], limits.DOCUMENT_BYTES, what, place)
        return name


def split_document(name: str, text: str) -> tuple[Passage | None, Passage | list[notebook.Cell]]:
    """A document's front matter, if it has any, and its body or its cells."""
    if dialect_of(name).has_cells:
        header, cells = notebook.split(notebook.read_notebook(name, text))
        return notebook.with_title_block(header, name, text), cells
    return front_matter.split(Passage.of_file(name, text))


def body_length(document: SourceDocument) -> int:
    """How many chunks the body has. Those of the title and the abstract come after them."""
    numbers = [len(document.chunks)]
    for name, template in document.templates.items():
        if name.startswith(":") and name != BODY:
            numbers += [int(piece.target) for piece in template.pieces if piece.kind == "chunk"]
    return min(numbers)
