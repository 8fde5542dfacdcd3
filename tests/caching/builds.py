"""Build through the cache in this process, and learn which steps really ran."""

import sys

from reroll import pipeline
from reroll.caching import store
from reroll.processes import libraries
from reroll.source.job import Request
from reroll.source.load import load_job

# A step calls ran("name"). It is a library's function, so the cache does not look into it.
HEAD = "from sys import audit as ran\nfrom reroll import figure, result\n"

_heard = []
sys.addaudithook(lambda event, _: _heard.append(event[4:]) if event.startswith("ran ") else None)


def drafted(source, cache, **request):
    """The draft, and the steps that ran."""
    _heard.clear()
    libraries._LOADED_BEFORE.update(sys.modules)  # by other tests, and not by this report
    job = load_job(source, Request(**request))
    with store.using(cache):
        draft = pipeline.draft(job)
    return draft, sorted(_heard)


def content(draft):
    """All of a draft that reaches the report."""
    return draft.woven, draft.results, draft.libraries, draft.unlisted, draft.written
