"""A class of students: rosters, marks, variants, and the batch that builds a report for each."""
