"""Before writing, check that no private seed appears in the document or its record."""

import json
from dataclasses import asdict

from reroll.document import nodes as n
from reroll.document.tree import walk
from reroll.errors import Place
from reroll.source.audience import check_files, check_text
from reroll.source.job import Job
from reroll.source.record import Record


def check_privacy(job: Job, document: n.Document, record: Record) -> None:
    seeds = job.private_seeds
    if not seeds:
        return
    if record.attached:
        check_files(seeds, job.files)
    for node in walk(document):
        texts = [value for value in vars(node).values() if isinstance(value, str)]
        if isinstance(node, n.Parent):
            texts += node.attributes.values.values()
        check_text(seeds, " | ".join(texts), "this text", node.place)
    entries = json.dumps(asdict(record), ensure_ascii=False)
    check_text(seeds, entries, "the cover, the params or the results", Place(job.source))
