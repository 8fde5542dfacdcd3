"""HTML that is typed among Markdown."""
