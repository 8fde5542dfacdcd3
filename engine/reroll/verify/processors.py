"""Tell whether another processor could explain why a PDF differs from its rebuild.

Linear algebra rounds differently on each kind of processor, and may then give an eigenvector the
other sign. OpenBLAS can be told to compute as another kind does, so we rebuild and see.
"""

import platform
import re
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from reroll.cache import code_texts
from reroll.compute.serialise import first_difference
from reroll.errors import ReportError
from reroll.source.job import Job
from reroll.source.submission import Submission
from reroll.verify.pages import page_difference
from reroll.verify.verdict import Rebuild, Sensitivity, Verdict, comparable, judge

KINDS = ("Haswell", "Sandybridge", "SkylakeX", "Nehalem")
HINT = (
    "its linear algebra gives other numbers on another processor; "
    'for correlated normals, use rng.multivariate_normal(..., method="cholesky")'
)
_DECOMPOSITION = re.compile(r"multivariate_(normal|t)|mvrnorm|\b(svd|eig|eigh|eigen|PCA|prcomp)\b")
_ARITHMETIC = re.compile(r"linalg|dot\b|matmul|einsum|inner|cov\b|corr|fit|absorb|[\w)\]] *@|%\*%")


def sensitivity(job: Job, libraries: Mapping[str, str]) -> Sensitivity:
    code = "\n".join([*code_texts(job).values(), *(c.code.text for c in job.document.chunks)])
    if _DECOMPOSITION.search(code):
        return "decomposition"
    if libraries.keys() - {"NumPy", "Matplotlib"} or _ARITHMETIC.search(code):
        return "rounding"
    return "none"


def allow_for_processors(
    submission: Submission,
    first: Rebuild,
    verdict: Verdict,
    rebuild: Callable[[Mapping[str, str]], Rebuild],
) -> Verdict:
    """`rebuild` takes variables of the environment. Only a rebuild that agrees makes a match."""
    if first.sensitivity == "none":
        return verdict  # which saves the rebuilds
    inconclusive = replace(
        verdict, status="inconclusive", other_processor=True, notes=[*verdict.notes, HINT]
    )
    if not _can_imitate():
        return inconclusive if first.sensitivity == "decomposition" else verdict

    others = []
    for kind in KINDS:
        try:
            other = rebuild({"OPENBLAS_CORETYPE": kind})
        except ReportError:  # this processor may lack that kind's instructions
            continue
        if (second := judge(submission, other)).status == "matches":
            return replace(second, notes=[*second.notes, HINT])
        if other.data != first.data:
            others.append(other)
    if not others or not _vary_where_it_differs(submission, first, others):
        return verdict
    return inconclusive if rebuild({}).data == first.data else verdict  # or it varies on each run


def _can_imitate() -> bool:
    blas = np.show_config(mode="dicts")["Build Dependencies"]["blas"]["name"]
    return "openblas" in blas and platform.machine().lower() in ("x86_64", "amd64")


def _vary_where_it_differs(submission: Submission, first: Rebuild, others: list[Rebuild]) -> bool:
    """The processor explains a difference only if that value varies between processors."""
    theirs = submission.record
    ours = comparable(first, theirs).results

    def changed(results: Mapping[str, object]) -> set[str]:
        names = ours.keys() | results.keys()
        return {name for name in names if first_difference("", results.get(name), ours.get(name))}

    if wrong := changed(theirs.results):
        varying = (changed(comparable(other, theirs).results) for other in others)
        return wrong <= set().union(*varying)
    return any(page_difference(other.data, first.data, b"") for other in others)
