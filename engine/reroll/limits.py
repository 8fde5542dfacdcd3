"""Every limit on input, each well above real use. docs/reference/limits.md lists them for users."""

from reroll.errors import Place, ReportError

CONFIG_BYTES = 1_000_000  # with aliases expanded
DOCUMENT_BYTES = 50_000_000  # any one file, and a document with its includes
DOCUMENT_LINES = 2_000_000  # each is kept with its place, which costs more than its text
SOURCES_BYTES = 150_000_000  # all the files of one report
PDF_BYTES = 200_000_000  # a PDF to verify, and its attachments unpacked
ZIP_FILES = 20_000  # in a zip of submissions
ZIP_BYTES = 20_000_000_000  # in such a zip, unpacked
RECORD_BYTES = 10_000_000  # in the record of a PDF to grade
COMPARED_PAGES = 2_000  # of a PDF for `diff`
COMPARED_FIGURES = 1_000
IMAGE_PAGES = 100  # of a PDF that is used as an image
TABLE_ROWS = 10_000
TABLE_CELLS = 1_000_000
REPORTS = 100_000  # students or seeds
SHEET_ROWS = 2**20  # all that Excel has
SHEET_COLUMNS = 2**14
SHEET_CELLS = 5_000_000  # empty ones too
HEAD_ROWS = 50  # the header of a roster is among these
NESTING = 32  # of YAML, lists, quotations, divs and LaTeX groups
UNCLOSED = 100  # fences, comments and braces that are let pass in one document
INCLUDE_DEPTH = 16
TAG_CHARACTERS = 100_000  # in one Jinja tag, outside its strings
FORMULA_CHARACTERS = 20_000
MACRO_EXPANSIONS = 2_000  # in one piece of text LaTeX
OUTPUT_LINES = 1_000  # printed by one chunk; more is cut, with a note
OUTPUT_CHARACTERS = 100_000
ENDLESS_LINES = 1_000_000  # printed by one chunk, which is then stopped
CHAIN_STATES = 20_000
CACHE_BYTES = 1_000_000_000  # past either, what was used longest ago is thrown out
CACHE_ENTRIES = 20_000
CACHE_CODE_BYTES = 500_000  # imported from outside the project, and not installed
CACHE_FILES = 5_000  # beside the code; with more, nothing is kept
SANDBOX_MEMORY_BYTES = 4_000_000_000  # for all the processes of a PDF's code
SANDBOX_THREADS = 256  # in all those processes
SANDBOX_FILE_BYTES = 500_000_000  # in each folder that it can write, and in its reply
SANDBOX_PRINTED_BYTES = 50_000_000
RANGE_VALUES = 100_000  # of one variant
PRIVATE_SEED_DIGITS = 8  # a seed this long is looked for in all that students get


def check(amount: int, limit: int, what: str, place: Place | None = None, hint: str = "") -> None:
    """Refuse an amount of `what` that is over its limit."""
    if amount > limit:
        raise ReportError(f"over the limit of {limit:,} {what}", place, hint)
