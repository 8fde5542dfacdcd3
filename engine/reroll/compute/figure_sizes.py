"""The size of a figure whose chunk asks for none, as the document's own tool gives it."""

from reroll.source.formats.metadata import pandoc_format
from reroll.source.job import Job

# In inches, by Pandoc's name for the format.
_RMARKDOWN = {"latex": (6.5, 4.5), "html": (7, 5), "docx": (5, 4)}
_QUARTO = {"latex": (5.5, 3.5), "html": (7, 5), "docx": (5, 4)}


def usual_size(job: Job) -> tuple[float, float]:
    sizes = _QUARTO if job.dialect.name == "quarto" else _RMARKDOWN
    return sizes[pandoc_format(job.metadata, job.request.to)]
