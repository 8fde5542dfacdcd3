"""A YAML config: how it is read, what it may say, and how a call overrides it."""
