"""What a study may conclude: a requirement, the best system, and whether chains agree."""
