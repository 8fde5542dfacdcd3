"""`find` and `rewrite` skip the parts that lack their kind, also in a tree that has changed."""

from reroll.document import nodes as n
from reroll.document.tree import find, rewrite, walk

AT = n.UNPLACED


def test_a_kind_that_a_pass_adds_is_found_by_the_next_pass():
    paragraph = n.Paragraph(AT, (n.Span(AT, (n.Text(AT, "a"),)),))
    before = n.Document(AT, body=(n.Div(AT, (paragraph,), title=(n.Code(AT, "b"),)),))
    assert not list(find(n.Link, before))
    link = n.Link(AT, (n.Value(AT, "c"),), address="#d")
    after = rewrite(before, n.Text, lambda text: link)
    for tree in (before, after):
        for kind in (n.Link, n.Value, n.Text, n.Code, n.Target, n.Parent, n.Node):
            assert list(find(kind, tree)) == [node for node in walk(tree) if isinstance(node, kind)]
    assert list(find(n.Link, after)) == [link]
    assert not list(find(n.Value, rewrite(after, n.Value, lambda value: ())))
