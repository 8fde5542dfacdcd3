"""HTML becomes a tagged, archival PDF."""
