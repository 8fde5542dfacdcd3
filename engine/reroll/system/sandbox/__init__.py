"""Run a stranger's code where it can neither see nor change the user's files."""
