"""Pair the sentences of two reports, and say whether the words or only the numbers changed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Literal

from reroll.diff.reading import RAISED, Sentence, squeezed

ALIKE = 0.5  # the share of their words that makes two sentences versions of one
LOOK_AHEAD = 30  # sentences in which the new version of one is looked for
LONG = 2_000  # sentences; beyond this an exact alignment is too slow

_NUMBER = re.compile(
    r"(?:[-−+]?[$€£¥]|[−+]|(?<!\w)-)?"  # its sign
    r"(?<![^\W_])(?:[A-Z]\.)?"  # B2 is a name, and A.1 a number in an appendix
    rf"\d+(?:[.,]\d+)*(?:e[-+]?\d+)?|[{RAISED}]+"
)
# A list of numbers, a fraction and a power of ten each count as one number.
_SEVERAL = re.compile(r"\0(?:(?:[,/×]|\{,\}|\\times)?\0|\^\{\0\}|\^\0)+")
# A cell may show a rounded number as “< 0.001”. A caution's dagger has a note, which is compared.
_NUMBER_MARKS = re.compile(r"(?<=\| )[<>]\s?(?=\d)|[†‡]")
_PLURAL = re.compile(r"(\0\s[^\W\d]{2,}?)s\b")


@dataclass(frozen=True)
class TextChange:
    change: Literal["numbers", "words", "added", "removed"]
    old: Sentence | None
    new: Sentence | None

    @property
    def latest(self) -> Sentence:
        sentence = self.new or self.old
        assert sentence
        return sentence

    @property
    def is_conclusion(self) -> bool:
        """A row of bare numbers that comes or goes has no words to change."""
        sides = [side for side in (self.old, self.new) if side]
        if self.change == "numbers" or all(side.kind in ("cover", "code") for side in sides):
            return False
        return self.change == "words" or any(map(str.isalpha, wording(self.latest.text)))


def wording(text: str) -> str:
    """The text with its numbers blanked. “1 round” and “2 rounds” have the same wording."""
    blanked = _PLURAL.sub(r"\1", _NUMBER.sub("\0", _NUMBER_MARKS.sub("", text)))
    return _SEVERAL.sub("\0", squeezed(blanked))


def words(text: str) -> list[str]:
    """Each with the space that follows it."""
    return re.findall(r"\S+\s*", text)


def changed_sentences(old: Sequence[Sentence], new: Sequence[Sentence]) -> list[TextChange]:
    changes = []
    for before, after in _pairs(old, new):
        if not before or not after:
            changes.append(TextChange("removed" if before else "added", before, after))
        elif squeezed(before.text) != squeezed(after.text):
            is_reworded = wording(before.text) != wording(after.text)
            changes.append(TextChange("words" if is_reworded else "numbers", before, after))
    return changes


Pair = tuple[Sentence | None, Sentence | None]


def _pairs(old: Sequence[Sentence], new: Sequence[Sentence]) -> Iterator[Pair]:
    before, after = ([wording(each.text) for each in side] for side in (old, new))
    if before == after:
        yield from zip(old, new, strict=True)
        return
    # A sentence that occurs unchanged is a surer match than one that has the same wording.
    shared = {squeezed(each.text) for each in old} & {squeezed(each.text) for each in new}
    for side, keys in ((old, before), (new, after)):
        for index, each in enumerate(side):
            if squeezed(each.text) in shared and any(map(str.isalpha, keys[index])):
                keys[index] = squeezed(each.text)
    matcher = SequenceMatcher(None, before, after, autojunk=len(new) > LONG)
    for step, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        gone, come = old[old_start:old_end], new[new_start:new_end]
        if step == "equal":
            yield from zip(gone, come, strict=True)
        else:
            yield from _by_likeness(gone, come)


def _by_likeness(gone: Sequence[Sentence], come: Sequence[Sentence]) -> Iterator[Pair]:
    """Sentences that have no like are paired by their order, as one took the other's place."""
    position = 0
    unlike: list[Sentence] = []
    for before in gone:
        scores = [_likeness(before, after) for after in come[position : position + LOOK_AHEAD]]
        if max(scores, default=0) < ALIKE:
            unlike.append(before)
            continue
        match = position + scores.index(max(scores))
        yield from zip_longest(unlike, come[position:match])
        unlike = []
        yield before, come[match]
        position = match + 1
    yield from zip_longest(unlike, come[position:])


def _likeness(one: Sentence, other: Sentence) -> float:
    if wording(one.text) == wording(other.text):
        return 1
    first, second = (_NUMBER.sub("0", each.text).split() for each in (one, other))
    return SequenceMatcher(None, first, second).ratio()
