"""Build through the cache in this process, and learn which steps really ran."""

import sys

from reroll import pipeline
from reroll.cache import store
from reroll.source.job import Request
from reroll.source.load import load_job
from reroll.system import progress

# A step calls ran("name"). It is a library's function, so the cache does not look into it.
HEAD = "from sys import audit as ran\nfrom reroll import figure, result\n"

_heard = []
said = []  # by the cache, in the last build
sys.addaudithook(lambda event, _: _heard.append(event[4:]) if event.startswith("ran ") else None)


def drafted(source, cache, **request):
    """The draft, and the steps that ran."""
    _heard.clear()
    said.clear()
    job = load_job(source, Request(**request))
    token = progress.listener.set(lambda event: said.extend(event if _is_note(event) else ()))
    try:
        with store.using(cache):
            draft = pipeline.draft(job)
    finally:
        progress.listener.reset(token)
    return draft, sorted(_heard)


def _is_note(event):
    return isinstance(event, progress.Note)


def content(draft):
    """All of a draft that reaches the report."""
    return draft.rendered, draft.results, draft.libraries, draft.unlisted, draft.written
