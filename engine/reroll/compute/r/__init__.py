"""Run a document's R chunks through knitr."""
