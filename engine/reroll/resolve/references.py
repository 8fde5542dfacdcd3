"""Make each reference a link that reads "Figure 2", and check the links within the document."""

import re
from dataclasses import replace
from urllib.parse import unquote

from reroll.document import nodes as n
from reroll.document.labels import NOUNS, canonical, kind_of
from reroll.document.tree import find, rewrite
from reroll.errors import Fault, Place, suggest
from reroll.resolve.labels import targets
from reroll.source.job import Job
from reroll.text.tex import tex_text
from reroll.text.words import Words

_IN_MATH = re.compile(r"\\(?P<brackets>eq)?ref\{(?P<label>[^{}]*)\}")


def link_references(document: n.Document, job: Job) -> n.Document:
    linker = _Linker(document, job.words)
    document = rewrite(document, n.Node, linker.linked)
    request = job.request
    is_partial = request.draft or not request.evaluate or request.edition == "handout"
    return document.with_faults(linker.faults, is_lenient=is_partial or job.dialect.forgives_faults)


class _Linker:
    def __init__(self, document: n.Document, words: Words) -> None:
        self.words = words
        self.targets = targets(document)
        self.anchors = set()
        for node in find(n.Parent, document):
            self.anchors.add(node.attributes.id)
            if isinstance(node, n.Element):
                self.anchors.add(node.attributes.values.get("name", ""))
        self.faults: list[Fault] = []

    def linked(self, node: n.Node) -> n.Node:
        match node:
            case n.Reference():
                return self._reference(node)
            case n.Link() if node.address.startswith("#"):
                return self._link(node)
            case n.Math() if _IN_MATH.search(node.tex):
                return self._math(node)
        return node

    def _target(self, label: str, place: Place) -> n.Target:
        """What has a label, or a stand-in that is numbered ??."""
        if label in self.targets:
            return self.targets[label]
        hint = suggest(label, self.targets)
        self.faults.append(Fault(f"nothing has the label `{label}`", place, hint))
        noun = NOUNS.get(kind_of(label))
        return n.Target(place, noun=self.words[noun] if noun else "", number="??")

    def _reference(self, reference: n.Reference) -> n.Node:
        place, label = reference.place, canonical(reference.label)
        target = self._target(label, place)
        prefix = target.noun if reference.prefix is None else reference.prefix
        number = f"({target.number})" if reference.has_brackets else target.number
        text = n.Text(place, f"{prefix}\xa0{number}" if prefix else number)
        return n.Link(place, (text,), address=f"#{label}") if label in self.targets else text

    def _link(self, link: n.Link) -> n.Node:
        name = unquote(link.address.removeprefix("#"))
        if name not in self.anchors:
            name = canonical(name)
        if name and name in self.anchors:
            return replace(link, address=f"#{name}")
        if name:
            self._target(name, link.place)
        return replace(link, address="")

    def _math(self, math: n.Math) -> n.Node:
        def as_text(reference: re.Match[str]) -> str:
            number = tex_text(self._target(canonical(reference["label"]), math.place).number)
            shown = f"({number})" if reference["brackets"] else number
            return rf"\textnormal{{{shown}}}"  # unlike \text, this may stand inside \text

        return replace(math, tex=_IN_MATH.sub(as_text, math.tex))
