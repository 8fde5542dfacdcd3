"""From measurements to a model: fitted distributions, and the error that they pass on."""
