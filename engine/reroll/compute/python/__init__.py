"""Run a document's Python chunks as Jupyter would."""
