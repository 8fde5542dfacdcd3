"""The rules for inline constructs, such as links and footnotes."""
