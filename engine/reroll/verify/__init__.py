"""Check whether a PDF came from its sources."""
