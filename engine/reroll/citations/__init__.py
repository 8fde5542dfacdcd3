"""Citations and the list of references."""
