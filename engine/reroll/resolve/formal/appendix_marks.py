r"""After LaTeX's `\appendix` or bookdown's `# (APPENDIX) …`, each top section is an appendix."""

from reroll.document import nodes as n
from reroll.document.plain import is_blank, plain_text
from reroll.document.tree import find, rewrite
from reroll.source.job import Job

MARK = "appendices-start"  # the class of the empty span that `\appendix` leaves


def start_appendices(document: n.Document, job: Job) -> n.Document:
    if not any(map(_is_mark, find(n.Parent, *document.body))):
        return document
    sections = [heading for heading in find(n.Heading, *document.body) if not _is_mark(heading)]
    top_level = min((heading.level for heading in sections), default=1)
    has_started = False

    def marked(node: n.Parent) -> n.Node | n.Nodes:
        nonlocal has_started
        if _is_mark(node):
            has_started = True
            return ()
        if has_started and isinstance(node, n.Heading) and node.level == top_level:
            keeps_its_kind = {"unnumbered", "appendix"} & set(node.attributes.classes)
            return node if keeps_its_kind else node.with_class("appendix")
        return node

    return rewrite(document, n.Parent, marked)


def _is_mark(node: n.Node) -> bool:
    match node:
        case n.Heading():
            is_unnumbered = "unnumbered" in node.attributes.classes
            return is_unnumbered and plain_text(node).startswith("(APPENDIX)")
        case n.Paragraph():
            shown = [child for child in node.children if not is_blank(child)]
            return len(shown) == 1 and _is_mark(shown[0])
    return isinstance(node, n.Span) and MARK in node.attributes.classes
