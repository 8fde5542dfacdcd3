"""`[@key]` and the numbered list of references, formatted by pybtex."""

import re
from html import escape, unescape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from reroll.errors import Fault, Place, ReportError, suggest
from reroll.markup import references, rules
from reroll.markup.latex_syntax import words
from reroll.markup.manuscript import Manuscript
from reroll.markup.rules import Inline
from reroll.text.decoding import decode

_KEY = rf"@(?!{references.NAME})(\w+(?:[-:.+/]\w+)*)"
_ITEM = re.compile(rf"([^@;\[\]]*?)(?<![\w/])-?{_KEY}([^@;\[\]]*)")
_BRACKETED = re.compile(rf"\[{_ITEM.pattern}(?:;{_ITEM.pattern})*\](?![(\[{{])")
_IN_TEXT = re.compile(rf"(?<![\w/]){_KEY}")
_TEX = re.compile(r"\$[^$<\s][^$<]*(?<!\s)\$|\\[A-Za-z]+ ?")  # that pybtex leaves in an entry

Citation = tuple[str, str, str]  # a key, the words before it and the words after


def plugin(md: MarkdownIt) -> None:
    md.inline.ruler.before("link", "citation", _citation)
    rules.renders(md, "citation", _render)


def _citation(state: StateInline, silent: bool) -> bool:
    if silent or state.src[state.pos] not in "[@" or state.linkLevel:
        return False
    if match := _BRACKETED.match(state.src, state.pos, state.posMax):
        cited = [(key, before, after) for before, key, after in _ITEM.findall(match[0][1:-1])]
    elif state.env["manuscript"].job.config.bibliography and (
        match := _IN_TEXT.match(state.src, state.pos, state.posMax)
    ):
        cited = [(match[1], "", "")]
    else:
        return False
    state.push("citation", "", 0).meta |= {"cited": cited, "names_author": match[0][0] == "@"}
    state.pos = match.end()
    return True


def _render(manuscript: Manuscript, token: Token, _: Inline) -> str:
    cited = token.meta["cited"]
    numbers = cite(manuscript, cited, rules.place(token))
    entry = _entries(manuscript).get(cited[0][0])
    return f"{_authors(entry)}\xa0{numbers}" if token.meta["names_author"] and entry else numbers


def cite(manuscript: Manuscript, cited: list[Citation], place: Place) -> str:
    entries, shown = _entries(manuscript), []
    for key, before, after in cited:
        if key not in entries:
            hint = suggest(key, entries) or "name a .bib file under `bibliography`"
            manuscript.faults.append(Fault(f"no reference has the key `{key}`", place, hint))
            continue
        number = manuscript.cited.setdefault(entries[key].key, len(manuscript.cited) + 1)
        before, after = (manuscript.attribute(text) for text in (before.lstrip(), after))
        shown.append(f'{before}<a href="#ref-{number}">{number}</a>{after}')
    return f"[{'; '.join(shown) if any(after for *_, after in cited) else ', '.join(shown)}]"


def bibliography(manuscript: Manuscript, place: Place) -> str:
    """The works cited, in the order in which the report first cites them."""
    manuscript.counts["bibliography"] += 1

    def make() -> str:
        entries = _entries(manuscript)
        items = (
            f'<li id="ref-{n}">{_formatted(entries, key)}</li>'
            for key, n in manuscript.cited.items()
        )
        return f'<ol class="references">{"".join(items)}</ol>'

    return manuscript.later(make, place)


def _entries(manuscript: Manuscript) -> Any:
    if manuscript.library is None:
        manuscript.library = _read_library(manuscript) if manuscript.job.config.bibliography else {}
    return manuscript.library


def _read_library(manuscript: Manuscript) -> Any:
    from pybtex.database.input.bibtex import Parser
    from pybtex.exceptions import PybtexError

    job, parser = manuscript.job, Parser()
    for name in map(job.locate, job.config.bibliography):
        try:
            parser.parse_string(decode(job.files[name], name))
        except PybtexError as error:
            place = Place(name, getattr(error, "lineno", None))
            raise ReportError(f"this BibTeX cannot be read: {error}", place) from None
    return parser.data.entries


def _authors(entry: Any) -> str:
    people = entry.persons.get("author") or entry.persons.get("editor") or []
    names = [words(" ".join(person.prelast_names + person.last_names)) for person in people]
    return escape(f"{names[0]} et al." if len(names) > 2 else " and ".join(names))


def _formatted(entries: Any, key: str) -> str:
    from pybtex.database import BibliographyData, Entry
    from pybtex.exceptions import PybtexError
    from pybtex.style.formatting.unsrt import Style

    entry, style = entries[key], Style()
    fields = {name.lower(): value for name, value in entry.fields.items()}
    for biblatex, bibtex in (
        ("journaltitle", "journal"),
        ("location", "address"),
        ("date", "year"),
    ):
        if biblatex in fields:
            fields.setdefault(bibtex, fields[biblatex][: 4 if bibtex == "year" else None])
    if "title" in fields:  # braces keep its capitals
        fields["title"] = f"{{{fields['title']}}}"
    homes = ("howpublished", "journal", "booktitle", "publisher", "institution", "organization")
    published = {"howpublished": ", ".join(fields[name] for name in homes if name in fields)}
    # An entry of a kind that BibTeX lacks, or without a field that it demands, is still listed.
    for kind, given in ((entry.type, fields), ("misc", fields | published)):
        plain = Entry(kind, {name: value for name, value in given.items() if value}, entry.persons)
        try:
            text = style.format_entry(key, plain, BibliographyData(entries)).text
        except (PybtexError, AttributeError, UnicodeError):
            continue
        html = _TEX.sub(lambda tex: escape(words(unescape(tex[0]))), text.render_as("html"))
        return html.replace("\n", " ")
    raise ReportError(f"the reference `{key}` cannot be formatted", hint="check its braces")
