"""Read a config or a document, and all that it names, into a Job."""

import operator
import posixpath
import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from reroll import limits
from reroll.errors import (
    Fault,
    Place,
    ReportError,
    faults_under,
    nearest,
    raise_all,
    suggest,
)
from reroll.source.audience import without_class_seed
from reroll.source.citation_style import gather_style
from reroll.source.config import dates, settings, validation
from reroll.source.config.authors import take_author_ids
from reroll.source.config.model import Config
from reroll.source.config.number_texts import guarded
from reroll.source.config.ranges import expand_ranges
from reroll.source.config.scalars import resolve
from reroll.source.config.yaml_reader import Tree, read_yaml
from reroll.source.dialects import dialect_of
from reroll.source.document import BODY, DocumentReader, SourceDocument, split_document
from reroll.source.formats import chunks, front_matter, metadata, notebook
from reroll.source.formats.headers import beside_body, read_headers
from reroll.source.formats.ignored_keys import ignored_keys, refuse_filters
from reroll.source.formats.problem_headings import add_problems, has_statements
from reroll.source.formats.project import Project, check_profiles, read_project, unknown_profiles
from reroll.source.job import Job, Request
from reroll.source.sources import OutsideRoot, Sources
from reroll.text.passage import Passage

Body = Passage | list[notebook.Cell]


def load_job(
    path: Path,
    request: Request,
    given: Mapping[str, bytes] | None = None,
    wanted: set[Path] | None = None,
    keep: validation.Keep = operator.call,
) -> Job:
    """Load a job. `wanted` collects the paths that were looked at, even if loading fails."""
    if wanted is None:
        wanted = set()
    root = path.parent
    for folder in path.parents:  # given files are named from the root that they were gathered under
        if given and path.relative_to(folder).as_posix() in given:
            root = folder
    while True:  # the root rises until it holds every file that the source names
        sources = Sources(root, given or {}, wanted)
        try:
            with faults_under(root):
                return _load(sources, path.relative_to(root).as_posix(), request, keep)
        except OutsideRoot:
            if root == root.parent:
                raise ReportError("a path climbs above the top folder", Place(str(path))) from None
            root = root.parent


def revise(job: Job, request: Request) -> Job:
    """The same files under another request."""
    with faults_under(job.root):
        revised = _load(Sources(job.root, job.files, set()), job.source, request, operator.call)
    return replace(revised, detached=job.detached)


def _load(sources: Sources, source: str, request: Request, keep: validation.Keep) -> Job:
    def reload(files: Mapping[str, bytes]) -> Job:
        return _read_job(Sources(sources.root, files, set()), source, request, keep)

    return without_class_seed(_read_job(sources, source, request, keep), reload)


def _read_job(sources: Sources, source: str, request: Request, keep: validation.Keep) -> Job:
    tree, body = _read_source(sources, source)
    project = Project(profiles=request.profiles)
    given: dict[str, Any] = {}
    warnings: list[Fault] = []
    before: list[Passage] = []
    after: list[Passage] = []
    check_profiles(request)
    if body is not None and not sources.text(source).strip():
        warnings.append(Fault("this file is empty", Place(source), "has it been saved?"))
    if body is not None:
        project = read_project(sources, source, tree, request.profiles)
        tree = metadata.merged([*project.layers, tree], request.to)
        given = settings.as_requested(tree.value, request)
        if request.edition == "handout":
            refuse_filters(tree, request.to)
        before = beside_body(sources, source, tree, "before")
        after = beside_body(sources, source, tree, "after")
        warnings += _adopt(sources, source, tree)
        if dialect_of(source).forgives_faults:
            warnings += _drop_missing(sources, source, tree, "bibliography")
            # A style sheet may be what hides the solutions, so a handout needs them all.
            if request.edition != "handout":
                warnings += _drop_missing(sources, source, tree, "css")
    settings.apply_overrides(tree, request.overrides)
    author_ids = take_author_ids(tree)
    faults = _missing_keys(tree) if body is None else []
    faults += _missing_files(sources, source, tree, request.to)
    if body is None:
        faults += gather_style(sources, source, tree)
    else:  # Pandoc may find a style where we cannot
        unusable = gather_style(sources, source, tree)
        warnings += [replace(f, message=f"{f.message}, so `csl` is ignored") for f in unusable]
    expand_ranges(tree)
    may_head_problems = body is not None and not has_statements(tree.value)
    config = validation.validate(_without_marks(tree) if may_head_problems else tree, faults, keep)
    defaults = chunks.configure(chunks.Options(), config.execute, tree.place("execute"))
    reader = DocumentReader(sources, source, defaults, given, project, request.to)
    reader.read_beside_body(before, after)
    document = _read_document(reader, config, tree, body)
    if may_head_problems:
        add_problems(tree, document)
        config = validation.validate(tree, [], keep)
    warnings += document.warnings
    warnings += unknown_profiles(sources, source, request)
    params, own_seed = _params_and_seed(source, config, tree, document, request)
    raise_all(tree.faults)
    config = replace(config, seed=own_seed)
    seed = own_seed if request.seed is None else request.seed

    overrides = {validation.fold(key): text for key, text in request.overrides.items()}
    if config.date == "last-modified" and not config.today:
        config = replace(config, date=str(dates.modified_day(sources.root / source)))
        overrides["date"] = config.date
    if not config.today and _uses_today(config, document):
        config = replace(config, today=dates.current_day())
        overrides["today"] = str(config.today)
    data: list[str] = []
    for index, pattern in enumerate(config.data):
        data += sources.require_matching(pattern, source, tree.place("data", index))
    modules = _gather_modules(sources, source, config, document)
    for reference in (*config.css, config.layout):
        if reference:
            name = sources.find(reference, source)
            assert name  # _missing_files has looked for it
            sources.gather_images(sources.text(name), name)
    return Job(
        root=sources.root,
        source=source,
        dialect=dialect_of(source),
        files=sources.files,
        modules=modules,
        data=tuple(data),
        large_files=sources.large_files,
        config=config,
        places=tree.places,
        document=document,
        params=params,
        seed=seed,
        request=replace(request, seed=None, overrides=overrides),
        author_ids=author_ids,
        metadata=given,
        profiles=project.profiles,
        warnings=tuple(warnings),
        option_files=(source, *(layer.place().file for layer in project.layers)),
    )


