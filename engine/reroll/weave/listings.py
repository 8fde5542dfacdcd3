"""The code appendix: the files that ran, and the chunks that the text does not show."""

from collections.abc import Collection

from reroll.compute.outputs import ChunkResult
from reroll.compute.values import Values
from reroll.document import nodes as n
from reroll.errors import Place
from reroll.source.chunks import Chunk
from reroll.source.job import Job
from reroll.text.decoding import decode

_TEXTS = ("code", "text", "markdown")


def listings(job: Job, values: Values, place: Place, hidden: Collection[int]) -> list[n.Node]:
    """`hidden` are the chunks that the author hid with the text around them."""
    found = [_listing(place, name, "python", decode(job.files[name], name)) for name in job.modules]
    for language, code in _hidden_code(job, values, hidden).items():
        caption = job.words.fill("hidden_code", language=language.capitalize())
        found.append(_listing(place, caption, language, code))
    return found


def switched_off(job: Job, values: Values) -> list[Place]:
    """Where the chunks are that are neither shown nor run."""
    places = []
    for number, chunk in enumerate(job.document.chunks):
        ran, options = values.chunk_results[number], chunk.options
        is_shown = bool(ran.outputs) if ran.typeset else options.echo and options.include
        is_idle = not _has_run(job, chunk, ran) and not chunk.inline and not chunk.is_setup
        if is_idle and not is_shown and ran.code.strip():
            places.append(chunk.place)
    return places


def _has_run(job: Job, chunk: Chunk, ran: ChunkResult) -> bool:
    """Under `--no-eval`, whether it would have."""
    return chunk.options.eval and (ran.evaluated or not job.request.evaluate)


def _listing(place: Place, caption: str, language: str, code: str) -> n.Node:
    block = n.CodeBlock(place, (), n.styled_as(language, "listing"), text=code.strip("\n"))
    return n.Float(place, (block,), kind="lst", caption=(n.Text(place, caption),))


def _hidden_code(job: Job, values: Values, hidden: Collection[int]) -> dict[str, str]:
    """The hidden chunks by language, less those that the document prints for itself."""
    printed = {
        number: "\n".join(o.content for o in ran.outputs if o.kind in _TEXTS)
        for number, ran in values.chunk_results.items()
    }
    everything = "\n".join(printed.values())
    gathered: dict[str, list[str]] = {}
    codes = [
        ran.code.strip() for ran in values.chunk_results.values() if len(ran.code.strip()) > 40
    ]
    for number, chunk in enumerate(job.document.chunks):
        ran, options = values.chunk_results[number], chunk.options
        is_shown = options.echo and options.include and not ran.typeset
        is_idle = number in hidden or not _has_run(job, chunk, ran)
        code = ran.code.strip("\n")
        if chunk.inline or chunk.is_setup or is_shown or is_idle or not code.strip():
            continue
        is_a_listing = options.asis and any(other in printed[number] for other in codes)
        has_listings = "```" in everything or ran.typeset
        is_printed = has_listings and all(line in everything for line in code.split("\n"))
        if not (is_a_listing or is_printed):
            heading = f"# {options.label}\n" if options.label else ""
            gathered.setdefault(chunk.language, []).append(heading + code)
    return {language: "\n\n".join(parts) for language, parts in gathered.items()}
