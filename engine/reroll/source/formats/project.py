"""A Quarto project around a document: `_quarto.yml`, its profiles and `_metadata.yml`."""

import posixpath
import re
from dataclasses import dataclass, field
from typing import Any

from reroll import limits
from reroll.errors import Fault, Place, UsageError, shorten
from reroll.source.citation_style import OWN_STYLES
from reroll.source.config import validation
from reroll.source.config.yaml_reader import Tree, read_yaml
from reroll.source.dialects import dialect_of
from reroll.source.formats import metadata
from reroll.source.job import PROFILE, Request
from reroll.source.sources import Sources, locate
from reroll.system.paths import is_absolute
from reroll.text.passage import Passage

_PATH_KEYS = (
    "bibliography", "csl", "css", "logo", "data", "include_in_header",
    "include_before_body", "include_after_body", "reference_doc",
)  # fmt: skip


@dataclass
class Project:
    folder: str | None = None  # from the root, if there is a project
    layers: list[Tree] = field(default_factory=list)  # each wins over those before it
    profiles: tuple[str, ...] = ()
    variables: dict[str, Any] = field(default_factory=dict)


def read_project(sources: Sources, source: str, own: Tree, asked: tuple[str, ...]) -> Project:
    """`own` is the document's front matter, and `asked` the profiles that the call names."""
    project = Project(profiles=asked)
    if not dialect_of(source).has_projects:
        return project
    folders = []
    for folder in _folders_above(sources, source):
        folders.append(folder)
        if main := _read(sources, source, folder, "_quarto"):
            project = _project(sources, source, main, folders, asked)
            break
    for reference in metadata.as_list(own.value.get("metadata_files")):
        name = sources.require(str(reference), source, own.place("metadata_files"))
        project.layers.append(_layer(sources, source, name))
    return project


def _project(
    sources: Sources, source: str, main: Tree, folders: list[str], asked: tuple[str, ...]
) -> Project:
    """`folders` lead from the document's up to the project's."""
    top = folders[-1]
    profiles = _active(metadata.nested(main.value, "profile"), asked)
    layers: list[Tree | None] = [main]
    for reference in metadata.as_list(main.value.get("metadata_files")):
        holder = posixpath.join(top, "_quarto.yml")
        name = sources.require(str(reference), holder, main.place("metadata_files"))
        layers.append(_layer(sources, source, name))
    for profile in reversed(profiles):  # in Quarto the first one wins
        layers.append(_read(sources, source, top, f"_quarto-{profile}"))
    for folder in reversed(folders):
        layers.append(_read(sources, source, folder, "_metadata"))
    variables = {}
    if file := _find(sources, top, "_variables"):
        variables = metadata.nested(read_yaml(Passage.of_file(file, sources.text(file))).value)
    return Project(top, [layer for layer in layers if layer], profiles, variables)


def _active(settings: dict[str, Any], asked: tuple[str, ...]) -> tuple[str, ...]:
    """The active profiles. Each group always has one."""
    profiles = list(asked or map(str, metadata.as_list(settings.get("default"))))
    groups = metadata.as_list(settings.get("group"))
    if groups and not isinstance(groups[0], list):
        groups = [groups]
    for group in groups:
        members = [str(member) for member in metadata.as_list(group)]
        if members and not set(members) & set(profiles):
            profiles.append(members[0])
    return tuple(profiles)


def _folders_above(sources: Sources, source: str) -> list[str]:
    """The document's folder, and each one above it. Sources that were given are all there is."""
    depth = source.count("/")
    if not sources.given:
        depth += len(sources.root.parents)
    return [locate("../" * steps or ".", source) for steps in range(depth + 1)]


def _find(sources: Sources, folder: str, stem: str) -> str | None:
    for suffix in (".yml", ".yaml"):
        if name := sources.find(posixpath.join(folder, stem + suffix), "", limits.CONFIG_BYTES):
            return name
    return None


def _read(sources: Sources, source: str, folder: str, stem: str) -> Tree | None:
    name = _find(sources, folder, stem)
    return _layer(sources, source, name) if name else None


def _layer(sources: Sources, source: str, name: str) -> Tree:
    """A file of options, with its paths as the document would write them."""
    tree = read_yaml(Passage.of_file(name, sources.text(name)))
    validation.fold_keys(tree)
    folder = posixpath.relpath("/" + posixpath.dirname(name), "/" + posixpath.dirname(source))
    for options in (tree.value, *metadata.nested(tree.value, "format").values()):
        for key, value in metadata.nested(options).items():
            is_own_style = key == "csl" and value in OWN_STYLES
            if validation.fold(key) in _PATH_KEYS and not is_own_style:
                options[key] = _moved(value, folder)
    return tree


def _moved(paths: Any, folder: str) -> Any:
    if isinstance(paths, list):
        return [_moved(path, folder) for path in paths]
    if isinstance(paths, dict) and "file" in paths:
        return paths | {"file": _moved(paths["file"], folder)}
    if isinstance(paths, str) and paths and not is_absolute(paths):
        return posixpath.normpath(posixpath.join(folder, paths))
    return paths


def check_profiles(request: Request) -> None:
    for name in request.profiles:
        if not re.fullmatch(PROFILE, name):
            hint = "use letters, digits and hyphens"
            raise UsageError(f"`{shorten(name)}` cannot name a profile", hint=hint)


def unknown_profiles(sources: Sources, source: str, request: Request) -> list[Fault]:
    """A typo in `--profile student` would print what that profile hides."""
    faults = []
    for profile in request.profiles:
        word = re.escape(profile)
        condition = re.compile(rf"""-profile ?= ?["']?{word}(?![\w.-])""".encode())
        has_file = any(f"_quarto-{profile}.y" in name for name in sources.files)
        if not has_file and not any(map(condition.search, sources.files.values())):
            hint = f'no block has `when-profile="{profile}"`, and there is no _quarto-{profile}.yml'
            faults.append(Fault(f"the profile `{profile}` changes nothing", Place(source), hint))
    return faults
