"""A handout's questions as Markdown again, for a starter.

They are written from the finished tree, and never copied from the source, so they hold only what
the handout shows: no comment, hidden block, code that placed a value, or branch not taken.
"""

import re
import textwrap
from dataclasses import dataclass, field, replace

from reroll.document import nodes as n
from reroll.document.plain import plain_text
from reroll.document.tree import find
from reroll.resolve.problems import answered_under

_MARKS = {"emphasis": "*", "strong": "**", "struck": "~~", "subscript": "~", "superscript": "^"}
_BLOCKS = (
    n.Paragraph, n.Heading, n.CodeBlock, n.Quotation, n.ItemList, n.Table, n.Float, n.Div,
    n.Columns, n.DefinitionList, n.Term, n.Definition,
)  # fmt: skip
_OPENING = ""  # in place of a problem's id, for what comes before the first


@dataclass
class Questions:
    statement: str = ""
    by_problem: dict[str, str] = field(default_factory=dict)
    titles: dict[str, str] = field(default_factory=dict)
    macros: list[str] = field(default_factory=list)


def questions_in(handout: n.Document, is_sheet: bool) -> Questions:
    questions = Questions()
    parts: dict[str, list[n.Node]] = {_OPENING: []}
    current = _OPENING
    body = handout.body if is_sheet else handout.body[1:]  # which opens with a heading of ours
    for node in _unwrapped(body):
        if isinstance(node, n.Heading) and (name := answered_under(node)):
            current = name
            parts[name] = []
            questions.titles[name] = _inline(node.children)
        elif isinstance(node, n.Div) and (name := node.attributes.values.get("problem")):
            if not is_sheet:
                parts[name] = _without_lead(node)
        else:
            parts[current].append(node)
    questions.statement = _blocks(tuple(parts.pop(_OPENING)))
    questions.by_problem = {name: _blocks(tuple(nodes)) for name, nodes in parts.items()}
    questions.macros = _macros_used(handout)
    return questions


def _unwrapped(nodes: n.Nodes) -> list[n.Node]:
    """With each problem's heading at the top level, even if a div holds it."""
    flat: list[n.Node] = []
    for node in nodes:
        holds_problem = any(map(answered_under, find(n.Heading, node)))
        if holds_problem and isinstance(node, n.Parent) and not isinstance(node, n.Heading):
            flat += _unwrapped(node.children)
        else:
            flat.append(node)
    return flat


def _without_lead(question: n.Div) -> list[n.Node]:
    """The first two nodes read "Problem 1" and " (5 points). "."""
    first, *rest = question.children
    assert isinstance(first, n.Paragraph)
    return [replace(first, children=first.children[2:]), *rest]


def _macros_used(handout: n.Document) -> list[str]:
    """Only those that the questions need, as another could spell out an answer."""
    formulas = list(find(n.Math, *handout.body))
    defined = list(dict.fromkeys(macro for math in formulas for macro in math.definitions))
    wanted = {name for math in formulas for name in _commands(math.tex)}
    used: set[str] = set()
    for _ in defined:  # a macro may use others
        for macro in defined:
            _, *names = _commands(macro)
            if not names or names[0] in wanted:
                used.add(macro)
                wanted.update(names)
    return [macro for macro in defined if macro in used]


def _commands(tex: str) -> list[str]:
    return re.findall(r"\\[A-Za-z]+", tex)


def _blocks(nodes: n.Nodes) -> str:
    texts = []
    line: list[n.Node] = []
    for node in nodes:
        if any(isinstance(part, _BLOCKS) for part in find(n.Parent, node)):
            texts += [_inline(tuple(line)), _block(node)]
            line = []
        else:
            line.append(node)
    texts.append(_inline(tuple(line)))
    return "\n\n".join(text.strip("\n ") for text in texts if text.strip())


