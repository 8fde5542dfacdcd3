"""Drop what the author hid, before anything counts it or refers to it."""

from dataclasses import replace

from reroll.document import nodes as n
from reroll.document.tree import rewrite
from reroll.errors import Place
from reroll.resolve import solutions
from reroll.source import conditions
from reroll.source.job import Job


def drop_hidden(document: n.Document, job: Job) -> n.Document:
    withheld: list[Place] = []
    drops_answers = job.request.edition == "handout" and job.is_sheet

    def is_hidden(node: n.Node) -> bool:
        if isinstance(node, n.Float) and node.children and all(map(is_hidden, node.children)):
            return True  # its caption would be left alone
        if not isinstance(node, n.Parent):
            return False
        classes, values = node.attributes.classes, node.attributes.values
        if drops_answers and solutions.is_solution(node):
            return True
        if not conditions.is_hidden(job, classes, values):
            return False
        if not conditions.is_about_format(classes, values):
            withheld.append(node.place)
        return True

    def shown(siblings: n.Nodes) -> n.Nodes:
        kept: list[n.Node] = []
        hidden_level = 0  # a hidden heading takes its section with it
        for node in siblings:
            if isinstance(node, n.Heading) and not 0 < hidden_level < node.level:
                hidden_level = node.level if is_hidden(node) else 0
            if not hidden_level and not is_hidden(node):
                kept.append(node)
        return tuple(kept)

    def without_hidden(parent: n.Parent) -> n.Node | n.Nodes:
        if is_hidden(parent):  # in a caption or a title, which are not among the children
            return ()
        kept = shown(parent.children)
        return parent if len(kept) == len(parent.children) else replace(parent, children=kept)

    document = rewrite(replace(document, body=shown(document.body)), n.Parent, without_hidden)
    if drops_answers:
        document = document.with_warnings(list(solutions.doubts(document)))
    return replace(document, withheld=(*document.withheld, *withheld))
