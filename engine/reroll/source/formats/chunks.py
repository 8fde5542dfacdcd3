"""A chunk of code in a document, and its options in Quarto's or knitr's spelling."""

import ast
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from typing import Any

from reroll.errors import Fault, Place, ReportError, nearest, raise_all
from reroll.source.config.scalars import resolve
from reroll.source.config.yaml_reader import read_yaml
from reroll.source.dialects import dialect_of
from reroll.source.formats.ignored_keys import KNITR_ALONE, NOT_APPLIED, changes_nothing
from reroll.source.formats.r_expressions import NOTHING_KNOWN, NeedsR, Scope
from reroll.source.formats.slips import is_off, meant_by
from reroll.text.passage import Passage

UNLISTED = "unlisted-parameters"  # marks a chunk whose listing would reveal a private seed
_INJECTED = "injected-parameters"  # the tag of the cell that papermill adds


@dataclass(frozen=True)
class Options:
    label: str = ""
    echo: bool = True
    eval: bool = True
    include: bool = True
    output: bool = True
    asis: bool = False
    printed: bool = True  # knitr's results="hide" drops the text and keeps the figures
    stdout: bool = True  # without it, the chunk's values are still shown
    holds_text: bool = False  # knitr's results="hold" prints it all after the figures
    comment: str = ""  # starts each line of printed text
    collapse: bool = False
    warning: bool = True
    error: bool = False
    fig_cap: tuple[str, ...] = ()
    fig_subcap: tuple[str, ...] = ()
    fig_scap: tuple[str, ...] = ()
    fig_alt: tuple[str, ...] = ()
    fig_width: float | None = None
    fig_height: float | None = None
    fig_asp: float | None = None
    fig_show: str = ""
    fig_keep: str = ""
    tbl_cap: str = ""
    tbl_subcap: tuple[str, ...] = ()
    tbl_colwidths: tuple[str, ...] = ()
    lst_cap: str = ""
    lst_label: str = ""
    filename: str = ""
    code_line_numbers: bool | None = None  # None leaves it to the document
    layout: tuple[int, ...] = ()  # how many figures each row has
    layout_ncol: int = 1
    layout_nrow: int = 0
    out_width: str = ""
    out_height: str = ""
    fig_align: str = ""
    tags: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    # The name of each option that was ignored, with its warning.
    ignored: tuple[tuple[str, Fault], ...] = field(default=(), compare=False)
    # Near misses of the options that hide. They are raised with those of the prose.
    slips: tuple[Fault, ...] = field(default=(), compare=False)

    def with_captions(self, change: Callable[[str], str]) -> "Options":
        return replace(
            self,
            fig_cap=tuple(map(change, self.fig_cap)),
            fig_subcap=tuple(map(change, self.fig_subcap)),
            tbl_cap=change(self.tbl_cap),
            tbl_subcap=tuple(map(change, self.tbl_subcap)),
            lst_cap=change(self.lst_cap),
        )


@dataclass(frozen=True)
class Chunk:
    language: str
    code: Passage
    options: Options
    inline: bool = False
    header: str = ""  # the options as typed, for knitr to read itself
    option_lines: str = ""
    indent: str = ""
    start: Place | None = None  # of its opening line
    overridden: tuple[str, ...] = ()  # its parameters that papermill's cell sets again

    @property
    def place(self) -> Place:
        return self.code.places[0]

    @property
    def description(self) -> str:
        label = f" `{self.options.label}`" if self.options.label else ""
        return f"the chunk{label} at {self.start or self.place}"

    @property
    def is_setup(self) -> bool:
        """Whether it is hidden R that only configures knitr and loads packages."""
        if self.language != "r" or (self.options.echo and self.options.include):
            return False
        code = re.sub(r"#.*", "", self.code.text)
        for _ in range(3):
            code = re.sub(r"\([^()]*\)", "", code)
        call = r"(knitr::)?opts_\w+\$set|library|require|options|set\.seed|suppress\w+|rm"
        return bool(code.strip()) and not re.sub(rf"{call}|[\s;]", "", code)


