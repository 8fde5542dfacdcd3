"""Each option of Quarto, knitr and R Markdown that changes a PDF is applied, or else warned of."""

import shutil
import subprocess

import pytest

from reroll.source.config.validation import fold
from reroll.source.formats.chunks import Options, ignored_options
from reroll.source.job import Request
from reroll.source.load import load_job

# Each with a value other than the usual one, where `x` will not do.
APPLIED_TO_CHUNKS = """
    label classes tags eval=false echo=false include=false output=asis results=hold warning=false
    error=true comment collapse=true code-line-numbers=false lst-label lst-cap filename fig-width=3
    fig-height=3 fig-dim=[3,2] fig-asp=1 fig-cap fig-subcap fig-scap fig-alt fig-align=left
    fig-keep=last fig-show=hide out-width out-height layout=[[1,1]] layout-ncol=2 layout-nrow=2
    tbl-cap tbl-subcap tbl-colwidths=[80,20]
""".split()
NAMED_IN_CHUNKS = """
    tidy=true prompt=true highlight=false strip.white=false render ref.label child file code engine
    opts.label fig-link fig-env out-extra layout-align layout-valign column fig-column tbl-column
    cap-location fig-cap-location tbl-cap-location
""".split()
# These are for caches, devices, other formats, or LaTeX's floats. Only R has messages.
IDLE_IN_CHUNKS = """
    id renderings export cache cache-path cache-vars cache-globals cache-lazy cache-rebuild
    cache-comments dependson autodep tidy-opts class-source attr-source class-output attr-output
    class-warning attr-warning class-message attr-message class-error attr-error fig-pos fig-format
    fig-dpi fig.path fig.ext fig.lp fig.retina dev dev.args dpi external sanitize interval aniopts
    animation-hook purl split size background panel html-table-processing message
""".split()

APPLIED_TO_DOCUMENTS = """
    title subtitle date author abstract toc=true toc-title lof=true lot=true number-sections=true
    papersize=a4 fontsize=12pt lang=de header-includes fig-width=3 fig-height=3 fig-asp=1
    fig-align=left echo=false eval=false warning=false message=false error=true include=false
    institute
""".split()
# These are read from the metadata later, and have tests of their own.
READ_LATER = """
    date-format=iso df-print=kable toc-depth=3 geometry=margin=1in margin-left=1in margin-right=1in
    margin-top=1in margin-bottom=1in code-line-numbers=false include-before include-after
""".split()
NAMED_IN_DOCUMENTS = """
    code-annotations code-block-border-left code-block-bg syntax-highlighting highlight-style
    highlight syntax-definitions listings indented-code-classes linkcolor filecolor citecolor
    urlcolor toccolor colorlinks=false crossref mainfont monofont sansfont mathfont CJKmainfont
    fontfamily fontfamilyoptions mainfontoptions sansfontoptions monofontoptions mathfontoptions
    linestretch links-as-notes reference-location language dir documentclass classoption pagestyle
    indent block-headings number-depth secnumdepth shift-heading-level-by top-level-division brand
    pdf-standard citeproc=false biblatexoptions natbiboptions biblio-style biblio-title
    biblio-config citation-abbreviations notes-after-punctuation from template template-partials
    filters shortcodes ipynb-filters ipynb-shell-interactivity resource-path
    default-image-extension tab-stop fig_caption=false md_extensions pandoc_args
""".split()
IDLE_IN_DOCUMENTS = """
    order citation editor editor_options zotero engine jupyter julia cache freeze fig-format fig-dpi
    fontenc microtypeoptions funding latex-auto-mk latex-auto-install latex-min-runs latex-max-runs
    latex-clean latex-makeindex hyperrefoptions keywords subject title-meta author-meta date-meta
    pdf-engine pdf-engine-opts quarto-required cite-method link-citations link-bibliography
    output-file output-ext keep-md keep-ipynb keep-tex extract-media use-rsvg-convert wrap eol ascii
    fig_crop dev latex_engine citation_package output_extensions extra_dependencies
""".split()


def as_yaml(entry):
    name, _, value = entry.partition("=")
    return f"{name}: {value or 'x'}"


def outcome_in_chunk(project, entry):
    source = project.write("a.qmd", f"```{{python}}\n#| {as_yaml(entry)}\n```\n")
    chunks = load_job(source, Request()).document.chunks
    if warnings := ignored_options(chunks):
        return "named" if warnings[0].message.startswith("the chunk option") else warnings
    return "idle" if chunks[0].options == Options() else "applied"


def outcome_in_document(project, entry):
    plain, job = (
        load_job(project.write("a.qmd", f"---\nseed: 1\n{line}\n---\nText."), Request())
        for line in ("", as_yaml(entry))
    )
    if job.warnings:
        return "named" if "would change the page" in job.warnings[0].message else job.warnings
    return "idle" if job.config == plain.config else "applied"


@pytest.mark.parametrize(
    ("outcome", "entries", "expected"),
    [
        (outcome_in_chunk, APPLIED_TO_CHUNKS, "applied"),
        (outcome_in_chunk, NAMED_IN_CHUNKS, "named"),
        (outcome_in_chunk, IDLE_IN_CHUNKS, "idle"),
        (outcome_in_document, APPLIED_TO_DOCUMENTS, "applied"),
        (outcome_in_document, NAMED_IN_DOCUMENTS, "named"),
        (outcome_in_document, READ_LATER + IDLE_IN_DOCUMENTS, "idle"),
    ],
)
def test_each_option_is_applied_or_named_or_changes_nothing(project, outcome, entries, expected):
    found = {entry: outcome(project, entry) for entry in entries}
    assert found == dict.fromkeys(entries, expected)


def names(*lists):
    return {fold(entry.partition("=")[0].replace(".", "_")) for each in lists for entry in each}


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_the_lists_hold_all_of_knitrs_options():
    command = ["Rscript", "-e", "cat(names(knitr::opts_chunk$get()))"]
    theirs = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert "echo" in theirs
    assert names(theirs) <= names(APPLIED_TO_CHUNKS, NAMED_IN_CHUNKS, IDLE_IN_CHUNKS)
