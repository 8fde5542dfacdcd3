"""The rules for headings, lists, tables and other blocks."""
