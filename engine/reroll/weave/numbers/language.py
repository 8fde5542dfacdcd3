"""The current report's language. Filters get it here, because they are not given the job."""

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
