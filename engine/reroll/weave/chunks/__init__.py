"""A chunk and its outputs, as nodes."""
