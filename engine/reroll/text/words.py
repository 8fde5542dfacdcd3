"""The words that reroll itself puts on a page. words.toml has them, in each language."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from reroll.errors import suggest

_FIELD = re.compile(r"\{(\w+)\}")
_LISTS = ("months", "short_months", "weekdays", "short_weekdays")


@cache
def table() -> dict[str, dict[str, str]]:
    """By language, then by the word's name."""
    data = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {
        language: {name: row[column] for name, row in data["words"].items()}
        for column, language in enumerate(data["languages"])
    }


@dataclass(frozen=True)
class Words:
    """`words["figure"]`, or `words.fill("due", date=…)`. Either gives text, and never markup."""

    lang: str = "en"
    overrides: Mapping[str, str] = field(default_factory=dict)

    @property
    def language(self) -> str:
        """The column of the table: `de` for de-AT, and `en` for a language that it lacks."""
        language = self.lang.partition("-")[0].lower()
        return language if language in table() else "en"

    def __getitem__(self, name: str) -> str:
        return self.overrides.get(name, table()[self.language][name])

    def __contains__(self, name: str) -> bool:
        return name in table()["en"]

    def fill(self, word: str, /, **fields: object) -> str:
        return _FIELD.sub(lambda found: str(fields[found[1]]), self[word])

    def parts(self, name: str) -> list[str]:
        """Split a phrase into text and field names, alternately, so a field can become a node."""
        return _FIELD.split(self[name])

    def listed(self, name: str) -> list[str]:
        return [item.strip() for item in self[name].split(",")]


def misfits(overrides: Mapping[str, str]) -> Iterator[tuple[str, str, str]]:
    """The name, a message and a hint for each of a config's words that cannot be used."""
    for name, text in overrides.items():
        english = table()["en"]
        if name not in english:
            hint = suggest(name.lower(), english) or "docs/reference/languages.md lists the words"
            yield name, f"unknown word `{name}`", hint
            continue
        example = f"in English it is “{english[name]}”"
        for unknown in sorted(set(_FIELD.findall(text)) - set(_FIELD.findall(english[name]))):
            yield name, f"the word `{name}` has no field `{{{unknown}}}`", example
        commas = english[name].count(",")
        if name in _LISTS and text.count(",") != commas:
            yield name, f"`{name}` needs {commas + 1} names, with commas between them", example
