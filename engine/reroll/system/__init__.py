"""What any program needs of its system: files, paths, processes and installed tools."""
