"""Make a report's record, and choose what is attached."""

import html
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from reroll.document import nodes as n
from reroll.document.labels import INPUTS_LABEL
from reroll.document.plain import plain_text
from reroll.publish import front
from reroll.publish.html.page import page
from reroll.publish.html.writer import Writer
from reroll.publish.shown import Pages
from reroll.resolve.hiding.inputs import shown_params
from reroll.source.config.settings import COVER
from reroll.source.job import Job
from reroll.source.record import FORMAT, NAME, Overrides, Record
from reroll.source.versions import as_recorded, library_versions
from reroll.weave.rendered import PrintedValue


def record(
    job: Job, params: Mapping[str, Any], results: Mapping[str, Any], libraries: Mapping[str, str]
) -> Record:
    """With every result and param. `as_shown` takes out those that a PDF must not carry."""
    request, is_report = job.request, job.request.edition == "report"
    return Record(
        format=FORMAT,
        source=job.source,
        cover={key: getattr(job.config, key) for key in COVER}
        | {"author": list(job.config.author)}
        | ({"author_ids": list(job.author_ids)} if job.author_ids else {}),
        seed=0 if job.withholds_seed else job.seed,
        params=dict(params),
        overrides=Overrides(
            *(dict(sorted(given.items())) for given in (request.params, request.overrides))
        ),
        edition=request.edition,
        draft=request.draft,
        evaluate=request.evaluate,
        command=job.command,
        results=dict(results) if is_report else {},
        versions=dict(job.versions or library_versions()),
        attached=job.attaches_sources,
        hashes=job.published_hashes,
        profiles=request.profiles,
        stored_outputs=request.stored_outputs,
        libraries=as_recorded(job, libraries),
        seed_withheld=job.withholds_seed,
        too_large=tuple(sorted(job.large_files)) if job.attaches_sources else (),
        has_checksum=True,
    )


def as_shown(
    whole: Record, job: Job, document: n.Document, printed_values: Sequence[PrintedValue]
) -> Record:
    """Unless the sources are attached, keep in the record only what the pages show."""
    if whole.attached:
        return whole
    pages = Pages(job, document, printed_values)
    results = pages.results(whole.results)
    return replace(
        whole,
        cover=_shown_cover(whole, job, document),
        params=_shown_params(whole, job, document, pages),
        results=results,
        results_left_out=results != whole.results,
    )


def _shown_params(whole: Record, job: Job, document: n.Document, pages: Pages) -> dict[str, Any]:
    """The params on the pages, and those set for this build, which `verify` and `grade` need."""
    names = {*job.request.params, *job.config.variants}
    if INPUTS_LABEL in pages.labels:
        names.update(shown_params(job, document))
    if whole.edition == "report" and any(problem.check for problem in job.config.problems):
        names.update(shown_params(job, document))
    return {
        name: value
        for name, value in whole.params.items()
        if name in names or pages.print_whole(name, value) or pages.print_code_of(name)
    }


def _shown_cover(whole: Record, job: Job, document: n.Document) -> dict[str, str | list[str]]:
    cover = dict(whole.cover)
    if job.dialect.has_markdown_title:  # these are Markdown there, which may hold a comment or code
        cover["title"] = plain_text(*document.title)
        cover["subtitle"] = plain_text(*document.subtitle)
        cover["author"] = list(front.author_names(job, document))
        if document.date:
            cover["date"] = plain_text(*document.date)
    if job.config.layout:  # it may leave a field out
        text = html.unescape(page(job, document, Writer("html")))
        for key in ("subtitle", "course", "assignment", "instructor", "institution"):
            if str(cover[key]) not in text:
                cover[key] = ""
    return cover


def attachments(job: Job, made: Record) -> dict[str, bytes]:
    text = json.dumps(asdict(made), indent=1, ensure_ascii=False)
    files = job.files if made.attached else {}
    sources = {name: job.as_published(name, data) for name, data in files.items()}
    return {**sources, NAME: text.encode(errors="replace")}
