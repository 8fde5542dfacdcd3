"""A project for each student to fill in."""
