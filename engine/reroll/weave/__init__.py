"""The third stage: values and templates become Markdown with slots, each of which holds a node."""
