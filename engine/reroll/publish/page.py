"""Put the report into the theme: cover, contents, score table, body, appendices."""

import posixpath
import re
import traceback
from dataclasses import replace
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from reroll.document import nodes as n
from reroll.document.image import Image
from reroll.document.plain import plain_text
from reroll.errors import Place, ReportError
from reroll.publish import front
from reroll.publish.html.writer import Writer
from reroll.publish.page_rules import page_rules
from reroll.resolve import pictures
from reroll.source.job import Job
from reroll.source.scalars import resolve
from reroll.source.sources import locate
from reroll.text.decoding import decode

THEME = Path(__file__).with_name("theme")
SERVED = "/by-content/"  # how the address of an image or a font starts in the preview
_PARTS = ("title", "subtitle", "front", "abstract", "lists", "body", "appendices")

# Matplotlib ships these, so the text, the figures and the math share one family everywhere.
FONTS = {
    ("Reroll Serif", "normal", "normal"): "STIXGeneral.ttf",
    ("Reroll Serif", "bold", "normal"): "STIXGeneralBol.ttf",
    ("Reroll Serif", "normal", "italic"): "STIXGeneralItalic.ttf",
    ("Reroll Serif", "bold", "italic"): "STIXGeneralBolIta.ttf",
    ("Reroll Mono", "normal", "normal"): "DejaVuSansMono.ttf",
    ("Reroll Wide", "normal", "normal"): "DejaVuSerif.ttf",  # Vietnamese, which STIX lacks in part
}


def font_path(file: str) -> Path:
    spec = find_spec("matplotlib")  # found, not imported: that takes a third of a second
    assert spec and spec.origin
    return Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf" / file


def font_faces(addresses: dict[str, str]) -> str:
    return "".join(
        f'@font-face{{font-family:"{family}";font-weight:{weight};font-style:{style};src:url("{addresses[file]}")}}\n'
        for (family, weight, style), file in FONTS.items()
        if file in addresses
    )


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
            f"the layout fails: {error}", place, "docs/theme.md lists its names"
        ) from error
    if not html.strip():
        hint = 'start it with {% extends "report.html" %}, or remove `layout`'
        raise ReportError("this layout gives an empty page", Place(name), hint)
    return re.sub(  # the images that the layout itself names
        rf"""(?i)(<\w[^<>]*?\ssrc\s*=\s*)(["'])(?!image:|data:|{SERVED})((?:(?!\2).)+)\2""",
        lambda m: f'{m[1]}"{pictures.load(job, m[3], Place(name)).url}"',
        html,
    )


def _names(job: Job, document: n.Document, writer: Writer) -> dict[str, Any]:
    """What a layout sees. docs/theme.md lists them."""
    config = replace(job.config, author=front.author_names(job, document))
    logo = front.logo(job)
    authors = [Markup(writer.write((author,))) for author in document.authors]
    parts = {name: Markup(writer.write(getattr(document, name))) for name in _PARTS}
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
        "logo": logo.image.url if logo and logo.image else "",
        "crowded": front.is_crowded(job, document),
        "contents": [_written(entry, writer) for entry in front.contents(job, document)],
        "scores": [_written(score, writer) for score in front.scores(job, document)],
        "total_points": front.total_points(job),
        "total_mark": front.total_mark(job),
        "draft": job.request.draft,
    }


def _written(row: front.Entry | front.Score, writer: Writer) -> dict[str, Any]:
    return vars(row) | {"title": Markup(writer.write(row.title))}


def users_css(job: Job) -> str:
    sheets = (_inlined(job, job.locate(reference), ()) for reference in job.config.css)
    return "\n".join(sheets).replace("</", "<\\/")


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

    css = re.sub(r"(?s)/\*.*?\*/", "", decode(job.files[name], name))
    css = re.sub(
        r"""@import\s+(?:url\()?["']?([^"')\n]+)[^;]*;""",
        lambda match: _inlined(job, found(match[1]), (*importers, name)),
        css,
    )
    return re.sub(r"""url\(\s*["']?(?!["']?(?:data:|#))([^"')]+)["']?\s*\)""", address, css)
