"""A memory address differs from run to run, so a page that showed one could not be rebuilt."""

import re

_ADDRESS = r"0x[0-9a-fA-F]{6,16}\b"
# `<function f at 0x7f3c…>`, and NumPy's `Generator(PCG64) at 0x7F3C…`
_IN_PYTHON = re.compile(rf" at {_ADDRESS}(?=[^<>\n]{{0,200}}>)")
_IN_NUMPY = re.compile(rf"\b((?:Generator|RandomState)\(\w+\)) at {_ADDRESS}")
_IN_R = re.compile(rf"<(environment|bytecode|pointer): {_ADDRESS}>")


def without_addresses(output: str) -> str:
    """Remove the addresses in Python's and R's default output. Other hex may be a result."""
    output = _IN_NUMPY.sub(r"\1", output)
    output = _IN_PYTHON.sub("", output)
    return _IN_R.sub(r"<\1>", output)
