# yaml-language-server: $schema=schema.json
format: 1
title: End Play of a Shaft Assembly
subtitle: A tolerance stack-up by Monte Carlo simulation
author: A. Engineer
assignment: Design Analysis Report
date: 2026-12-01
seed: 2026
simulation: ../engine/simulations/stackup.py
template: ../templates/stackup.md
data: [stackup/synthetic-lengths.csv]
bibliography: stackup/references.bib
csl: ieee
sections: [Problem Statement, Methodology, Results, Conclusion]
lof: true
lot: true
words: {problem: Question, answer: Finding, abstract: Summary}

document: {number: DAR-0101, revision: B, classification: Public sample}
revisions:
  - {revision: A, date: 2026-11-02, note: First issue.}
  - {revision: B, date: 2026-12-01, note: Sensitivity ranking and worksheet added.}
approvals: # the names are written in by those who sign
  - role: Prepared
  - role: Checked
  - role: Approved

abstract: >
  We check the end play of a shaft assembly against its specification,
  {{ spec[0] | digits(3) }} to {{ spec[1] | unit("mm", 3) }}. Of
  {{ assemblies }} simulated assemblies, {{ rejects | percent }} miss it
  (95% interval {{ rejects | interval | percent }}). A spacer of
  {{ (spacer.nominal - trim) | unit("mm", 3) }} in place of
  {{ spacer.nominal | unit("mm", 3) }} leaves {{ centred | percent }}
  ({{ centred | interval | percent }}). The assembly is made up and its
  measurements are synthetic: this report is a sample, and nobody has signed it.

params: # lengths in millimetres
  drawing: # the parts that were measured, named as in the CSV
    housing: {nominal: 80.00, tolerance: 0.10}
    left bearing: {nominal: 14.00, tolerance: 0.05}
    shaft: {nominal: 46.00, tolerance: 0.06}
    right bearing: {nominal: 14.00, tolerance: 0.05}
  spacer: {nominal: 5.75, tolerance: 0.05}
  spec: [0.10, 0.40]
  tail: 0.01
  assemblies: 200_000
  ranked: 20_000 # further assemblies, for the sensitivity ranking

statement: >
  A shaft turns in two bearings, which a spacer holds in a housing. The room
  left along the axis is the *end play*. Too little binds the bearings when
  the shaft warms, and too much lets it knock, so the specification asks for
  {{ spec[0] | digits(3) }} to {{ spec[1] | unit("mm", 3) }}.
problems:
  - id: drawing
    statement: >
      Stack the drawing's tolerances by worst case and by root sum of squares
      (RSS). Does either stack meet the specification?
  - id: percentile
    statement: >
      Simulate {{ assemblies | plural("assembly", "assemblies") }} from the
      measured parts. Below what end play do the tightest {{ tail | percent }}
      fall?
  - id: rejects
    statement: >
      What share of assemblies is out of specification, and how does that
      compare with the two stacks?
  - id: spacer
    statement: Which length of spacer makes that share least?
  - id: ranking
    statement: >
      Which parts move the end play most, and what would tighter control of
      each one gain?
