"""Name the keys that would change another tool's page, and do not change ours."""

import re
from typing import Any

from reroll.errors import Fault
from reroll.source.config.yaml_reader import Tree
from reroll.source.formats.metadata import nested

_CHANGE_THE_PAGE = """
    abstract_title after_body before_body biblio_style cap_location citation_location
    classoption code_line_numbers code_overflow columns crossref documentclass
    fig_cap_location filters fontfamily geometry highlight highlight_style include_after
    include_after_body include_before include_before_body indent institute linestretch
    mainfont margin margin_bottom margin_left margin_right margin_top mathfont monofont
    number_depth number_offset pagestyle pandoc_args reference_location reference_section_title
    references sansfont secnumdepth shift_heading_level_by suppress_bibliography
    tbl_cap_location template template_partials thanks theme toc_depth toc_title
    fontsize lang paper document revisions approvals lof lot
""".split()
# Values that ask for what we do anyway.
_OUR_WAY = {
    "documentclass": ("article", "scrartcl"),
    "fig_cap_location": ("bottom",),
    "tbl_cap_location": ("top",),
    "toc_depth": ("2",),
}
_PAGE_SETUP = re.compile(
    r"\\(?:fancy(?:head|foot)|[lcr](?:head|foot)|(?:double|onehalf)spacing|linespread|setstretch"
    r"|(?:new)?geometry|setmainfont|setcounter|numberwithin|counterwithin|titleformat"
    r"|(?:pre|post)(?:title|author|date)|title|author)\b|\{geometry\}"
)


def ignored_keys(tree: Tree, adopted: dict[str, Any]) -> list[Fault]:
    """Give one warning for all the ignored keys, at the line of the first."""
    given = tree.value
    found: dict[str, str] = {}  # what to call it, and the key that holds it
    for key, value in given.items():
        is_idle = str(value).lower() in ("false", "no", "default", "", *_OUR_WAY.get(key, ()))
        if key.startswith("toc_") and str(adopted["toc"]).lower() in ("false", "no"):
            is_idle = True
        if key in _CHANGE_THE_PAGE and key not in adopted and not is_idle:
            found[f"`{_as_typed(tree, key)}`"] = key
    for key in ("before_body", "after_body"):
        if key in nested(given, "includes"):
            found[f"`{key}`"] = "includes"
    if nested(given, "project").get("execute-dir") == "project":
        found["`execute-dir`"] = "project"
    if setup := _PAGE_SETUP.search("\n".join(adopted.get("header_includes", ()))):
        found[f"the header's page setup, such as `{setup[0]}`"] = "header_includes"
    if not found:
        return []
    message = f"these would change the page, and are ignored: {', '.join(found)}"
    hint = "the page is laid out by reroll's theme; `css` and `layout` change it"
    return [Fault(message, tree.place(next(iter(found.values()))), hint)]


def _as_typed(tree: Tree, key: str) -> str:
    typed = re.search(key.replace("_", "[-_]") + r"\w*", tree.place(key).text)
    return typed[0] if typed else key.replace("_", "-")
