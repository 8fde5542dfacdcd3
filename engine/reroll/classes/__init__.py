"""A class of students: rosters, batches of reports, starters and grading.

The rest of reroll imports only the names below, and a plain build imports none of them.
"""

from reroll.classes.batches.batch import (
    Order,
    as_starters,
    batch,
    orders_for_class,
    orders_for_seeds,
)
from reroll.classes.batches.class_seed import random_class_seed, refuse_guessable_seed
from reroll.classes.batches.handout_folders import (
    refuse_among_answers,
    refuse_among_handouts,
    refuse_answers_as_data,
)
from reroll.classes.batches.index import INDEX
from reroll.classes.grading.draft_sheet import keep_earlier_rows, marks_sheet
from reroll.classes.grading.drafting import draft_class, sensitivities
from reroll.classes.grading.gradebook import gradebook_csv
from reroll.classes.grading.intake import Intake, read_submissions, who
from reroll.classes.grading.keys import Key, compute_keys, variant_of
from reroll.classes.grading.marks import Marks, read_marks, refuse_reserved_ids
from reroll.classes.grading.register import Register
from reroll.classes.grading.reruns import rerun_reports
from reroll.classes.grading.returns import Return, distinct_uploads, marked_pdf
from reroll.classes.grading.shown_problems import split_off_hidden
from reroll.classes.grading.site_zips import SITE_ZIPS, site_name, zipped
from reroll.classes.grading.uploads import find_uploads
from reroll.classes.outbox import Outbox
from reroll.classes.rosters.roster import Student, file_stem, read_roster
from reroll.classes.rosters.spreadsheet import encoding_warnings
from reroll.classes.starters.starter import data_files
from reroll.classes.variants import variant_request

__all__ = [
    "INDEX",
    "SITE_ZIPS",
    "Intake",
    "Key",
    "Marks",
    "Order",
    "Outbox",
    "Register",
    "Return",
    "Student",
    "as_starters",
    "batch",
    "compute_keys",
    "data_files",
    "distinct_uploads",
    "draft_class",
    "encoding_warnings",
    "file_stem",
    "find_uploads",
    "gradebook_csv",
    "keep_earlier_rows",
    "marked_pdf",
    "marks_sheet",
    "orders_for_class",
    "orders_for_seeds",
    "random_class_seed",
    "read_marks",
    "read_roster",
    "read_submissions",
    "refuse_among_answers",
    "refuse_among_handouts",
    "refuse_answers_as_data",
    "refuse_guessable_seed",
    "refuse_reserved_ids",
    "rerun_reports",
    "sensitivities",
    "site_name",
    "split_off_hidden",
    "variant_of",
    "variant_request",
    "who",
    "zipped",
]
