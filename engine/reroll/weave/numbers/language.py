"""The words of the report that is being woven, for filters, which see a value and not its job."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from reroll.text.words import Words

_ENGLISH = Words()
_WORDS = ContextVar("words", default=_ENGLISH)


def words() -> Words:
    return _WORDS.get()


@contextmanager
def in_language(chosen: Words) -> Iterator[None]:
    token = _WORDS.set(chosen)
    try:
        yield
    finally:
        _WORDS.reset(token)
