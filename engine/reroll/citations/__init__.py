"""Citations and the list of references. Code outside this folder imports only these names."""

from reroll.citations.citing import cite_works, tell_from_references

__all__ = ["cite_works", "tell_from_references"]
