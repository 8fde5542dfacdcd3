"""Formulas, and the units in them."""
