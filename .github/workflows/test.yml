name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.14"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      # Ubuntu keeps bubblewrap from making its namespaces.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  # With Pango from Homebrew and from MSYS2, and CRAN's R.
  laptops:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: macos-latest, python: .venv/bin/python }
          - { system: windows-latest, python: .venv/Scripts/python }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - if: runner.os == 'Windows'
        uses: msys2/setup-msys2@v2
        with:
          msystem: UCRT64
          release: false # the runner's own, in C:\msys64
          install: mingw-w64-ucrt-x86_64-pango
      - uses: r-lib/actions/setup-r@v2
        with:
          use-public-rspm: true
      - uses: r-lib/actions/setup-pandoc@v2
      # Where R looks under --vanilla too.
      - run: install.packages(c("knitr", "rmarkdown"), lib = .Library)
        shell: Rscript {0}
      - run: python scripts/set_up.py requirements-dev.txt
      - run: ${{ matrix.python }} -m reroll build chuck
      - run: ${{ matrix.python }} -m pytest -n auto
        env:
          PYTHONUTF8: "1" # for the tests' own reading and writing

  conda:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, macos-latest, windows-latest]
    steps:
      - uses: actions/checkout@v4
      - uses: conda-incubator/setup-miniconda@v3
        with:
          miniforge-version: latest
          environment-file: environment.yml
          activate-environment: reroll
      - run: conda run -n reroll reroll build chuck
        shell: bash -el {0}
