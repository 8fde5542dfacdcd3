"""Put the report into the theme: cover, contents, score table, body, appendices."""

import posixpath
import re
import traceback
from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from reroll.document import nodes as n
from reroll.document.image import Image
from reroll.document.plain import plain_text
from reroll.document.tree import find, repeatable, rewrite_all
from reroll.errors import Place, ReportError
from reroll.publish.html.writer import Writer
from reroll.publish.page_rules import page_rules
from reroll.resolve import pictures
from reroll.source.dates import printed_date
from reroll.source.job import Job
from reroll.source.scalars import resolve
from reroll.source.sources import locate
from reroll.text.decoding import decode
from reroll.text.points import format_points, round_points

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


@dataclass(frozen=True)
class Score:
    number: int
    title: Markup
    anchor: str | None
    points: str
    mark: str
    comment: str
    unanswered: bool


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
    return re.sub(  # the images that the layout itself names
        rf'(?<=\bsrc=")(?!image:|data:|{SERVED})[^"]+',
        lambda m: pictures.load(job, m[0], Place(name)).url,
        html,
    )


def _names(job: Job, document: n.Document, writer: Writer) -> dict[str, Any]:
    """What a layout sees. docs/theme.md lists them."""
    config = job.config
    if document.authors:
        config = replace(config, author=tuple(map(_name, document.authors)))
    authors = [Markup(writer.write((author,))) for author in document.authors]
    parts = {name: Markup(writer.write(getattr(document, name))) for name in _PARTS}
    points = [problem.points for problem in config.problems if problem.points is not None]
    is_marked = config.marks and all(p.id in config.marks for p in config.problems if p.points)
    return {
        "config": config,
        "words": job.words,
        **parts,
        "plain_title": plain_text(*document.title) or job.name,
        "plain_subtitle": plain_text(*document.subtitle),
        "authors": authors or config.author,
        "author_ids": job.author_ids or ("",) * len(config.author),
        "control": [Markup(writer.write((mark,))) for mark in document.control],
        "params": resolve(dict(job.params)),
        "date": Markup(writer.write(document.date)) if document.date else job.date,
        "due": _due(job),
        "logo": _logo(job),
        "contents": _contents(job, document, writer),
        "scores": _scores(job, document, writer) if points else [],
        "total_points": _total(points),
        "total_mark": _total(config.marks.values()) if is_marked else "",
        "draft": job.request.draft,
    }


def _name(author: n.Node) -> str:
    def without_id(span: n.Span) -> n.Node | n.Nodes:
        return () if "author-id" in span.attributes.classes else span

    return plain_text(*rewrite_all((author,), n.Span, without_id))


def _due(job: Job) -> str:
    if job.request.edition != "handout":
        return ""
    return printed_date(job.config.due, None, str(job.metadata.get("date_format", "")), job.words)


def _logo(job: Job) -> str:
    if not job.config.logo:
        return ""
    logo = pictures.load(job, job.config.logo, Place(job.source))
    pictures.check(logo, job.config.logo, job.place("logo"))
    return logo.url


def _contents(job: Job, document: n.Document, writer: Writer) -> list[dict[str, Any]]:
    if not job.config.toc or job.request.edition != "report":
        return []
    return [
        {
            "level": heading.level,
            "anchor": heading.attributes.id,
            "number": heading.lead,
            "title": _entry(heading, writer),
        }
        for heading in find(n.Heading, document)
        if heading.level <= 2 and "unlisted" not in heading.attributes.classes
    ]


def _scores(job: Job, document: n.Document, writer: Writer) -> list[Score]:
    config = job.config
    targets = {target.attributes.id: target for target in find(n.Target, document)}
    scores = []
    for number, problem in enumerate(config.problems, start=1):
        target = targets.get(f"prb-{problem.id}")
        score = Score(
            number=number,
            title=_entry(target, writer) if isinstance(target, n.Heading) else Markup(),
            anchor=target.attributes.id if target else None,
            points=format_points(problem.points),
            mark=format_points(config.marks.get(problem.id)),
            comment=config.comments.get(problem.id, ""),
            unanswered=job.request.edition == "report" and problem.id not in document.answered,
        )
        scores.append(score)
    return scores


def _entry(heading: n.Heading, writer: Writer) -> Markup:
    return Markup(writer.write(repeatable(heading.children)))


def _total(points: Iterable[Decimal]) -> str:
    """The sum of the numbers as they are printed, so that a reader can check it."""
    return format_points(sum(map(round_points, points), Decimal(0)))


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
