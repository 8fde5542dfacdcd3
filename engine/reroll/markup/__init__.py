"""The fourth stage: Markdown, LaTeX and HTML are read into a Document, one rule to a file."""
