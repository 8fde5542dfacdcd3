"""A resolved document as a Word file: Pandoc's tree, then the parts that Pandoc leaves to us."""
