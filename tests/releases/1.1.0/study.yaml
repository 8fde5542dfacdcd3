format: 1
title: One Clerk
subtitle: Stored by release 1.1.0
author: [{name: A. Student, id: 029}, B. Student]
date: 2026-12-01
due: 2027-01-15
document: {number: R-101, revision: 01, classification: Internal}
revisions: [{revision: 01, date: 2026-12-01, author: A. Student, note: First issue}]
approvals: [{role: Checked, name: B. Student}]
seed: 11
simulation: study.py
template: study.md
bibliography: study.bib
csl: ieee
lang: en
words: {figure: Fig.}
lof: true
lot: true
params: {service: 0.8, days: 12}
variants: {service: {from: 0.6, to: 0.9, step: 0.1}}
problems:
  - id: saving
    points: 5
    statement: What does a clerk who takes {{ service }} minutes save?
    check: {saving: {tolerance: 0.01}}
