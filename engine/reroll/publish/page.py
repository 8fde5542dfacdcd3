"""Put the marked-up report into the theme: cover, contents, score table, body, appendices."""

import posixpath
import re
import traceback
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from reroll.document.image import Image
from reroll.errors import Place, ReportError
from reroll.markup import images
from reroll.markup.document import Marked
from reroll.source.job import Job
from reroll.source.sources import locate
from reroll.text.decoding import decode

THEME = Path(__file__).with_name("theme")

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


def page(job: Job, marked: Marked, styles: str = "") -> str:
    """The whole report as HTML. `styles` come before the user's own."""
    names = _names(job, marked) | {"styles": Markup(styles + _users_css(job))}
    if not job.config.layout:
        return _layouts().get_template("report.html").render(names)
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
    return re.sub(
        r'(?<=\bsrc=")(?!image:|data:)[^"]+',
        lambda m: images.load(job, m[0], Place(name)).url,
        html,
    )


def _names(job: Job, marked: Marked) -> dict[str, Any]:
    config, is_report = job.config, job.request.edition == "report"
    titles = {heading.id: heading.html for heading in marked.headings}
    scores = [
        Score(
            number,
            Markup(titles.get(f"prb-{problem.id}", "")),
            f"prb-{problem.id}" if f"prb-{problem.id}" in marked.anchors else None,
            _amount(problem.points),
            _amount(config.marks.get(problem.id)),
            config.comments.get(problem.id, ""),
            is_report and problem.id not in marked.answered,
        )
        for number, problem in enumerate(config.problems, start=1)
    ]
    points = [problem.points for problem in config.problems if problem.points is not None]
    is_marked = config.marks and all(p.id in config.marks for p in config.problems if p.points)
    logo = config.logo and images.load(job, config.logo, Place(job.source))
    if logo:
        images.check(logo, config.logo, job.place("logo"))
    return {
        "config": config,
        **{name: Markup(html) for name, html in marked.parts.items()},
        "plain_title": marked.title or job.name,
        "date": job.date,
        "logo": logo and logo.url,
        "contents": [
            {"level": h.level, "anchor": h.id, "number": h.number, "title": Markup(h.html)}
            for h in marked.headings
            if h.listed and h.level <= 2 and config.toc and is_report
        ],
        "scores": scores if points else [],
        "total_points": _amount(sum(points, Decimal(0))),
        "total_mark": _amount(sum(config.marks.values(), Decimal(0))) if is_marked else "",
        "draft": job.request.draft,
    }


def _amount(points: Decimal | None) -> str:
    return "" if points is None else f"{points.normalize():f}"


def _users_css(job: Job) -> str:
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
