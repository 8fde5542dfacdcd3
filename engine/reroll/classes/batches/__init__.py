"""Build a report for each student or seed."""