HEADER = re.compile(
    r"(?P<indent>[ \t>]*)(?:`{3,}|~{3,})[ \t]*"
    r"\{(?P<language>[A-Za-z]\w*)(?P<options>[ ,].*)?\}[ \t]*$",
    re.MULTILINE,
)
_NAMES = {option.name: option.type for option in fields(Options) if option.compare}
# Other tools' options that look like a typo for one of ours, and are not.
_NOT_SLIPS = (
    "class", "fig_fullwidth", "fig_id", "fig_lp", "fig_path", "fig_dpi", "fig_pos", "fig_ext",
    "height", "cache_comments",
)  # fmt: skip
# The tags of MyST-NB, nbconvert and Quarto, with the option that each sets.
TAGS = {"raises-exception": ("error", True), "skip-execution": ("eval", False)} | {
    f"{verb}-{part}": (option, False)
    for verb in ("remove", "hide")
    for part, option in (
        ("cell", "include"), ("input", "echo"), ("code", "echo"), ("output", "output"),
        ("stdout", "stdout"), ("stderr", "warning"), ("warnings", "warning"),
    )
}  # fmt: skip
_QUARTOS = {name for name in _NAMES if name.startswith(("layout", "tbl_", "lst_"))}
_APPLIED_BY_KNITR = {*KNITR_ALONE, *_NAMES, "results", "fig_dim"} - _QUARTOS
_KNITR_WIDTH = 6.5  # inches, of a figure in a PDF
_SWITCHES = ("echo", "eval", "include")
HIDING = (*_SWITCHES, "output", "results")
_NOT_LITERAL = (ValueError, TypeError, RecursionError, MemoryError)


def read_chunk(block: Passage, defaults: Options, scope: Scope = NOTHING_KNOWN) -> Chunk:
    header = HEADER.match(block.text)
    assert header
    indent, language = header["indent"], header["language"].lower()
    lines = [
        re.sub(f"^[ \t>]{{,{len(indent)}}}", "", line) for line in block.text.split("\n")[1:-1]
    ]
    count = next((n for n, line in enumerate(lines) if not re.match(r"# ?\|", line)), len(lines))
    typed = (header["options"] or "").strip(" ,")
    is_knitrs = language == "r"  # knitr evaluates options as R, so ours are only a best guess
    options = configure(defaults, knitr_options(typed, is_knitrs, scope), block.places[0])
    if count:
        text = "\n".join(re.sub(r"^# ?\| ?", "", line) for line in lines[:count])
        passage = Passage(text, block.places[1 : count + 1])
        options = _with_pipe_options(options, passage, is_knitrs, scope)
    tags = (tag.replace("_", "-") for tag in options.tags)
    options = configure(options, dict(TAGS[tag] for tag in tags if tag in TAGS), block.places[0])
    if options.fig_asp:  # As in knitr, it wins over the height.
        width = options.fig_width or _KNITR_WIDTH
        options = replace(options, fig_width=width, fig_height=width * options.fig_asp)
    code = Passage("\n".join(lines[count:]), block.places[count + 1 : -1] or block.places[:1])
    option_lines = "\n".join(lines[:count])
    return Chunk(language, code, options, False, typed, option_lines, indent, block.places[0])


def ignored_options(chunks: Iterable[Chunk]) -> tuple[Fault, ...]:
    """One warning for each ignored option, at its first use."""
    first: dict[str, Fault] = {}
    for chunk in chunks:
        for name, warning in chunk.options.ignored:
            if chunk.language != "r" or name not in _APPLIED_BY_KNITR:
                first.setdefault(name, warning)
    return tuple(first.values())


def _with_pipe_options(options: Options, passage: Passage, lenient: bool, scope: Scope) -> Options:
    if re.match(r"\s*[\w.]+\s*=", passage.text):
        given = knitr_options(passage.text.replace("\n", " "), lenient, scope)
        return configure(options, given, passage.places[0])
    tree = read_yaml(passage)
    raise_all(tree.faults)
    if not isinstance(tree.value, dict):
        hint = "write `#| name: value`, with a space after the colon"
        raise ReportError("these chunk options cannot be read", passage.places[0], hint)
    for key, value in tree.value.items():
        value = _worked_out(key, value, scope)
        if not (lenient and is_r_code(value)):
            options = configure(options, {key: value}, tree.place(key))
    return options


def is_r_code(value: Any) -> bool:
    return str(value).startswith(("!expr ", "!r "))


def _worked_out(key: str, value: Any, scope: Scope) -> Any:
    """The value of `!expr …`, unless only R can tell it, or what it would mean for a switch."""
    if is_r_code(value):
        code = str(value).partition(" ")[2]
        with suppress(NeedsR):
            found = scope.evaluate(code)
            if _fold(key) not in _SWITCHES or type(found) is bool or code.startswith(("'", '"')):
                return found
    return value


