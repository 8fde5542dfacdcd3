"""Make a report's record, and choose what is attached."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from reroll.source.job import Job
from reroll.source.record import FORMAT, NAME, Overrides, Record
from reroll.source.settings import COVER
from reroll.source.versions import as_recorded, library_versions


def record(
    job: Job, params: Mapping[str, Any], results: Mapping[str, Any], libraries: Mapping[str, str]
) -> Record:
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
        hashes=job.hashes,
        profiles=request.profiles,
        stored_outputs=request.stored_outputs,
        libraries=as_recorded(job, libraries),
        seed_withheld=job.withholds_seed,
    )


def attachments(job: Job, made: Record) -> dict[str, bytes]:
    text = json.dumps(asdict(made), indent=1, ensure_ascii=False)
    return {**(job.files if made.attached else {}), NAME: text.encode(errors="replace")}
