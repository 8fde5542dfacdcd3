"""Mark each number, claim and plot that has a caution, and say why below its first mark."""

from dataclasses import replace
from itertools import count, islice, product
from string import ascii_lowercase

from reroll.document import nodes as n
from reroll.document.tree import find, rewrite_all, walk
from reroll.errors import Place
from reroll.source.job import Job

MARK = "†"


def mark_cautions(document: n.Document, job: Job) -> n.Document:
    reasons = list(dict.fromkeys(each for node in walk(document) for each in _cautions(node)))
    # A handout gets no warnings about numbers that it does not print.
    unmarked = () if job.request.edition == "handout" else _unmarked(document, reasons)
    if not reasons and not unmarked:
        return document
    notes = _Notes(document, job, reasons)
    title, subtitle, date = map(notes.marked, (document.title, document.subtitle, document.date))
    document = replace(document, title=title, subtitle=subtitle, date=date)
    abstract = notes.in_blocks(document.abstract)
    body = (*notes.due(document.place), *notes.in_blocks(document.body))
    for text in unmarked:
        body += (_note(document.place, job.words.fill("caution_unmarked", reason=text)),)
    appendices = notes.in_blocks(document.appendices)
    return replace(document, abstract=abstract, body=body, appendices=appendices)


def _cautions(node: n.Node) -> tuple[str, ...]:
    if isinstance(node, n.Picture) and node.image:
        return node.image.cautions
    return node.cautions if isinstance(node, n.Value | n.Math) else ()


def _unmarked(document: n.Document, marked: list[str]) -> list[str]:
    """The cautions with no mark in the report. A loop may give thousands: keep one per remedy."""
    by_remedy: dict[str, str] = {}
    for message, remedy in document.cautions:
        if not any(reason in f"{message}; {remedy}" for reason in marked):
            by_remedy.setdefault(remedy, _with_remedy(message, remedy))
    return list(by_remedy.values())


def _with_remedy(reason: str, remedy: str) -> str:
    text = reason if remedy in reason else f"{reason}; {remedy}"
    return text.rstrip(".")


def _note(place: Place, text: str, mark: n.Nodes = ()) -> n.Node:
    """Text between backticks in a caution is set as code."""
    parts = text.split("`")
    words = (n.Code(place, part) if i % 2 else n.Text(place, part) for i, part in enumerate(parts))
    small = n.Span(place, (*mark, *words), n.styled_as(style="font-size:0.82rem"))
    return n.Paragraph(place, (small,), n.styled_as("caution-note"))


class _Notes:
    def __init__(self, document: n.Document, job: Job, reasons: list[str]) -> None:
        self.job, self.raised = job, document.cautions
        # Letters, since a raised digit would read as a power.
        names = (
            "".join(each) for size in count(1) for each in product(ascii_lowercase, repeat=size)
        )
        letters = islice(names, len(reasons)) if len(reasons) > 1 else [""] * len(reasons)
        self.letters = dict(zip(reasons, letters, strict=True))
        self.told: set[str] = set()
        self.waiting: list[str] = []

    def in_blocks(self, blocks: n.Nodes) -> n.Nodes:
        done: list[n.Node] = []
        for block in blocks:
            if isinstance(block, n.Div) and any(isinstance(b, n.Paragraph) for b in block.children):
                title = self.marked(block.title)
                done.append(replace(block, title=title, children=self.in_blocks(block.children)))
            else:
                marked, notes = self.marked((block,)), self.due(block.place)
                is_lone_mark = isinstance(block, n.Paragraph) and all(
                    isinstance(part, n.Value) and not part.text for part in block.children
                )
                # Under a chunk's output, a note needs no second mark above it.
                done += notes if is_lone_mark and notes else (*marked, *notes)
        return tuple(done)

    def marked(self, nodes: n.Nodes) -> n.Nodes:
        return rewrite_all(nodes, n.Node, self._with_mark)

    def due(self, place: Place) -> n.Nodes:
        """The notes of the marks that have been set since the last notes."""
        notes = []
        for reason in self.waiting:
            remedy = next((hint for said, hint in self.raised if said.endswith(reason)), "")
            text = self.job.words.fill("caution_note", reason=_with_remedy(reason, remedy))
            notes.append(_note(place, f"\xa0{text}", (self._mark(place, (reason,)),)))
        self.waiting = []
        return tuple(notes)

    def _with_mark(self, node: n.Node) -> n.Node | n.Nodes:
        if isinstance(node, n.Float) and node.caption:
            return self._in_caption(node)
        if not (cautions := self._met(_cautions(node))):
            return node
        if isinstance(node, n.Math) and node.is_display:  # a mark after it would have its own line
            return replace(node, tex=node.tex.replace(n.CAUTION_IN_TEX, self._in_tex(cautions)))
        return node, self._mark(node.place, cautions)

    def _in_caption(self, figure: n.Float) -> n.Node:
        """A plot's mark ends its caption, as there is no room beside it."""
        pictures = find(n.Picture, *figure.children)
        cautions = tuple(dict.fromkeys(each for one in pictures for each in _cautions(one)))
        if not cautions:
            return figure

        def cleared(picture: n.Picture) -> n.Node:
            return replace(picture, image=picture.image and replace(picture.image, cautions=()))

        caption = (*figure.caption, n.Value(figure.place, "", cautions=cautions))
        children = rewrite_all(figure.children, n.Picture, cleared)
        return replace(figure, children=children, caption=caption)

    def _met(self, cautions: tuple[str, ...]) -> tuple[str, ...]:
        self.waiting += [reason for reason in cautions if reason not in self.told]
        self.told.update(cautions)
        return cautions

    def _letters_of(self, cautions: tuple[str, ...]) -> str:
        return ",".join(sorted(self.letters[reason] for reason in cautions))

    def _in_tex(self, cautions: tuple[str, ...]) -> str:
        letters = self._letters_of(cautions)
        return rf"{{}}^{{\dagger\mathrm{{{letters}}}}}"

    def _mark(self, place: Place, cautions: tuple[str, ...]) -> n.Node:
        text = MARK + self._letters_of(cautions)
        return n.Styled(place, (n.Text(place, text),), style="superscript")
