"""Run a document's R chunks through knitr, and take back what each one shows."""

import json
import mimetypes
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from fractions import Fraction
from numbers import Real
from pathlib import Path
from typing import Any

from reroll import limits
from reroll.compute.outputs import CUT, ChunkResult, Output
from reroll.compute.workspace import Workspace
from reroll.document.image import Image
from reroll.errors import ReportError
from reroll.source import dates
from reroll.source.chunks import Chunk, Options, configure
from reroll.source.job import Job
from reroll.source.scalars import meaning, resolve
from reroll.stats.streams import seed_globals
from reroll.text.decoding import printable

INSTALL = (
    "install R with knitr (on Debian or Ubuntu: apt-get install r-cran-knitr), "
    "or show the code without running it with --no-eval"
)
_MARK = "<!-- reroll {} -->"
_KNITRS = ("output", "results", "message", "comment", "collapse")  # defaults handed on as typed


def run_r(
    job: Job, chunks: Mapping[int, Chunk], params: Mapping[str, Any], space: Workspace
) -> tuple[dict[int, ChunkResult], dict[str, Any]]:
    """What each chunk shows, and the numbers that the chunks leave behind."""
    ran = {
        number: ChunkResult(chunk.code.text, (Output("value", _today(job, today[2])),))
        for number, chunk in chunks.items()
        if chunk.inline and (today := dates.R_TODAY.fullmatch(chunk.code.text))
    }
    chunks = {number: chunk for number, chunk in chunks.items() if number not in ran}
    needed = [chunk for chunk in chunks.values() if not chunk.is_setup]
    rscript = shutil.which("Rscript")
    if not rscript:
        needed = [c for c in needed if c.inline or (c.options.include and c.options.eval)]
        if needed:
            raise ReportError(
                "this R code needs R, which is not installed", needed[0].place, INSTALL
            )
    if not (rscript and needed):
        return ran | {
            n: ChunkResult(chunk.code.text, evaluated=False) for n, chunk in chunks.items()
        }, {}
    with tempfile.TemporaryDirectory(prefix="reroll-") as folder:
        scratch = Path(folder)
        _knit(rscript, scratch, job, chunks, params)
        parts = re.split(_MARK.format(r"(\d+)"), _read(scratch / "out.md"))
        for number, text in zip(map(int, parts[1::2]), parts[2::2], strict=True):
            ran[number] = ChunkResult(
                chunks[number].code.text, _outputs(text.strip()), typeset=True
            )
        for path in _read(scratch / "opened").splitlines():
            if Path(path).is_relative_to(space.root):
                space.note(path, os.O_RDONLY)
        return ran, _results(_read(scratch / "results"))


def _today(job: Job, pattern: str | None) -> str:
    assert job.config.today
    return dates.spell(job.config.today, pattern or "%Y-%m-%d")


def _read(path: Path) -> str:
    return printable(path.read_text(encoding="utf-8", errors="replace"))


