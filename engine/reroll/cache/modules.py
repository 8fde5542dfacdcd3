"""The text of the user's code, wherever it lies."""

import glob
import os
import sys
from contextlib import suppress

from reroll import limits
from reroll.cache.code import module_text
from reroll.cache.store import Uncacheable
from reroll.source.job import Job
from reroll.system.footprints import FILE, Footprint
from reroll.system.recording import paused
from reroll.text.decoding import decode


def code_texts(job: Job) -> dict[str, str]:
    return {name: module_text(decode(job.files[name], name)) for name in job.modules}


def chunk_texts(job: Job, last: int | None = None) -> dict[str, str]:
    chunks = enumerate(job.document.chunks[: None if last is None else last + 1])
    return {f"<chunk {n}>": chunk.code.text for n, chunk in chunks if chunk.language == "python"}


@paused()
def external_modules(footprint: Footprint) -> dict[str, str]:
    """The text of modules imported from outside the job, except those that pip installed."""
    files = sorted(path for path in footprint.paths(FILE) if path.suffix == ".py")
    if not files:
        return {}
    installed = tuple(
        os.path.join(each, "")
        for each in sys.path
        if each and glob.glob("*.dist-info", root_dir=each)
    )
    texts = {}
    for file in files:
        if not str(file).startswith(installed):
            with suppress(OSError):
                texts[str(file)] = file.read_text("utf-8-sig", "replace")
    if sum(map(len, texts.values())) > limits.CACHE_CODE_BYTES:
        raise Uncacheable(
            f"it imports over {limits.CACHE_CODE_BYTES:,} bytes of code from elsewhere"
        )
    return {file: module_text(text) for file, text in texts.items()}
