"""All that reaches into WeasyPrint, and must be checked when it is upgraded."""
