"""Untidy generated documents have the structure that Pandoc gives them."""

import json
import re
import shutil
import subprocess
from itertools import count
from random import Random

import pytest

from reroll import pipeline
from reroll.document import nodes as n
from reroll.errors import collecting_warnings
from reroll.markup.document import read_document
from reroll.source.job import Request
from reroll.source.load import load_job

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("pandoc"), reason="Pandoc is not installed"),
]

# W stands for a new word.
PHRASES = [
    "W", "W W", "W W W", "*W*", "**W W**", "_W_", "__W__", "***W***", "**W *W* W**", "**W: **W",
    "*W **W***", "`W`", "`` W ``", "$W$", "$W * W$", "[W](https://example.org)", "~~W~~", "W^W^",
    "W~W~", "W^[W *W*]", "W_W_W", "W * W", "(*W*)", "**W**:", "**(W)**W", "[W]{.mark}",
]  # fmt: skip
MARKERS = [
    ["-"] * 3, ["*"] * 3, ["-", "*", "+"], ["1.", "2.", "3."], ["1."] * 3, ["9.", "10.", "11."],
    ["1)", "2)", "3)"], ["a.", "b.", "c."], ["(a)", "(b)", "(c)"], ["a)", "b)", "c)"],
    ["i.", "ii.", "iii."], ["(1)", "(2)", "(3)"], ["#."] * 3, ["2.", "3.", "4."],
]  # fmt: skip


class Typist:
    """Each method gives the lines of one kind of block."""

    def __init__(self, seed):
        self.random = Random(seed)
        self.pick = self.random.choice
        self.notes = []

    def document(self):
        lines = [*self.blocks(depth=0, most=3), "", *self.notes]
        numbers = count(1)
        return re.sub("W", lambda _: f"w{next(numbers)}", "\n".join(lines)) + "\n"

    def blocks(self, depth, most):
        kinds = [self.paragraph] * 3 + [self.fence, self.formula, self.table, self.heading]
        if depth < 2:
            kinds += [self.items] * 5 + [self.quotation, self.div]
        if depth == 0:
            kinds += [self.footnote, self.definition, self.rule, self.indented_code]
        lines, above = [], None
        for kind in self.random.choices(kinds, k=self.random.randint(1, most)):
            if lines:
                lines += self.gap(above, kind)
            lines += kind(depth)
            above = kind
        return lines

    def gap(self, above, below):
        """A blank line may be left out, except where we differ on purpose."""
        gaps = [[""], [""], ["  "], ["", ""]]
        # Pandoc's versions disagree on how much indent keeps a block inside a definition.
        if above == self.definition:
            return ["", "W", ""]
        # Pandoc takes a heading into a list or quotation that is straight above it. We do not.
        if below == self.heading and above in (self.items, self.quotation):
            return self.pick(gaps)
        # Straight under a line of text, Pandoc prints a rule's marks. We draw the rule.
        # Straight under a quotation, it takes in a ~~~ fence without the code's indents.
        if below == self.rule or (above, below) == (self.quotation, self.fence):
            return self.pick(gaps)
        return self.pick([*gaps, [], []])

    def line(self):
        return self.pick(PHRASES) + self.pick(["", "", " W"]) + self.pick(["", "", "", " ", "  "])

    def paragraph(self, depth):
        more = [self.pick(["", "", " ", "    "]) + self.line()]
        return [self.line(), *self.pick([[], more])]

    def heading(self, depth):
        return self.pick([["## W"], ["##  W ##"], ["### *W* "], ["W", "==="]])

    def rule(self, depth):
        return [self.pick(["***", "* * *", "___"])]

    def fence(self, depth):
        marks = self.pick(["```", "```", "~~~"])
        code = self.pick([["W W"], ["W", "  W"], ["W", "", "W"], ["W $W$ *W*"]])
        return [marks + self.pick(["", "python", " r"]), *code, marks + self.pick(["", " "])]

    def indented_code(self, depth):
        return [self.pick(["    ", "\t"]) + "W $W$"]

    def formula(self, depth):
        return self.pick([["$$W$$"], ["$$", "W", "$$"], ["$$ W", "  W $$"]])

    def table(self, depth):
        rows = self.pick([["| W | W |", "|---|--:|", "| *W* | $W$ |"], ["W|W", "--|--", "W | W "]])
        return rows + self.pick([[], [], ["", ": W"]])

    def quotation(self, depth):
        mark = self.pick(["> ", "> ", ">", " > "])
        return [mark + line for line in self.blocks(depth + 1, most=2)]

    def div(self, depth):
        return [self.pick(["::: aside", ":::{.aside}"]), *self.blocks(depth + 1, most=2), ":::"]

    def footnote(self, depth):
        label = f"[^n{self.random.randrange(10**6)}]"
        more = self.pick([[], ["W"], ["    W"], ["", "    W"], ["", "\tW"], ["", "  W"]])
        self.notes += [f"{label}: {self.pick(['W', '*W* W'])}", *more, ""]
        return [f"W{label} W"]

    def definition(self, depth):
        return ["W", *self.pick([[], [""]]), self.pick([": ", ":   ", ":\t"]) + self.line()]

    def items(self, depth):
        margin, space = self.pick(["", "", "", " ", "  "]), self.pick([" ", " ", " ", "  ", "\t"])
        lines = []
        for marker in self.pick(MARKERS)[: self.random.randint(1, 3)]:
            lead = margin + marker + space
            under_text = " " * len(lead.expandtabs(4))
            indent = self.pick([under_text, under_text, "  ", "   ", "    ", "\t"])
            lines.append(lead + self.line())
            if self.random.random() < 0.5:
                inner = self.blocks(depth + 1, most=2)
                lines += self.pick([[], [""]]) + [indent + line for line in inner]
            lines += self.pick([[], [], [""]])
        return lines


