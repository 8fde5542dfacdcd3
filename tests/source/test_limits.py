import re

import pytest

from reroll import limits
from reroll.source.job import Request
from reroll.source.load import load_job
from support import ROOT, refusal


def test_the_manual_gives_every_limit():
    page = (ROOT / "docs/reference/limits.md").read_text(encoding="utf-8")
    rows = re.findall(r"(?m)^\| `(\w+)` \| ([\d,]+) \|", page)
    assert dict(rows) == {name: f"{n:,}" for name, n in vars(limits).items() if name.isupper()}


def aliases(count, holder):
    lines = (f"a{n + 1}: &a{n + 1} {holder.replace('@', f'*a{n}')}" for n in range(count))
    return "\n".join(["a0: &a0 x", *lines])


@pytest.mark.parametrize(
    ("name", "make", "message"),
    [
        ("a.yaml", lambda: "#" * (limits.CONFIG_BYTES + 1), "1,000,000 bytes for such a file"),
        ("a.yaml", lambda: aliases(20, "[@, @, @, @]"), "with its aliases expanded"),
        ("a.yaml", lambda: aliases(40, "[@]"), "32 levels of nesting"),
        ("a.yaml", lambda: "[" * 40 + "]" * 40, "32 levels of nesting"),
        ("a.md", lambda: f"---\na: {'x' * limits.CONFIG_BYTES}\n---", "1,000,000 bytes of YAML"),
        ("a.md", lambda: "a" + "\n" * (limits.DOCUMENT_LINES + 1), "2,000,000 lines"),
        ("a.md", lambda: "{% " + "a" * limits.TAG_CHARACTERS + " %}", "never closed"),
    ],
)
def test_a_file_past_a_limit_is_refused(project, name, make, message):
    assert message in refusal(load_job, project.write(name, make().encode()), Request())


def test_a_document_too_large_is_refused(project):
    path = project.write("a.md", "")
    with path.open("wb") as file:
        file.truncate(limits.DOCUMENT_BYTES + 1)
    assert "50,000,000 bytes" in refusal(load_job, path, Request())


def includes(project, depth, copies):
    project.write(f"{depth}.md", "Text.")
    for level in range(depth):
        project.write(f"{level}.md", f"{{{{< include {level + 1}.md >}}}}\n" * copies)
    return load_job(project.folder / "0.md", Request())


def test_includes_may_nest_up_to_the_limit(project):
    assert len(includes(project, limits.INCLUDE_DEPTH, 1).files) == limits.INCLUDE_DEPTH + 1
    assert "16 includes inside" in refusal(includes, project, limits.INCLUDE_DEPTH + 1, 1)


def test_includes_that_multiply_are_refused_without_being_expanded(project):
    assert "bytes in a document with its includes" in refusal(includes, project, 12, 10)
