"""Passes that turn HTML and CSS, which Word lacks, into plain nodes."""
