"""Citations and references in a CSL style, by citeproc-js."""
