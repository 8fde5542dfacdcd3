"""The user's own style sheets, as one text that needs no other file."""

import posixpath
import re

from reroll.document.image import Image
from reroll.errors import Place, ReportError
from reroll.source.image_metadata import with_clean_addresses
from reroll.source.job import Job
from reroll.source.sources import locate
from reroll.text.decoding import decode


def users_css(job: Job) -> str:
    sheets = (_inlined(job, job.locate(reference), ()) for reference in job.config.css)
    css = with_clean_addresses("\n".join(sheets).encode()).decode()
    return css.replace("</", "<\\/")


def without_comments(css: str) -> str:
    return re.sub(r"(?s)/\*.*?\*/", "", css)


def _inlined(job: Job, name: str, importers: tuple[str, ...]) -> str:
    """A style sheet with the files that it names written into it."""

    def found(reference: str) -> str:
        if (target := locate(reference, name)) not in job.files or target in importers:
            hint = "a build uses no network; keep the file beside the style sheet"
            raise ReportError(
                f"the style sheet needs `{reference}`, which is missing", Place(name), hint
            )
        return target

    def address(match: re.Match[str]) -> str:
        target = found(match[1])
        suffix = posixpath.splitext(target)[1][1:].lower()
        kind = {"svg": "image/svg+xml", "jpg": "image/jpeg"}.get(suffix, f"image/{suffix}")
        return f'url("{Image(job.files[target], kind).url}")'

    css = without_comments(decode(job.files[name], name))
    css = re.sub(
        r"""@import\s+(?:url\()?["']?([^"')\n]+)[^;]*;""",
        lambda match: _inlined(job, found(match[1]), (*importers, name)),
        css,
    )
    return re.sub(r"""url\(\s*["']?(?!["']?(?:data:|#))([^"')]+)["']?\s*\)""", address, css)
