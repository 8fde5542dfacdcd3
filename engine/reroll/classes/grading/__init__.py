"""Check what was handed in, draft the marks, and return them."""
