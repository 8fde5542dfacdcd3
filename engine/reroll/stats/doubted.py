"""The names by which weave/ still imports cautioned_numbers.py."""

from reroll.stats.cautioned_numbers import CautionedFloat as Doubted
from reroll.stats.cautioned_numbers import Count, notice, notice_comparison, noticing, reasons
from reroll.stats.cautioned_numbers import with_caution as doubted

__all__ = ["Count", "Doubted", "doubted", "notice", "notice_comparison", "noticing", "reasons"]
