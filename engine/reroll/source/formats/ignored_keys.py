"""Name the keys and chunk options that would change another tool's page, and do not change ours."""

import re
from collections.abc import Mapping
from typing import Any

from reroll.errors import Fault, ReportError
from reroll.source.config.yaml_reader import Tree
from reroll.source.formats.bylines import thanks_note
from reroll.source.formats.metadata import as_list, format_name, nested
from reroll.source.formats.page_setup import GEOMETRY_IN_HEADER, margins, typed_depth

# Chunk options. knitr applies the first ones, and so only to its own chunks.
KNITR_ALONE = (
    "child", "code", "engine", "file", "opts_label", "prompt", "ref_label", "render",
    "strip_white", "tidy",
)  # fmt: skip
NOT_APPLIED = (
    "cap_location", "column", "fig_cap_location", "fig_column", "fig_env", "fig_link", "highlight",
    "layout_align", "layout_valign", "out_extra", "tbl_cap_location", "tbl_column",
)  # fmt: skip
_CHANGE_THE_PAGE = """
    abstract_title biblio_config biblio_style biblio_title biblatexoptions block_headings brand
    cap_location citation_abbreviations citation_location citecolor citeproc cjkmainfont
    classoption code_annotations code_block_bg code_block_border_left
    code_overflow colorlinks columns crossref default_image_extension dir documentclass
    fig_cap_location fig_caption filecolor filters fontfamily fontfamilyoptions from geometry
    highlight highlight_style indent indented_code_classes ipynb_filters
    ipynb_shell_interactivity language linestretch linkcolor links_as_notes listings mainfont
    mainfontoptions margin margin_bottom margin_left margin_right margin_top mathfont
    mathfontoptions md_extensions monofont monofontoptions natbiboptions notes_after_punctuation
    number_depth number_offset pagestyle pandoc_args pdf_standard reference_location
    reference_section_title resource_path sansfont sansfontoptions secnumdepth
    shift_heading_level_by shortcodes suppress_bibliography syntax_definition syntax_definitions
    syntax_highlighting tab_stop tbl_cap_location tbl_colwidths template template_partials thanks
    toc_depth toccolor top_level_division urlcolor
    fontsize lang paper document revisions approvals lof lot
""".split()
# Values that ask for what we do anyway. For any other key, those are `false` and `no`.
_OUR_WAY = {
    "citeproc": ("true", "yes"),
    "code_overflow": ("wrap",),
    "colorlinks": ("true", "yes"),
    "column": ("body",),
    "dir": ("ltr",),
    "documentclass": ("article", "scrartcl"),
    "fig_cap_location": ("bottom",),
    "fig_caption": ("true", "yes"),
    "fig_env": ("figure",),
    "highlight": ("true", "yes"),
    "ipynb_shell_interactivity": ("last_expr",),
    "layout_align": ("center",),
    "layout_valign": ("top",),
    "strip_white": ("true", "yes"),
    "tab_stop": ("4",),
    "tbl_cap_location": ("top",),
    "tbl_colwidths": ("auto", "true", "false"),
}
_FILTER_FLAG = re.compile(r"filter|^-[LF]")
_EXTENSION = re.compile(r"[\w/-]+-(?:pdf|html|docx|typst)")  # such as `exam-pdf`
_PAGE_SETUP = re.compile(
    r"\\(?:fancy(?:head|foot)|[lcr](?:head|foot)|(?:double|onehalf)spacing|linespread|setstretch"
    r"|(?:new)?geometry|setmainfont|setcounter|numberwithin|counterwithin|titleformat"
    r"|(?:pre|post)(?:title|author|date)|title|author)\b|\{geometry\}"
)


def changes_nothing(name: str, value: Any) -> bool:
    return str(value).lower() in ("default", "", *_OUR_WAY.get(name, ("false", "no")))


def refuse_filters(tree: Tree, to: str) -> None:
    """We run no filter, and one may be all that keeps the solutions out of a handout."""
    if key := _key_with_filter(tree.value, to):
        message = f"`{_as_typed(tree, key)}` may name a filter that removes solutions"
        message += ", and reroll runs no filters, so no handout is written"
        hint = "put each solution in a `::: answer` div, and remove the filter"
        raise ReportError(message, tree.place(key), hint)


def _key_with_filter(given: Mapping[str, Any], to: str) -> str | None:
    for key in ("filters", "ipynb_filters"):
        if any(name not in ("", "quarto", "citeproc") for name in as_list(given.get(key))):
            return key
    if any(_FILTER_FLAG.search(str(flag)) for flag in as_list(given.get("pandoc_args"))):
        return "pandoc_args"
    return "format" if _EXTENSION.fullmatch(format_name(given, to)) else None


def ignored_keys(tree: Tree, adopted: dict[str, Any]) -> list[Fault]:
    """Give one warning for all the ignored keys, at the line of the first."""
    given = tree.value
    found: dict[str, str] = {}  # what to call it, and the key that holds it
    headers = adopted.get("header_includes", ())
    paper = "a4" if "a4" in str(adopted.get("paper")).lower() else "letter"
    has_margins = margins(given, headers, paper) is not None
    applied = {"toc_depth"} if typed_depth(given) else set()
    if has_margins:
        applied |= {"geometry", "margin_top", "margin_right", "margin_bottom", "margin_left"}
        headers = [GEOMETRY_IN_HEADER.sub("", text).replace("{geometry}", "") for text in headers]
    for key, value in given.items():
        is_idle = key in applied or changes_nothing(key, value)
        if key == "thanks" and thanks_note(value) in str(adopted.get("title")):
            is_idle = True
        if key.startswith("toc_") and str(adopted["toc"]).lower() in ("false", "no"):
            is_idle = True
        if key in _CHANGE_THE_PAGE and key not in adopted and not is_idle:
            found[f"`{_as_typed(tree, key)}`"] = key
    if _EXTENSION.fullmatch(extension := format_name(given)):
        found[f"the extension `{extension}`"] = "format"
    if nested(given, "project").get("execute-dir") == "project":
        found["`execute-dir`"] = "project"
    if setup := _PAGE_SETUP.search("\n".join(headers)):
        found[f"the header's page setup, such as `{setup[0]}`"] = "header_includes"
    if not found:
        return []
    message = f"these would change the page, and are ignored: {', '.join(found)}"
    hint = "the page is laid out by reroll's theme; `css` and `layout` change it"
    return [Fault(message, tree.place(next(iter(found.values()))), hint)]


def _as_typed(tree: Tree, key: str) -> str:
    typed = re.search(key.replace("_", "[-_]") + r"\w*", tree.place(key).text)
    return typed[0] if typed else key.replace("_", "-")