def words(text):
    """The words, and any marks that were left as text."""
    return re.findall(r"w\d+|[*#|^~$`>]|:+|===", text)


def inside(name, parts):
    return [f"<{name}", *parts, f"{name}>"]


def without_paragraphs(parts):
    return [part for part in parts if "paragraph" not in part]


def code_lines(text):
    """Each line with its indent, less that of the whole block."""
    lines = [line.rstrip().expandtabs(4) for line in text.split("\n") if line.strip()]
    margin = min((len(line) - len(line.lstrip()) for line in lines), default=0)
    return [line[margin:] for line in lines]


STYLES = {
    "Emph": "emphasis", "Strong": "strong", "Strikeout": "struck", "Subscript": "subscript",
    "Superscript": "superscript", "BlockQuote": "quotation", "Note": "footnote",
}  # fmt: skip


def theirs(part):
    """The outline of a part of Pandoc's JSON."""
    if isinstance(part, list):
        return [piece for each in part for piece in theirs(each)]
    if not isinstance(part, dict):
        return []
    kind, content = part["t"], part.get("c")
    match kind:
        case "Str":
            return words(content)
        case "Para" | "Plain":
            if content[-1]["t"] == "LineBreak":  # from spaces at an item's end; it shows nothing
                content = content[:-1]
            is_an_item = content[0]["t"] == "Str" and re.fullmatch(r"\d+[.)]", content[0]["c"])
            return inside("paragraph", ["#"] * bool(is_an_item) + theirs(content))
        case "Header":
            return inside(f"heading{content[0]}", theirs(content[2]))
        case "Code":
            is_a_fence = re.search(r"\$|w\d+ +w", content[1])  # No phrase has such code.
            return ["`"] * bool(is_a_fence) + inside("code", words(content[1]))
        case "CodeBlock":
            return inside("listing", code_lines(content[1]))
        case "Math":
            return inside(content[0]["t"], words(content[1]))
        case "BulletList" | "OrderedList":
            name, items = ("bullets", content) if kind == "BulletList" else ("from", content[1])
            start = [] if kind == "BulletList" else [str(content[0][0])]
            return inside(name, start + [p for item in items for p in inside("item", theirs(item))])
        case "Table":
            return inside("table", without_paragraphs(theirs(content)))
        case "Div" | "Link" | "DefinitionList" | "HorizontalRule" | "LineBreak":
            return inside(kind.lower(), theirs(content))
    return inside(STYLES[kind], theirs(content)) if kind in STYLES else theirs(content)