def knitr_options(text: str, lenient: bool, scope: Scope = NOTHING_KNOWN) -> dict[str, Any]:
    """Read `label, echo=FALSE, fig.cap="…"`."""
    options: dict[str, Any] = {}
    items = re.findall(r"""(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\([^()]*\)|[^,])+""", text)
    for index, item in enumerate(items):
        if index == 0 and "=" not in item:  # a label may have spaces, or anything else
            options["label"] = item.strip().strip("\"'")
            continue
        if index == 0 and (
            label := re.match(r"""\s*["']?([\w:.-]+)["']?(\s+(?![\s=])|\s*$)""", item)
        ):
            options["label"], item = label[1], item[label.end() :]
        name, _, value = (part.strip() for part in item.partition("="))
        found = _worked_out(name, f"!expr {value}", scope)
        if name and (not lenient or not is_r_code(found) or _fold(name) in NOT_APPLIED):
            options[name] = found
    if lenient:  # to knitr, `echo=c(1, 3)` picks expressions and `error=0` is a level
        options = {
            name: value
            for name, value in options.items()
            if _NAMES.get(name) is not bool or isinstance(value, bool | str)
        }
    return options


def _fold(name: str) -> str:
    return re.sub(r"[-.]", "_", name.lower())


def configure(options: Options, given: Mapping[str, Any], place: Place) -> Options:
    """Apply `given` to the options. In another tool's document most faults only warn."""
    is_of_project = place.file.lower().endswith(("_quarto.yml", "_quarto.yaml"))
    forgives = is_of_project or dialect_of(place.file).forgives_faults
    for key, value in given.items():
        name, warning = _fold(key), None
        if slip := _slip(key, value, place):
            if not forgives or nearest(name, HIDING) == "eval":  # That code must not run.
                raise_all([slip])
            options = replace(options, slips=(*options.slips, slip))
            continue
        try:
            options = replace(options, **_changes(key, value, place))
        except ReportError as error:
            if not forgives:
                raise
            warning, outcome = error.faults[0], "it is ignored"
            if name in _SWITCHES and is_r_code(value):  # it may be there to hide a solution
                options = replace(options, **_changes(key, False, place))
                outcome = "it is taken as false"
            warning = replace(warning, message=f"{warning.message}, so {outcome}")
        if name in (*KNITR_ALONE, *NOT_APPLIED) and not changes_nothing(name, value):
            warning = Fault(f"the chunk option `{key}` is ignored", place)
        elif name == "layout" and any(len(set(row)) > 1 for row in _rows(value)):
            warning = Fault("the widths in `layout` are ignored, and its columns are equal", place)
        if warning:
            options = replace(options, ignored=(*options.ignored, (name, warning)))
    return options


def _slip(key: str, value: Any, place: Place) -> Fault | None:
    """The fault of an option that was meant to hide something, and would not."""
    name, word = _fold(key), str(value).lower()
    if name in HIDING:
        understood = ["false", "hide" if name == "results" else "no"]
        if name == "output":
            understood.append("hide")
        if is_off(value) and word not in understood:
            hint = f"did you mean `{'hide' if name == 'results' else 'false'}`?"
            return Fault(f"`{key}` cannot be {value}", place, hint)
    elif is_off(value) or is_r_code(value):
        is_another_option = name.startswith("output_")  # such as knitr's `output.var`
        if not is_another_option and (meant := meant_by(name, HIDING, cutoff=0.75)):
            return Fault(f"unknown chunk option `{key}`", place, f"did you mean `{meant}`?")
    return None


