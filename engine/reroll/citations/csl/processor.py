"""Run citeproc-js inside this process. vendor/ is filled when the package is built."""

import json
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from reroll.cache import kept
from reroll.errors import ReportError

SECONDS = 120
_FOLDER = Path(__file__).parent
_VENDOR = _FOLDER / "vendor"
_XML_NAMESPACE = "{http://www.w3.org/XML/1998/namespace}"
_USUAL_REGIONS = {"en": "US", "pt": "PT", "zh": "CN"}  # where a language has several


@dataclass(frozen=True)
class Formatted:
    """citeproc's HTML. Works are named by their ids."""

    citations: list[str]  # one for each cluster
    entries: list[str]
    ids: list[str]  # of the entries
    hangs: bool


def locale_for(lang: str) -> str:
    """The nearest of CSL's locales: de-DE for de-LU, and en-US if it lacks the language."""
    language, _, region = lang.lower().partition("-")
    usual_region = _USUAL_REGIONS.get(language, language.upper())
    names = sorted(path.stem.removeprefix("locales-") for path in _VENDOR.glob("locales-*.xml"))
    kin = [name for name in names if name.partition("-")[0] == language]
    for name in (f"{language}-{region.upper()}", f"{language}-{usual_region}"):
        if name in kin:
            return name
    return kin[0] if kin else "en-US"


def read_locale(name: str) -> ElementTree.Element:
    return ElementTree.fromstring((_VENDOR / f"locales-{name}.xml").read_bytes())


def process(
    style: bytes, locale: str, items: dict[str, Any], clusters: list[Any], uncited: list[str]
) -> Formatted:
    """`items` and `clusters` are CSL's JSON. Works are numbered in the order of `items`."""
    request = {"lang": locale, "items": items, "clusters": clusters, "uncited": uncited}
    return Formatted(**json.loads(_cached_run(style, json.dumps(request))))


@lru_cache(maxsize=4)  # a sweep cites the same works under every seed
def _cached_run(style: bytes, request: str) -> str:
    return kept(_run, style, request)


def _run(style: bytes, request: str) -> str:
    import quickjs

    given = json.loads(request)
    given["style"] = _as_json(ElementTree.fromstring(style))
    names = {"en-US", given["lang"], locale_for(given["lang"].partition("-")[0])}
    given["locales"] = {name: _as_json(read_locale(name)) for name in names}
    context = quickjs.Context()
    context.set_max_stack_size(4 * 2**20)
    context.set_time_limit(SECONDS)
    context.eval("var module = {};")
    for script in (_VENDOR / "citeproc.js", _FOLDER / "driver.js"):
        context.eval(script.read_text(encoding="utf-8"))
    try:
        return str(context.get("cite")(json.dumps(given)))
    except quickjs.JSException as error:
        reason = str(error).splitlines()[0].removeprefix("citeproc-js error: ")
        hint = "check the style with a CSL validator, or use another"
        raise ReportError(f"the citation style fails: {reason}", hint=hint) from None


def _as_json(element: ElementTree.Element) -> dict[str, Any]:
    """citeproc's own reader of XML knows only a part of it."""
    children: list[Any] = [_as_json(child) for child in element]
    name = element.tag.rpartition("}")[2]
    if not children and (element.text or name in ("term", "single", "multiple")):
        children = [element.text or ""]
    attributes = {key.replace(_XML_NAMESPACE, "xml:"): value for key, value in element.items()}
    return {"name": name, "attrs": attributes, "children": children}
