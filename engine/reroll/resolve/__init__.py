"""The fifth stage: small passes, one to a file, each from a Document to a Document."""