def _changes(key: str, value: Any, place: Place) -> dict[str, Any]:
    """The fields that an option sets. One that means nothing here sets none."""
    name, word = _fold(key), str(value).lower()
    if name in (*_NAMES, "results", "fig_dim") and is_r_code(value):
        hint = "use TRUE, FALSE, a number, text in quotes, c(…) or params$NAME"
        typed = f"{key}={str(value).partition(' ')[2]}"
        raise ReportError(f"the option `{typed}` cannot be read", place, hint)
    if name in ("output", "results") and word == "asis":
        return {"asis": True, "output": True, "printed": True}
    if (name, word) in (("output", "hide"), ("results", "hide"), ("results", "false")):
        return {"printed": False}
    if name == "results":
        return {"asis": False, "printed": True, "holds_text": word == "hold"}
    if name == "tab_cap":  # flextable's spelling
        return _changes("tbl-cap", value, place)
    if name == "layout":
        return {"layout": tuple(map(len, _rows(value)))}
    if name == "fig_dim" and isinstance(value, list) and len(value) == 2:
        width, height = (_convert(key, side, float, place) for side in value)
        return {"fig_width": width, "fig_height": height}
    if name == "comment" and word in ("na", "null", "none", "~"):
        return {"comment": ""}
    if name == "code_line_numbers":  # Slides also take the lines to highlight.
        return {name: word not in ("false", "no")}
    if name in _NAMES and value == "" and _NAMES[name] is not bool:  # R's NULL and NA
        return {name: getattr(Options(), name)}
    if name == "echo" and word == "fenced":
        return {"echo": True}
    if name in _NAMES:
        return {name: _convert(key, value, _NAMES[name], place)}
    is_known = name in (*_NOT_SLIPS, *KNITR_ALONE, *NOT_APPLIED)
    if not is_known and (meant := nearest(name, _NAMES, cutoff=0.75)):
        hint = f"did you mean `{meant.replace('_', '-')}`?"
        raise ReportError(f"unknown chunk option `{key}`", place, hint)
    return {}


def _rows(layout: Any) -> list[list[str]]:
    """The widths in each row of Quarto's `[[1, 1], [1]]`. A negative width is a gap."""
    rows = (
        re.findall(r"(?<![-\d.])[\d.]+", row) for row in re.findall(r"\[([^][]*)\]", str(layout))
    )
    return [row for row in rows if row]


def _convert(key: str, value: Any, kind: Any, place: Place) -> Any:
    word, number = str(value).lower(), resolve(value)
    if kind is not bool and isinstance(value, dict):
        hint = "put text that holds `: ` or starts with { in quotes"
        raise ReportError(f"`{key}` cannot hold keys with values", place, hint)
    if kind is str:
        return str(value)
    if kind == tuple[str, ...]:
        if word in ("true", "false"):  # `fig-subcap: true` asks for letters alone
            return ("",) * (word == "true")
        return tuple(map(str, value if isinstance(value, list) else [value]))
    if kind is bool:
        if word in ("true", "yes", "false", "no"):
            return word in ("true", "yes")
        raise ReportError(f"`{key}` should be true or false, not {value}", place)
    if type(number) in (int, float) and 0 < number <= 100:
        return max(int(number), 1) if kind is int else float(number)
    raise ReportError(f"`{key}` should be a number above 0 and up to 100, not {value}", place)


def parameters(chunk: Chunk) -> dict[str, ast.expr]:
    """What a Python chunk tagged `parameters` assigns, by name."""
    is_tagged = "parameters" in chunk.options.tags or _INJECTED in chunk.options.tags
    if not is_tagged or chunk.language != "python":
        return {}
    try:
        statements = ast.parse(chunk.code.text).body
    except SyntaxError as error:
        place = chunk.code.place_of((error.lineno or 1) - 1)
        raise ReportError(f"SyntaxError: {error.msg}", place) from None
    except (RecursionError, MemoryError):
        raise ReportError("this code is nested too deeply for Python", chunk.place) from None
    assigned: dict[str, ast.expr] = {}
    for statement in statements:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                if value and name not in chunk.overridden:
                    assigned[name] = value
    return assigned


def with_injections(chunks: list[Chunk]) -> list[Chunk]:
    """papermill leaves the defaults as they are, and sets its values in a cell below them."""
    chunks = list(chunks)
    for number, injected in enumerate(chunks):
        if _INJECTED not in injected.options.tags:
            continue
        options = injected.options
        for above, chunk in enumerate(chunks[:number]):
            if "parameters" in chunk.options.tags:
                chunks[above] = replace(chunk, overridden=tuple(parameters(injected)))
                if not (chunk.options.echo and chunk.options.include):  # it is hidden with them
                    options = replace(options, echo=False, include=chunk.options.include)
        chunks[number] = replace(injected, options=options)
    return chunks


def default_of(node: ast.expr) -> Any:
    """A parameter's value, or its expression as text if that has to be run to be known."""
    for read in (ast.literal_eval, ast.unparse):
        with suppress(*_NOT_LITERAL):
            return read(node)
    return "…"  # too deeply nested to write out