def _knit(
    rscript: str, scratch: Path, job: Job, chunks: Mapping[int, Chunk], params: Mapping[str, Any]
) -> None:
    blocks = [_block(number, chunk) for number, chunk in chunks.items()]
    (scratch / "in.Rmd").write_text("\n\n".join(blocks) + "\n", encoding="utf-8")
    defaults = configure(Options(), job.config.execute, job.place("execute"))
    settings = {
        "seed": seed_globals(job.seed, "<r>"),
        "params": {**params, "seed": job.seed if job.seed < 2**31 else job.seed % (2**31 - 1)},
        "today": str(job.config.today or ""),
        "lines": limits.OUTPUT_LINES,
        "cut": CUT.strip(),
        "quarto": job.source.lower().endswith(".qmd"),
        "chunk": {
            **{key: resolve(value) for key, value in job.config.execute.items() if key in _KNITRS},
            **{
                key: getattr(defaults, key)
                for key in ("echo", "eval", "include", "warning", "error")
            },
            "fig.width": defaults.fig_width or 5.4,
            "fig.height": defaults.fig_height or 3.4,
        },
    }
    (scratch / "settings.R").write_text(_r_value(settings), encoding="utf-8")
    finished = subprocess.run(
        [rscript, "--vanilla", str(Path(__file__).with_name("knit.R")), str(scratch)],
        capture_output=True,
        env=os.environ | {"LC_ALL": "C.UTF-8", "TZ": "UTC", "TMPDIR": str(scratch)},
    )
    if not finished.returncode and (scratch / "results").exists():
        return
    first = next(iter(chunks.values())).place
    if not (scratch / "failure").exists():
        said = finished.stderr.decode(errors="replace")[-1000:]
        raise ReportError("R stopped", first, INSTALL if "knitr" in said else "", said)
    number, calls, message = _read(scratch / "failure").split("\n", 2)
    if chunk := chunks.get(int(number)):
        first = chunk.code.place_of(_failing_line(chunk.code.text, calls.split("\t"), message))
    raise ReportError(f"R: {message.strip()}", first)


def _failing_line(code: str, calls: list[str], message: str) -> int:
    """The first line that has the innermost call, or else a name that the message quotes."""
    if syntax := re.search(r"<text>:(\d+):", message):
        return int(syntax[1]) - 1
    respelt = str.maketrans("'", '"', " ")  # R prints a call with its own quotes and spaces
    lines = [line.partition("#")[0].translate(respelt) for line in code.split("\n")]
    quoted = re.findall(r"['‘]([^'’]+)['’]", message)
    clues = filter(None, (clue.translate(respelt) for clue in (*calls, *quoted)))
    return next((n for clue in clues for n, line in enumerate(lines) if clue in line), 0)


def _block(number: int, chunk: Chunk) -> str:
    """Only the R goes to knitr, each piece behind a mark by which its output is found again."""
    mark = f"`r .reroll_mark({number})`\n\n"
    if chunk.inline:
        return f"{mark}`r {chunk.code.text}`"
    lines = [f"```{{r {chunk.header}}}", chunk.option_lines, chunk.code.text, "```"]
    return mark + "\n".join(filter(None, lines))


def _outputs(text: str) -> tuple[Output, ...]:
    shown = []
    for index, part in enumerate(re.split(r"<!-- reroll figure (.*?) -->", text, flags=re.DOTALL)):
        if index % 2:
            path, label, caption, alt = part.split("\t")
            if not Path(path).is_file():
                raise ReportError(f"R shows the image `{path}`, which does not exist")
            # Cairo numbers its surfaces through the life of the process.
            data = re.sub(rb' id="surface\d+"', b"", Path(path).read_bytes())
            image = Image(data, mimetypes.guess_type(path)[0] or "")
            shown.append(Output("image", image, label, caption, alt))
        elif part.strip():
            shown.append(Output("markdown", part.strip("\n")))
    return tuple(shown)


def _results(text: str) -> dict[str, Any]:
    rows = [line.split("\t") for line in text.splitlines()]
    values = {name: [meaning(v) if v != "NA" else None for v in row] for name, *row in rows}
    return {name: items[0] if len(items) == 1 else items for name, items in values.items()}


def _r_value(value: Any) -> str:
    if isinstance(value, Mapping):
        pairs = (f"{_r_value(str(key))} = {_r_value(item)}" for key, item in value.items())
        return f"list({', '.join(pairs)})"
    if isinstance(value, list | tuple):
        is_flat = not any(isinstance(item, list | tuple | Mapping) for item in value)
        return f"{'c' if is_flat else 'list'}({', '.join(map(_r_value, value))})"
    if value is None or isinstance(value, bool):
        return "NULL" if value is None else str(value).upper()
    if isinstance(value, Real | Fraction):
        return str(value).replace("inf", "Inf").replace("nan", "NaN")
    return json.dumps(str(value), ensure_ascii=False)
