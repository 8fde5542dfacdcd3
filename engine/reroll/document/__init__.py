"""The document tree: frozen nodes, each with its place, and one way to walk them."""
