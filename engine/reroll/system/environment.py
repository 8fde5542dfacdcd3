"""Set an environment variable for as long as a library needs it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def environment_with(name: str, value: str) -> Iterator[None]:
    before = os.environ.get(name)
    os.environ[name] = value
    try:
        yield
    finally:
        del os.environ[name]
        os.environ.update({} if before is None else {name: before})
