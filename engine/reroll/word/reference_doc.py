"""A firm's own styles, from the Word file that `reference_doc` names.

Only formatting is copied. The file's text, headers, pictures and properties are never read.
"""

import io
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from reroll import limits
from reroll.errors import ReportError
from reroll.source.job import Job
from reroll.word.ooxml import DECLARATION, MAIN, escaped, part, w

_W = f"{{{MAIN}}}"
_DRAWING = "http://schemas.openxmlformats.org/drawingml/2006/main"
_FORMATTING = ("pPr", "rPr", "tblPr", "trPr", "tcPr", "tblStylePr")
# Our headings have their numbers as text, and the report has its own language. A tracked change
# names its author.
_LEFT_OUT = ("numPr", "lang", "sectPr", "divId", "pStyle", "rStyle", "tblCaption", "tblDescription")
_BEFORE_TABS = """
    keepNext keepLines pageBreakBefore framePr widowControl suppressLineNumbers pBdr shd
""".split()


@dataclass(frozen=True)
class ReferenceDoc:
    styles: Element
    theme: Element | None

    def style_sheet(self, ours: str, language: str) -> str:
        """Each of our styles gives way to the firm's of the same name."""
        sheet = ElementTree.fromstring(ours)
        own = {_key(style): style for style in sheet.iter(f"{_W}style")}
        theirs = {_key(style): style for style in self.styles.iter(f"{_W}style")}
        by_id = {style.get(f"{_W}styleId"): key for key, style in theirs.items()}
        # Word makes an id from a style's name in the user's language, so only names can be matched.
        ids = {key: f"Firm{number}" for number, key in enumerate(theirs)}
        ids |= {key: style.get(f"{_W}styleId", "") for key, style in own.items()}
        wanted, written = list(own), []
        for key in wanted:  # It grows by the styles that these are based on.
            if key not in theirs:
                written.append(_xml(_beside(own[key], key[1], theirs)))
                continue
            base = by_id.get(_value(theirs[key], "basedOn"))
            if base and base not in wanted:
                wanted.append(base)
            written.append(_taken(theirs[key], own.get(key), ids[key], ids[base] if base else ""))
        return part("styles", self._defaults(sheet, language), *written)

    def _defaults(self, ours: Element, language: str) -> str:
        sheet = ours if self.styles.find(f"{_W}docDefaults") is None else self.styles
        characters = sheet.iterfind(f"{_W}docDefaults/{_W}rPrDefault/{_W}rPr/*")
        paragraphs = sheet.iterfind(f"{_W}docDefaults/{_W}pPrDefault/{_W}pPr")
        look = w("rPr", *map(_xml, characters), w("lang", val=language))
        return w("docDefaults", w("rPrDefault", look), w("pPrDefault", *map(_xml, paragraphs)))

    def with_theme(self, ours: bytes) -> bytes:
        """A style may name a font or a colour only by its place in the theme."""
        theme = ElementTree.fromstring(ours)
        schemes = theme.find(f"{{{_DRAWING}}}themeElements")
        assert schemes is not None
        for index, scheme in enumerate(schemes[:2]):  # the colours, and then the fonts
            theirs = None if self.theme is None else self.theme.find(f"*/{scheme.tag}")
            if theirs is not None:
                theirs.set("name", "Report")
                schemes[index] = theirs
        content = "".join(_drawing_xml(schemes))
        root = f'<a:theme xmlns:a="{_DRAWING}" name="Report">{content}</a:theme>'
        return (DECLARATION + root).encode()


