# yaml-language-server: $schema=schema.json
format: 1
title: The Wizard’s Cookie Game
subtitle: Growth, decay and when to quit
author: A. Student
course: Mathematical Modelling
assignment: Assignment 4
date: 2026-12-01
seed: 2026
simulation: ../engine/simulations/cookie.py
template: ../templates/cookie.md
attach: true
sections: [Problem Statement, Methodology, Results, Conclusion]

params:
  growth_rate: 0.5  # the Wizard's two rates
  decay_rate: 0.15
  plays: 10000  # games simulated for each plan
  # Our two games: G = scale (1 + growth_rate)^N - offset, and D = penalty N (1 - decay_rate)^M.
  own: {scale: 15, growth_rate: 0.05, offset: 15, penalty: 0.5, decay_rate: 0.2}
  loaded: {scale: 1.6, growth_rate: 0.1, offset: 0, penalty: 0.5, decay_rate: 0.5}

statement: |
  An opening roll of a die names the losing face. The player then rolls $N$ times to grow a pile of
  $G$ cookies, and loses it all if that face returns. A second series of $M$ rolls shrinks a
  deduction $D$, but the losing face now brings the largest deduction. The player takes $C = G - D$
  cookies. We design our own equations, then study the Wizard's:

  $$ G = {{ (1 + growth_rate) | digits }}^N - 1, \qquad
  D = {{ (1 + growth_rate) | digits }} \cdot N \cdot (1 - {{ decay_rate | digits }})^M. $$ {#eq-wizard}

  The questions are adapted from the sheet *The Wizard's Cookie Game*, whose author goes only by
  “the Wizard”. It gives no points, so the weights below are ours.

problems:
  - id: design
    points: 15
    statement: >-
      Why is $G = 2 \cdot 2^N$ too generous? Design better equations, with the decay tied to $N$.
  - id: explore
    points: 10
    statement: What happens in that game at $(N, M) = (5, 3)$, $(5, 1)$ and $(4, 4)$?
  - id: quit
    points: 15
    statement: When is a good time to quit, and how do we know?
  - id: fair
    points: 10
    statement: Is the game fair both to the player and to the giver of cookies?
  - id: load
    points: 15
    statement: >-
      Does it usually pay 1 to 2 cookies? Give final equations that are loaded to do so.
  - id: wizard
    points: 10
    statement: >-
      In the Wizard's version, what happens at $(5, 3)$ and $(5, 1)$, after only one or two growth
      rolls, and at $(4, 4)$?
  - id: wizard-quit
    points: 15
    statement: When is a good time to quit the Wizard's version?
  - id: six
    points: 10
    statement: After six growth rolls, how many cookies are left by three, four or five decay rolls?
