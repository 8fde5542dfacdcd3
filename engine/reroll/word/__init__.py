"""Write a resolved document as a Word file. The rest of reroll imports only these two names."""

from reroll.word.pandoc import find_pandoc
from reroll.word.report import write_word

__all__ = ["find_pandoc", "write_word"]
