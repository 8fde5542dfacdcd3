"""Typeset formulas with MathJax."""
