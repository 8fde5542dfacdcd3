# Python and Pango from conda-forge, which needs no administrator; the rest as pinned for everyone.
name: reroll
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - pango
  - pip
  - pip:
      - --requirement requirements.txt
      - --editable .