def read_reference_doc(job: Job) -> ReferenceDoc | None:
    reference, place = job.config.reference_doc, job.place("reference_doc")
    if not reference:
        return None

    def tree(archive: zipfile.ZipFile, name: str) -> Element:
        what = f"bytes in the styles of `{reference}`"
        limits.check(archive.getinfo(name).file_size, limits.DOCUMENT_BYTES, what, place)
        return ElementTree.fromstring(archive.read(name))

    def refusal(cause: str) -> ReportError:
        hint = "open it in Word, and save it as a Word Document (.docx) with no password"
        return ReportError(f"`{reference}` {cause}", place, hint)

    data = job.files[job.locate(reference)]
    if not data.startswith(b"PK"):
        raise refusal("is not a .docx or .dotx file, or has a password")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if "word/styles.xml" not in archive.namelist():
                raise refusal("has no Word styles in it")
            styles = tree(archive, "word/styles.xml")
            themes = [name for name in archive.namelist() if name.startswith("word/theme/theme")]
            theme = tree(archive, themes[0]) if themes else None
    except (
        zipfile.BadZipFile, zlib.error, ElementTree.ParseError, EOFError, OSError, RuntimeError,
        ValueError, LookupError,
    ) as error:  # fmt: skip
        raise refusal("is damaged") from error
    if styles.tag != f"{_W}styles":
        raise refusal("is not in Word's usual format; it may be Strict Open XML")
    return ReferenceDoc(styles, theme)


def _key(style: Element) -> tuple[str, str]:
    return style.get(f"{_W}type", "paragraph"), (_value(style, "name") or "").lower()


def _value(style: Element, tag: str) -> str | None:
    found = style.find(_W + tag)
    return None if found is None else found.get(f"{_W}val")


def _beside(style: Element, name: str, theirs: dict[tuple[str, str], Element]) -> Element:
    """One of our styles that the firm lacks, without what would hide the firm's look."""
    if name == "body text":  # Most firms set their text in Normal. Paragraphs still need a space.
        layout = style.find(f"{_W}pPr")
        assert layout is not None
        layout[:] = layout.findall(f"{_W}spacing")
    if _value(style, "basedOn") == "Title" and ("paragraph", "title") in theirs:
        style[:] = [child for child in style if child.tag != f"{_W}rPr"]  # our smaller title
    return style


def _taken(theirs: Element, ours: Element | None, identifier: str, base: str) -> str:
    named = theirs if ours is None else ours
    if ours is not None and (tabs := ours.find(f"{_W}pPr/{_W}tabs")) is not None:
        _set_tabs(theirs, tabs)
    following = ours is not None and _value(ours, "next")
    return w(
        "style",
        w("name", val=_value(named, "name") or identifier),
        w("basedOn", val=base) if base else "",
        w("next", val=following) if following else "",
        w("qFormat"),
        *(_xml(child) for tag in _FORMATTING for child in theirs.iterfind(_W + tag)),
        type=_key(theirs)[0],
        default=named.get(f"{_W}default", "0"),
        styleId=identifier,
    )


def _set_tabs(style: Element, tabs: Element) -> None:
    """The page numbers of the contents stand at our margin, wherever the firm's is."""
    layout = style.find(f"{_W}pPr")
    if layout is None:
        layout = ElementTree.SubElement(style, f"{_W}pPr")
    others = [child for child in layout if child.tag != tabs.tag]
    before = [child for child in others if child.tag.removeprefix(_W) in _BEFORE_TABS]
    layout[:] = [*before, tabs, *(child for child in others if child not in before)]


def _xml(element: Element) -> str:
    """Without the extensions of later versions of Word, which need declarations of their own."""
    name = element.tag.removeprefix(_W)
    if name == element.tag or name in _LEFT_OUT or name.endswith("Change"):
        return ""
    values = {key.removeprefix(_W): value for key, value in element.items() if key.startswith(_W)}
    return w(name, *map(_xml, element), **values)


def _drawing_xml(element: Element) -> Iterator[str]:
    name = element.tag.removeprefix(f"{{{_DRAWING}}}")
    if name not in (element.tag, "extLst"):
        values = (f' {key}="{escaped(value)}"' for key, value in element.items() if "{" not in key)
        yield f"<a:{name}{''.join(values)}>"
        for child in element:
            yield from _drawing_xml(child)
        yield f"</a:{name}>"
