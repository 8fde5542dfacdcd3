"""Formulas as Word's own equations."""
