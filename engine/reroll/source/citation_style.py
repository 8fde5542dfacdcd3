"""Find and read the style that `csl` names."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from reroll.errors import Fault, Place, ReportError, nearest
from reroll.source.config.yaml_reader import Tree
from reroll.source.sources import WEB_ADDRESS, Sources, locate

if TYPE_CHECKING:
    from reroll.source.job import Job

OWN_STYLES = ("ieee", "apa")
_FOLDER = Path(__file__).with_name("styles")
_NAMESPACE = "{http://purl.org/net/xbiblio/csl}"


def gather_style(sources: Sources, source: str, tree: Tree) -> list[Fault]:
    """A style that cannot be used is taken out of the tree, and the faults say why."""
    reference = tree.value.get("csl")
    if not reference or not isinstance(reference, str):
        return []
    try:
        if name := _gathered(sources, source, reference, tree.place("csl")):
            _check(name, sources.files[name])
    except ReportError as error:
        del tree.value["csl"]
        return list(error.faults)
    return []


def style_of(job: "Job") -> bytes:
    name = locate(_with_suffix(job.config.csl), job.source)
    if name in job.files:
        return job.files[name]
    return (_FOLDER / f"{job.config.csl.lower()}.csl").read_bytes()


def _with_suffix(reference: str) -> str:
    """As in Pandoc, `nature` means nature.csl."""
    return reference if Path(reference).suffix else f"{reference}.csl"


def _gathered(sources: Sources, source: str, reference: str, place: Place) -> str | None:
    """The user's file, which wins over a style of ours with the same name."""
    if re.match(WEB_ADDRESS, reference):
        hint = "a build uses no network; save the .csl file beside this one, and name that"
        raise ReportError("`csl` names a web address", place, hint)
    if Path(reference).suffix:
        return sources.require(reference, source, place)
    name = sources.find(_with_suffix(reference), source)
    if name or reference.lower() in OWN_STYLES:
        return name
    hint = "use `ieee`, `apa` or the name of a .csl file"
    if meant := nearest(reference.lower(), OWN_STYLES):
        hint = f"did you mean `{meant}`?"
    raise ReportError(f"there is no citation style `{reference}`", place, hint)


def _check(name: str, data: bytes) -> None:
    from xml.etree import ElementTree

    hint = "download the style again, as the .csl file itself and not a web page about it"
    try:
        style = ElementTree.fromstring(data)
    except (ElementTree.ParseError, LookupError, ValueError) as error:  # or a bad encoding
        line = error.position[0] if isinstance(error, ElementTree.ParseError) else None
        reason = str(error).partition(": line")[0]
        raise ReportError(f"this style is not XML: {reason}", Place(name, line), hint) from None
    defined = {macro.get("name") for macro in style.iter(f"{_NAMESPACE}macro")}
    for element in style.iterfind(".//*[@macro]"):
        if (macro := element.get("macro")) not in defined:  # citeproc would print nothing for it
            raise ReportError(f"this style uses a macro `{macro}` that it lacks", Place(name))
    if style.find(f"{_NAMESPACE}citation/{_NAMESPACE}layout") is not None:
        return
    parent = style.find(f".//{_NAMESPACE}link[@rel='independent-parent']")
    if parent is None:
        raise ReportError("this is not a CSL style", Place(name), hint)
    hint = f"use the style that it points to: {parent.get('href', '').rpartition('/')[2]}.csl"
    raise ReportError("this style only points to another", Place(name), hint)
