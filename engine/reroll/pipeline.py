"""One build: source → compute → weave → markup → resolve → publish.

`draft` runs the user's code and `finish` does not, so a build gives the first to a worker and loads
the typesetter in the meantime. Each imports its own stages, and so pays for no others.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from reroll.document.nodes import Document
from reroll.errors import (
    Fault,
    ReportError,
    collecting_warnings,
    faults_under,
    warn,
    warnings_so_far,
)
from reroll.source.job import Format, Job
from reroll.source.record import Record
from reroll.source.versions import library_versions
from reroll.system.footprints import Footprint
from reroll.text.decoding import decode
from reroll.weave.rendered import Rendered

if TYPE_CHECKING:
    from reroll.compute.values import Values


@dataclass(frozen=True)
class Draft:
    """All that the user's code made, as plain data."""

    rendered: Rendered
    params: Mapping[str, Any]
    results: Mapping[str, Any]
    unlisted: Mapping[str, str]  # the hashes of files that it read and the job does not carry
    written: Mapping[str, bytes]  # images that it saved
    libraries: Mapping[str, str]  # that it imported, with the versions installed here
    footprint: Footprint
    warnings: Sequence[Fault]


@dataclass(frozen=True)
class Report:
    data: bytes
    record: Record
    warnings: Sequence[Fault]
    whole_record: Record  # with the results and params that the file leaves out


def draft(job: Job) -> Draft:
    with computed_to_weave(job) as values:
        return draft_from(job, values)


def computed_to_weave(job: Job, draws: bool = True) -> AbstractContextManager["Values"]:
    """Run the job's code, unless its templates are sure to fail afterwards."""
    from reroll.compute.values import computed
    from reroll.weave import checks

    with faults_under(job.root):
        checks.check_syntax(job)
    return computed(job, draws, checks.check_names)


def prepare_to_draft(job: Job) -> None:
    """In a worker that forks for each draft: do once the part that runs none of the user's code."""
    from reroll.system.processes.isolation import forks

    if forks():
        from reroll.compute import params
        from reroll.weave import checks, templates  # noqa: F401 (each fork would import it)

        checks.survey(job)
        params.warm_up()
        for name in job.modules:
            with suppress(ReportError):  # running it reports that
                decode(job.files[name], name)
        library_versions()


def draft_from(job: Job, values: "Values") -> Draft:
    from reroll.compute.serialise import params_json, to_json
    from reroll.compute.values import warn_of_unlisted_files
    from reroll.weave.reproduction import libraries_used
    from reroll.weave.templates import weave

    results = to_json(values.results, abridge=True)
    rendered = weave(job, values)
    space = values.workspace
    unlisted = space.unlisted(job)
    warn_of_unlisted_files(job, unlisted)
    return Draft(
        rendered,
        params_json(job),
        results,
        unlisted,
        space.saved_images(),
        libraries_used(job, values),
        space.footprint,
        warnings_so_far(),
    )


def finish(job: Job, drafted: Draft) -> Report:
    from reroll.publish.html.page import left_out_by_layout
    from reroll.publish.privacy import check_privacy
    from reroll.publish.record import as_shown, attachments, record
    from reroll.resolve import problems

    # A saved image is a product of the code, even if an older copy was there to be gathered.
    sources = replace(
        job, files={n: data for n, data in job.files.items() if n not in drafted.written}
    )
    to = job.request.to
    whole = record(sources, drafted.params, drafted.results, drafted.libraries)
    with collecting_warnings(job.root, drafted.warnings), faults_under(job.root):
        document = resolved(job, drafted.rendered, drafted.written)
        job = problems.without_hidden(job, document)
        entries = as_shown(whole, job, document, drafted.rendered.printed_values)
        check_privacy(sources, document, entries)
        if to == "html":
            from reroll.publish.html.web import web_page

            data = web_page(job, document)
        elif to == "docx":
            from reroll.word import write_word

            data = write_word(job, document)
        else:
            from reroll.publish.pdf.writer import write_pdf

            data = write_pdf(job, document, attachments(sources, entries))
        if to != "docx":
            warn(*left_out_by_layout(job, document))
        if to == "pdf" and entries.attached:
            for name in job.large_files:
                message = f"{name} is too big to attach, so the record has only its hash"
                warn(Fault(message, job.place("data")))
        return Report(data, entries, list(warnings_so_far()), whole)


def attached_names(job: Job, report: Report) -> list[str]:
    """The sources and data that the report's file carries."""
    if job.request.to == "pdf" and report.record.attached:
        return [name for name in report.record.hashes if name not in job.large_files]
    return []


def resolved(
    job: Job, rendered: Rendered, saved_images: Mapping[str, bytes], for_writing: bool = True
) -> Document:
    """The document that a writer takes. If none will, its formulas are only checked."""
    from reroll.markup.document import read_document
    from reroll.resolve.math.formulas import check_formulas, typeset_formulas
    from reroll.resolve.passes import resolve

    job = replace(job, files={**job.files, **saved_images})
    last_pass = typeset_formulas if for_writing else check_formulas
    return resolve(read_document(job, rendered), job, last_pass)


def warm_up(job: Job, to: Format) -> Iterator[None]:
    """Load what `finish` will need, a step at a time, while the worker makes the draft."""
    from reroll.resolve.math.formulas import typeset_ahead

    if to != "html":  # Word's figures are drawn as the PDF's are
        from reroll.publish.pdf.writer import theme

        yield
        theme()
    yield from typeset_ahead(job)
    # What is left is worth doing only while the worker is still busy.
    from reroll.markup import dialects, document  # noqa: F401
    from reroll.publish.html import listings
    from reroll.publish.html.page import theme_template
    from reroll.resolve import passes  # noqa: F401

    yield
    dialects.parser(job.dialect.name)
    yield
    theme_template("report.html")
    yield
    listings.warm_up()
    library_versions()
    if to == "pdf":
        from reroll.publish.pdf.writer import rehearse

        yield
        rehearse()
