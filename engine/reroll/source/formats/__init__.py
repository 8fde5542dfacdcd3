"""Quarto's, R Markdown's and Jupyter's files: their front matter, chunks and projects."""