def ours(*nodes):
    return [piece for node in nodes for piece in outline(node)]


def outline(node):
    content = ours(*getattr(node, "children", ()))
    match node:
        case n.Text() | n.Value():
            return words(node.text)
        case n.Heading():
            return inside(f"heading{node.level}", content)
        case n.Code():
            return inside("code", words(node.text))
        case n.CodeBlock():
            return inside("listing", code_lines(node.text))
        case n.Math():
            return inside("DisplayMath" if node.is_display else "InlineMath", words(node.tex))
        case n.ItemList(is_ordered=True):
            return inside("from", [str(node.start), *content])
        case n.ItemList():
            return inside("bullets", content)
        case n.Styled(style="emphasis", children=[n.Styled(style="strong") as bold]):
            return inside("strong", inside("emphasis", ours(*bold.children)))  # It looks the same.
        case n.Styled():
            return inside(node.style, content)
        case n.Float():
            return [content[0], *without_paragraphs(ours(*node.caption)), *content[1:]]
        case n.Footnote() if not isinstance(node.children[0], n.Paragraph):
            return inside("footnote", inside("paragraph", content))
        case n.Span() | n.Row() | n.Cell() | n.Term() | n.Definition() | n.Notice():
            return content
    return inside(type(node).__name__.lower(), content)


def read_by_pandoc(project, documents):
    """One start of Pandoc reads them all, each as a file of its own."""
    files = [
        project.write(f"{number}.md", f"###### next\n\n{typed}".encode())
        for number, typed in enumerate(documents)
    ]
    command = ["pandoc", "--quiet", "--file-scope", "--from=markdown", "--to=json", *files]
    blocks = json.loads(subprocess.check_output(command))["blocks"]
    if len(blocks) == len(files):  # Pandoc 3 may put each file in a div.
        blocks = [block for div in blocks for block in div["c"][1]]
    return [part.split("\0")[1:-1] for part in _split(theirs(blocks))]


def _split(pieces):
    return "\0".join([*pieces, ""]).split("<heading6\0heading6>")[1:]


def read_by_us(project, typed, name):
    job = load_job(project.write(name, f"\n{typed}".encode()), Request())
    with collecting_warnings(job.root, ()):
        return ours(*read_document(job, pipeline.draft(job).rendered).body)


def prints_a_blocks_marks(expected):
    """The differences that we keep. Pandoc prints these blocks as text, and we read them.

    - A heading, a div or a caption that is indented by a space or two.
    - A table, a div or a `~~~` fence with no blank line above it.
    - A formula whose lines start with `>`, in a quotation that has no blank line above it.
    - In Pandoc 3, a list inside another that does not start at 1.
    - Fenced code in an item, when its fences or lines are indented unevenly.
    """
    text = " ".join(expected)
    return bool(re.search(r"<paragraph [#:] |<DisplayMath (w\d+ )?> | (:::|===|[|~`]) ", text))


@pytest.mark.parametrize(("name", "seeds"), [("a.qmd", range(300)), ("a.Rmd", range(300, 400))])
def test_untidy_documents_have_pandocs_structure(project, name, seeds):
    documents = [Typist(seed).document() for seed in seeds]
    excused = 0
    for typed, expected in zip(documents, read_by_pandoc(project, documents), strict=True):
        found = read_by_us(project, typed, name)
        if found != expected and prints_a_blocks_marks(expected):
            excused += 1
            assert set(re.findall(r"w\d+", str(expected))) <= set(words(str(found))), typed
        else:
            assert found == expected, typed
    assert excused < len(documents) / 5
