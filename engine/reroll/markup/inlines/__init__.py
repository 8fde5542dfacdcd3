"""The rules for what stands within a line."""