def _block(node: n.Node) -> str:
    match node:
        case n.Paragraph():
            # So that a paragraph that starts like an item stays a paragraph.
            return re.sub(r"\A(\w*)([-+.)])(?= )", r"\1\\\2", _inline(node.children))
        case n.Heading() | n.Term():
            return f"**{_inline(node.children).strip()}**" if node.children else ""
        case n.CodeBlock():
            fence = _backticks(node.text, 3)
            return f"{fence}\n{node.text.rstrip()}\n{fence}"
        case n.Quotation():
            return textwrap.indent(_blocks(node.children), "> ", lambda _: True)
        case n.ItemList():
            return _list(node)
        case n.Table():
            return _table(node)
        case n.Float():
            caption = f"{escaped(node.lead)} {_inline(node.caption)}"
            return f"{_blocks(node.children)}\n\n{caption}"
        case n.Element() if node.tag == "table":
            return "(See the table in the handout.)"
    return _blocks(node.children) if isinstance(node, n.Parent) else ""


def _list(items: n.ItemList) -> str:
    texts = []
    is_lettered = any("alpha" in name for name in items.attributes.classes)
    for number, item in enumerate(items.children, start=items.start):
        marker = f"{number}. " if items.is_ordered else "- "
        if is_lettered and 1 <= number <= 26:
            marker = f"({chr(ord('a') + number - 1)}) "
        content = _blocks(item.children) if isinstance(item, n.Parent) else ""
        if isinstance(item, n.Item) and item.marker:
            content = f"{_inline(item.marker)} {content}"
        texts.append(marker + textwrap.indent(content, " " * len(marker)).lstrip())
    return "\n\n".join(texts)


def _table(table: n.Table) -> str:
    rows = []
    for row in find(n.Row, table):
        cells = []
        for cell in find(n.Cell, row):
            cells.append(" ".join(_inline(cell.children).split()))
            cells += [""] * (cell.span - 1)
        rows.append(cells)
    rows.insert(1, ["---"] * max(map(len, rows), default=0))
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)


def _inline(nodes: n.Nodes) -> str:
    text = ""
    for piece in map(_inline_node, nodes):
        if text.endswith("$") and re.match(r"[\d$]", piece):
            text += "<!-- -->"  # Otherwise the dollar sign would not end its formula.
        text += piece
    return text


def _inline_node(node: n.Node) -> str:
    match node:
        case n.Text() | n.Value():
            return escaped(node.text)
        case n.Code():
            fence = _backticks(node.text, 2)  # with two, it cannot be taken for code to run
            return f"{fence} {node.text} {fence}"
        case n.Math():
            return _math(node)
        case n.LineBreak():
            return "\\\n"
        case n.Picture():
            return "(See the picture in the handout.)"
        case n.Footnote():
            return f" ({_inline(node.children).strip()})"
        case n.Styled() if node.style in _MARKS and plain_text(node):
            mark = _MARKS[node.style]
            return f"{mark}{_inline(node.children).strip()}{mark}"
        case n.Link() if re.fullmatch(r"https?://[^\s<>]+", node.address):
            return f"[{_inline(node.children)}](<{node.address}>)"
        case n.Paragraph():
            return _inline(node.children) + " "
    return _inline(node.children) if isinstance(node, n.Parent) else ""


def _math(math: n.Math) -> str:
    tex = " ".join(re.sub(r"(?<!\\)%.*", "", math.tex).split())
    tex = re.sub(r"\{(?=[{%#])", "{ ", tex)  # which Jinja would read
    if math.is_display:
        return f"$${tex}$$"
    # Jupyter and Quarto know only dollar signs, but those cannot hold every formula.
    return f"${tex}$" if tex and "$" not in tex else f"\\({tex}\\)"


def escaped(text: str) -> str:
    text = re.sub(r"[\\`*_^~#<>@$&|{}]|:(?=::)", r"\\\g<0>", text)
    return text.replace("[", "&#91;").replace("]", "&#93;")  # `\[` would open a formula


def _backticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