def _without_marks(tree: Tree) -> Tree:
    """They may be for problems that only the document's headings name."""
    options = {key: value for key, value in tree.value.items() if key not in ("marks", "comments")}
    return replace(tree, value=options)


def _adopt(sources: Sources, source: str, tree: Tree) -> list[Fault]:
    """Turn a document's metadata into a config, and name what is lost."""
    entries = front_matter.adopt(tree, dialect_of(source))
    entries["header_includes"] = read_headers(sources, source, tree)
    warnings = ignored_keys(tree, entries)
    tree.value = entries
    return warnings


def _drop_missing(sources: Sources, source: str, tree: Tree, key: str) -> list[Fault]:
    """A report can be read without its style sheets or its references, so these stop nothing."""
    names = tree.value.get(key)
    names = names if isinstance(names, list) else [names]
    lost = [name for name in names if isinstance(name, str) and not sources.find(name, source)]
    if lost:
        tree.value[key] = [name for name in names if name not in lost]
    return [Fault(f"there is no file `{name}`, so it is ignored", tree.place(key)) for name in lost]


def _uses_today(config: Config, document: SourceDocument) -> bool:
    typed = [config.date, config.due]
    typed += [revision.date for revision in config.revisions]
    typed += [approval.date for approval in config.approvals]
    if any(map(dates.asks_for_today, typed)):
        return True
    for template in document.templates.values():
        for piece in template.pieces:
            if re.search(r"Sys\.(Date|time)\(|\\today", piece.text):
                return True
    return False


def _read_source(sources: Sources, source: str) -> tuple[Tree, Body | None]:
    """The config as a tree, and the body if the source is a document."""
    is_config = dialect_of(source).is_config
    limit = limits.CONFIG_BYTES if is_config else limits.DOCUMENT_BYTES
    if not sources.find(source, "", limit):
        raise ReportError("there is no such file", Place(source))
    header: Passage | None
    body = None
    if is_config:
        header = Passage.of_file(source, sources.text(source))
    else:
        header, body = split_document(source, sources.text(source))
    tree = read_yaml(header or Passage.of_file(source, ""))
    validation.fold_keys(tree)
    return tree, body


def _missing_keys(tree: Tree) -> list[Fault]:
    """A config needs these, though a document does not."""
    unknown_keys = tree.value.keys() - set(validation.KEYS)
    faults = []
    for key in ("title", "template"):
        is_misspelt = nearest(key, unknown_keys)  # and so has a fault of its own
        if not tree.value.get(key) and not is_misspelt:
            faults.append(Fault(f"the key `{key}` is missing", tree.place(), f"add `{key}: …`"))
    return faults


