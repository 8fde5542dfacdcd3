"""Put the report into the theme: cover, contents, score table, body, appendices."""

import re
import traceback
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from reroll.document import nodes as n
from reroll.document.image import Image
from reroll.document.plain import plain_text
from reroll.errors import Fault, Place, ReportError
from reroll.publish import front
from reroll.publish.html.writer import Writer
from reroll.publish.pdf.page_rules import page_rules
from reroll.resolve.images import pictures
from reroll.resolve.images.svg_files import for_print
from reroll.source.config.scalars import resolve
from reroll.source.formats.page_setup import margins_of
from reroll.source.job import Job
from reroll.source.users_css import users_css
from reroll.text.decoding import decode

THEME = Path(__file__).parents[1] / "theme"
SERVED = "by-content/"  # how the address of an image or a font starts in the preview
# A layout's comments are its author's notes. In a script or a style, `<!--` starts none.
_COMMENT = re.compile(r"(?is)<!--.*?-->|(?P<code><(?P<tag>script|style)\b.*?</(?P=tag))")
_TITLES = ("title", "subtitle")
_PARTS = ("front", "abstract", "lists", "body", "appendices")


def theme_css(*names: str) -> str:
    return "\n".join((THEME / f"{name}.css").read_text(encoding="utf-8") for name in names)


@lru_cache(maxsize=4)
def _layouts(name: str = "", own: str = "") -> jinja2.Environment:
    """The theme's layout, and the user's own, which may extend it."""
    loaders = [jinja2.DictLoader({f":{name}": own}), jinja2.FileSystemLoader(THEME)]
    return jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def theme_template(name: str) -> jinja2.Template:
    return _layouts().get_template(name)


def page(job: Job, document: n.Document, writer: Writer, styles: str = "") -> str:
    """The whole report as HTML. `styles` come before the user's own."""
    styles += page_rules(job, document) + users_css(job)
    writer = replace(writer, words=job.words)
    if writer.medium == "pdf" and (margins := margins_of(job)):
        writer = writer.widened_to(margins.text_width)
    names = _names(job, document, writer) | {"styles": Markup(styles)}
    if not job.config.layout:
        return theme_template("report.html").render(names)
    name = job.locate(job.config.layout)
    layouts = _layouts(name, decode(job.files[name], name))
    try:
        html = layouts.get_template(f":{name}").render(names)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == "<template>"]
        place = Place(name, getattr(error, "lineno", None) or (lines[-1] if lines else None))
        raise ReportError(
            f"the layout fails: {error}", place, "docs/reference/theme.md lists its names"
        ) from error
    html = _COMMENT.sub(lambda match: match["code"] or "", html)
    if not html.strip():
        hint = 'start it with {% extends "report.html" %}, or remove `layout`'
        raise ReportError("this layout gives an empty page", Place(name), hint)
    return re.sub(  # the images that the layout itself names
        rf"""(?i)(<\w[^<>]*?\ssrc\s*=\s*)(["'])(?!image:|data:|{SERVED})((?:(?!\2).)+)\2""",
        lambda m: f'{m[1]}"{_address(pictures.load(job, m[3], Place(name)), writer)}"',
        html,
    )


def left_out_by_layout(job: Job, document: n.Document) -> list[Fault]:
    """A layout that replaces the `front` block must place the formal parts for itself."""
    parts = {"front": "revisions and approvals", "lists": "lists of figures and tables"}
    wanted = [name for name in parts if getattr(document, name)]
    if not job.config.layout or not wanted:
        return []
    stand_ins: dict[str, Any] = {
        name: (n.Text(document.place, f"reroll-{name}"),) for name in wanted
    }
    html = page(job, replace(document, **stand_ins), Writer("html"))
    place = Place(job.locate(job.config.layout))
    return [
        Fault(
            f"the layout leaves out the {parts[name]}", place, f"place them with {{{{ {name} }}}}"
        )
        for name in wanted
        if f"reroll-{name}" not in html
    ]


def _names(job: Job, document: n.Document, writer: Writer) -> dict[str, Any]:
    """What a layout sees. docs/reference/theme.md lists them."""
    config = replace(job.config, author=front.author_names(job, document))
    logo = front.logo(job)
    # Footnotes are numbered as they are written, so keep to the order of the page.
    parts = {name: Markup(writer.write(getattr(document, name))) for name in _TITLES}
    authors = [Markup(writer.write((author,))) for author in document.authors]
    parts |= {name: Markup(writer.write(getattr(document, name))) for name in _PARTS}
    return {
        "config": config,
        "words": job.words,
        **parts,
        "plain_title": front.plain_title(job, document),
        "plain_subtitle": plain_text(*document.subtitle),
        "authors": authors or config.author,
        "author_ids": job.author_ids or ("",) * len(config.author),
        "control": [Markup(writer.write((mark,))) for mark in document.control],
        "params": resolve(dict(job.params)),
        "date": Markup(writer.write(document.date)) if document.date else job.date,
        "due": front.due(job),
        "logo": _address(logo.image, writer) if logo and logo.image else "",
        "crowded": front.is_crowded(job, document),
        "contents": [_written(entry, writer) for entry in front.contents(job, document)],
        "scores": [_written(score, writer) for score in front.scores(job, document)],
        "total_points": front.total_points(job),
        "total_mark": front.total_mark(job),
        "draft": job.request.draft,
    }


def _address(image: Image, writer: Writer) -> str:
    return (for_print(image) if writer.medium == "pdf" else image).url


def _written(row: front.Entry | front.Score, writer: Writer) -> dict[str, Any]:
    return vars(row) | {"title": Markup(writer.write(row.title))}
