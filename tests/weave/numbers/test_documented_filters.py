import re

from markup.pages import page
from support import ROOT


def test_each_filter_in_the_manual_gives_the_result_beside_it(project):
    manual = (ROOT / "docs/reference/templates.md").read_text(encoding="utf-8")
    examples = re.findall(r"(?m)^\| `(\{\{ .* \}\})` \| (.*?) \|", manual)
    assert len(examples) == 18
    for typed, result in examples:
        assert page(project, typed.replace("\\|", "|")).text == result
