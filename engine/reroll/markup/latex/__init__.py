"""LaTeX that is typed among Markdown, outside formulas."""
