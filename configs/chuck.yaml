# yaml-language-server: $schema=schema.json
format: 1
title: Chuck-a-Luck
subtitle: The house edge and the gambler’s ruin, exactly and by simulation
author: A. Student
course: Introduction to Stochastic Processes
assignment: Project 2
date: 2026-12-01
seed: 2026
simulation: ../engine/simulations/chuck.py
template: ../templates/chuck.md
attach: true
sections: [Problem Statement, Methodology, Results, Conclusion]

params:
  payouts: [1, 2, 3]
  rounds: 100
  gamblers: 100
  start: 2
  goal: 4

variants:
  payouts: [[1, 2, 3], [1, 2, 5], [1, 2, 10], [1, 2, 12], [1, 3, 4]]
  start: [2, 3]
  goal: [4, 5, 6]

statement: |
  In Chuck-a-Luck a gambler stakes $1 on one face of a die, and three dice are rolled. If none
  shows that face, the dollar is lost. Otherwise the gambler keeps it and wins
  {{ payouts[0] | money }} for one match, {{ payouts[1] | money }} for two and
  {{ payouts[2] | money }} for three. The project was set by Milica Cudina, after Christopher M.
  Rump's case study *Chuck A. Luck Wagers a Buck: Probabilistic Reasoning and the Gambler's Ruin*.
  It asks the following.

problems:
  - id: win
    points: 3
    check: [win_probability]
    statement: How likely is the gambler to win a round?
  - id: edge
    points: 5
    check: [expected_winnings]
    statement: Does the long run favour the house or the gambler, and by how much on the dollar?
  - id: fair
    points: 8
    statement: |
      Let two matches pay $a$ dollars and three pay $b$. What must $a$ and $b$ satisfy for the game
      to be fair?
  - id: average
    points: 10
    check: [average_winnings]
    statement: |
      Simulate {{ rounds | plural("independent round") }} with the original payouts, staking a new
      dollar each time. What does the gambler win on average?
  - id: law
    points: 2
    statement: What does the strong law of large numbers have to do with the answers so far?
  - id: trajectory
    points: 10
    statement: |
      A gambler arrives with {{ start | money }} and stakes $1 a round until he is bankrupt or has at
      least {{ goal | money }}. Simulate his visit and plot his wealth.
  - id: gamblers
    points: 22
    statement: |
      Repeat that for {{ gamblers | plural("gambler") }}. How many rounds do they play on average,
      and what share leave with at least {{ goal | money }}? Draw histograms of the rounds played by
      those who go bankrupt, by the rest, and by all.