def _missing_files(sources: Sources, source: str, tree: Tree, to: str) -> list[Fault]:
    faults: list[Fault] = []
    keys = ["simulation", "template", "logo", "layout", "css", "bibliography"]
    if to == "docx":  # A PDF has no use for it, and must not attach it.
        keys.append("reference_doc")
    for key in keys:
        value = tree.value.get(key)
        references = value if isinstance(value, list) else [value]
        for index, reference in enumerate(references):
            if reference and isinstance(reference, str):
                try:
                    sources.require(reference, source, tree.place(key, index))
                except ReportError as error:
                    faults += error.faults
    return faults


def _read_document(
    reader: DocumentReader, config: Config, tree: Tree, body: Body | None
) -> SourceDocument:
    sources, source = reader.sources, reader.source
    dialect = dialect_of(source)
    body_file = source
    if body is None:
        body_file = sources.require(config.template, source, tree.place("template"))
        _, body = split_document(body_file, sources.text(body_file))
    if isinstance(body, list):
        reader.read_cells(body)
    else:
        reader.read(BODY, body, dialect_of(body_file).has_jinja)
    # After the body, so that an abstract can quote what the body's chunks found.
    keys = ["abstract", "statement"]
    if dialect.has_markdown_title:
        keys += ["title", "subtitle"]
    for key in keys:
        text = getattr(config, key)
        is_typed_in_call = key in settings.COVER and not tree.place(key).file
        if text and not is_typed_in_call:
            passage = tree.passage(text, key)
            if key in settings.COVER:
                passage = front_matter.for_title_block(passage)
            reader.read(f":{key}", passage, dialect.has_jinja)
    if dialect.has_markdown_title:
        _read_byline(reader, config, tree)
    for index, revision in enumerate(config.revisions):
        # A note is text unless it places a value. What `--set` gives is always text.
        if re.search(r"\{\{|`(\{\w+\}|r) ", revision.note) and tree.place("revisions").file:
            passage = tree.passage(revision.note, "revisions", index, "note")
            reader.read(f":revision {index}", passage, dialect.has_jinja)
    for index, problem in enumerate(config.problems):
        passage = tree.passage(problem.statement, "problems", index, "statement")
        reader.read(f":problem {problem.id}", passage, dialect.has_jinja)
    reader.document.chunks = chunks.with_injections(reader.document.chunks)
    return reader.document


def _params_and_seed(
    source: str, config: Config, tree: Tree, document: SourceDocument, request: Request
) -> tuple[dict[str, Any], int]:
    params: dict[str, Any] = {}
    for chunk in document.chunks:
        for name, node in chunks.parameters(chunk).items():
            params[name] = chunks.default_of(node)
            tree.places.setdefault(("params", name), chunk.code.place_of(node.lineno - 1))
    params |= config.params
    settings.apply_params(tree, params, request.params)
    for name in config.variants.keys() - params.keys():
        place = tree.place("variants", name)
        tree.faults.append(Fault(f"`{name}` is not a param", place, suggest(name, params)))

    seed = config.seed
    if "seed" in params and not dialect_of(source).is_config:  # other tools keep it there
        own = resolve(params.pop("seed"))
        if type(own) is not int or own < 0:
            place = tree.place("params", "seed")
            tree.faults.append(Fault(f"`seed` should be a whole number, not {own}", place))
        elif "seed" not in tree.value or "seed" in request.params:
            seed = own
    for name, value in params.items():
        params[name] = guarded(value, name, tree.place, "params", name)
    return params, seed


def _gather_modules(
    sources: Sources, source: str, config: Config, document: SourceDocument
) -> tuple[str, ...]:
    modules = []
    name = sources.find(config.simulation, source) if config.simulation else None
    if name:
        folder = posixpath.dirname(name) or "."
        modules += [name, *sources.gather_modules(sources.text(name), name, folder)]
    for chunk in document.chunks:
        if chunk.language == "python" and "import" in chunk.code.text:
            folder = posixpath.dirname(source) or "."
            modules += sources.gather_modules(chunk.code.text, source, folder)
    return tuple(modules)


def _read_byline(reader: DocumentReader, config: Config, tree: Tree) -> None:
    """Other tools' authors and dates are Markdown. Most are plain, and need no template."""
    texts = {}
    if any(map(front_matter.has_markup, config.author)):
        texts = {f"author {index}": name for index, name in enumerate(config.author)}
    if front_matter.has_markup(dates.printed_date(config.date, date.max)):
        texts["date"] = config.date
    for name, text in texts.items():
        place = tree.place(name.split()[0])
        if place.file:  # what `--set` gives is text
            passage = front_matter.for_title_block(Passage.at(place, text))
            reader.read(f":{name}", passage, has_jinja=False)
