"""Read a config or a document, and all that it names, into a Job."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from reroll import limits
from reroll.errors import Fault, Place, ReportError, faults_under, nearest, raise_all, suggest
from reroll.source import chunks, dates, front_matter, settings, validation
from reroll.source.config import Config
from reroll.source.document import BODY, Document, DocumentReader
from reroll.source.job import CONFIGS, DOCUMENTS, FOREIGN, Job, Request
from reroll.source.notebook import read_notebook
from reroll.source.scalars import resolve
from reroll.source.sources import OutsideRoot, Sources
from reroll.source.yaml_reader import Tree, read_yaml
from reroll.text.passage import Passage


def load_job(
    path: Path,
    request: Request,
    given: Mapping[str, bytes] | None = None,
    wanted: set[Path] | None = None,
) -> Job:
    """Load a job. `wanted` collects the paths that were looked at, even if loading fails."""
    root = path.parent
    while True:
        sources = Sources(root, given or {}, set() if wanted is None else wanted)
        try:
            with faults_under(root):
                return _load(sources, path.relative_to(root).as_posix(), request)
        except OutsideRoot:
            if root == root.parent:
                raise ReportError("a path climbs above the top folder", Place(str(path))) from None
            root = root.parent


def revise(job: Job, request: Request) -> Job:
    """The same files under another request."""
    with faults_under(job.root):
        revised = _load(Sources(job.root, job.files, set()), job.source, request)
    return replace(revised, detached=job.detached)


def _load(sources: Sources, source: str, request: Request) -> Job:
    tree, body = _read_source(sources, source)
    settings.apply_overrides(tree, request.overrides)
    config = validation.validate(tree, _missing_files(sources, source, tree, body is None))
    document = _read_document(sources, source, config, tree, body)
    params, own_seed = _params_and_seed(source, config, tree, document, request)
    raise_all(tree.faults)
    config = replace(config, seed=own_seed)
    seed = own_seed if request.seed is None else request.seed

    uses_today = dates.asks_for_today(config.date) or any(
        re.search(r"Sys\.(Date|time)\(|\\today", piece.text)
        for template in document.templates.values()
        for piece in template.pieces
    )
    overrides = {validation.fold(key): text for key, text in request.overrides.items()}
    if uses_today and not config.today:
        config = replace(config, today=dates.current_day())
        overrides["today"] = str(config.today)
    data = [
        name
        for index, pattern in enumerate(config.data)
        for name in sources.require_matching(pattern, source, tree.place("data", index))
    ]
    modules = _gather_modules(sources, source, config, document)
    for name in (sources.find(file, source) for file in (*config.css, config.layout) if file):
        assert name
        sources.gather_images(sources.text(name), name)
    if "id" in overrides:  # one student's copy, which must not give away the seed of the class
        sources.files[source] = _with_seed(sources.text(source), seed).encode()
    request = replace(request, seed=None, overrides=overrides)
    return Job(
        sources.root, source, sources.files, modules, tuple(data), config, tree.places, document,
        params, seed, request,
    )  # fmt: skip


def _read_source(sources: Sources, source: str) -> tuple[Tree, Passage | None]:
    """The config as a tree, and the body if the source is a document."""
    kind = source.lower()
    limit = limits.CONFIG_BYTES if kind.endswith(CONFIGS) else limits.DOCUMENT_BYTES
    if not sources.find(source, "", limit):
        raise ReportError("there is no such file", Place(source))
    text = sources.text(source)
    whole = (
        read_notebook(source, text) if kind.endswith(".ipynb") else Passage.of_file(source, text)
    )
    header, body = (whole, None) if kind.endswith(CONFIGS) else front_matter.split(whole)
    tree = read_yaml(header or Passage.of_file(source, ""))
    validation.fold_keys(tree)
    if body is not None:
        front_matter.adopt(tree)
    return tree, body


def _missing_files(sources: Sources, source: str, tree: Tree, is_config: bool) -> list[Fault]:
    faults = []
    for key in ("title", "template") if is_config else ():
        is_misspelt = nearest(key, tree.value.keys() - set(validation.KEYS))
        if not (tree.value.get(key) or is_misspelt):
            faults.append(Fault(f"the key `{key}` is missing", tree.place(), f"add `{key}: …`"))
    for key in ("simulation", "template", "logo", "layout", "css", "bibliography"):
        value = tree.value.get(key)
        for index, reference in enumerate(value if isinstance(value, list) else [value]):
            if reference and isinstance(reference, str):
                try:
                    sources.require(reference, source, tree.place(key, index))
                except ReportError as error:
                    faults += error.faults
    return faults


def _read_document(
    sources: Sources, source: str, config: Config, tree: Tree, body: Passage | None
) -> Document:
    defaults = chunks.configure(chunks.Options(), config.execute, tree.place("execute"))
    reader = DocumentReader(sources, source, defaults)
    has_jinja = not source.lower().endswith(FOREIGN)
    holder = source
    if body is None:
        holder = sources.require(config.template, source, tree.place("template"))
        text = sources.text(holder)
        is_notebook = holder.lower().endswith(".ipynb")
        _, body = front_matter.split(
            (read_notebook if is_notebook else Passage.of_file)(holder, text)
        )
    reader.read(BODY, body, not holder.lower().endswith(FOREIGN))
    # After the body, so that an abstract can quote what the body's chunks found.
    for key in ("abstract", "statement", *(() if has_jinja else ("title", "subtitle"))):
        is_typed_in_call = key in settings.COVER and not tree.place(key).file
        if (text := getattr(config, key)) and not is_typed_in_call:
            reader.read(f":{key}", tree.passage(text, key), has_jinja)
    for index, problem in enumerate(config.problems):
        passage = tree.passage(problem.statement, "problems", index, "statement")
        reader.read(f":problem {problem.id}", passage, has_jinja)
    return reader.document


def _params_and_seed(
    source: str, config: Config, tree: Tree, document: Document, request: Request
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
    if "seed" in params and source.lower().endswith(DOCUMENTS):  # other tools keep it there
        own = resolve(params.pop("seed"))
        if type(own) is not int or own < 0:
            place = tree.place("params", "seed")
            tree.faults.append(Fault(f"`seed` should be a whole number, not {own}", place))
        elif "seed" not in tree.value or "seed" in request.params:
            seed = own
    return params, seed


def _gather_modules(
    sources: Sources, source: str, config: Config, document: Document
) -> tuple[str, ...]:
    modules = []
    if config.simulation and (name := sources.find(config.simulation, source)):
        folder = posixpath.dirname(name) or "."
        modules += [name, *sources.gather_modules(sources.text(name), name, folder)]
    for chunk in document.chunks:
        if chunk.language == "python" and "import" in chunk.code.text:
            folder = posixpath.dirname(source) or "."
            modules += sources.gather_modules(chunk.code.text, source, folder)
    return tuple(modules)


def _with_seed(text: str, seed: int) -> str:
    number = r"\d+(?:[_,]\d{3})*(?:\.\d+)?(?:[eE]\d+)?[\d_]*"
    setting = r"""\bseed["']?(?:: *int)?\s*[:=]\s*(?:\{?\s*value:\s*)?["']?"""
    return re.sub(rf"(?i)({setting}){number}", rf"\g<1>{seed}", text)
