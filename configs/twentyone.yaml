# yaml-language-server: $schema=schema.json
format: 1
title: Drawing Twenty-One
subtitle: A Monte Carlo estimate of a card probability
author: A. Student
course: Engineering Probability
assignment: Assignment 3
date: 2026-12-01
seed: 2026
simulation: ../engine/simulations/twentyone.py
template: ../templates/twentyone.md
attach: true
sections: [Problem Statement, Methodology, Results, Conclusion]

params:
  deck: {1: 4, 2: 4, 3: 4, 4: 4, 5: 4, 6: 4, 7: 4, 8: 4, 9: 4, 10: 16}  # card value: how many
  ace: 1  # or 11, or either
  cards: 3
  target: 21
  attempts: [1000, 10000]
  repeats: 5

variants:
  ace: [1, 11, either]
  cards: [3, 4]
  target: [18, 19, 20, 21, 22, 23, 24]

statement: |
  A hand of {{ cards | plural("card") }} is drawn at random, without replacement, from a deck of
  {{ deck.values() | sum }}. What is the probability that its total is exactly {{ target }}? The
  answer is to come from Monte Carlo simulation, not from a direct calculation. The deck holds
  {% for count, group in deck.items() | groupby(1) %}
  {{ count | plural("card") }} of {{ "each of the values" if group | length > 1 else "value" }}
  {{ group | map("first") | list }}{{ "." if loop.last else ", and" if loop.revindex == 2 else "," }}
  {% endfor %}
  {% if ace == 1 %}
  Aces count as 1.
  {% else %}
  Any card listed as 1 is an ace, and counts as
  {{ "1 or 11, each ace as suits the hand" if ace == "either" else ace }}.
  {% endif %}

  The task is adapted from the course sheet *Assignment 3: Probability*, which names no author and
  gives no points. The weights below are ours, and so are the last two problems.

problems:
  - id: routine
    points: 20
    statement: >-
      Devise a routine that draws the hand one card at a time, never the same card twice, and counts
      the hands that total {{ target }}.
  - id: runs
    points: 30
    statement: >-
      Make {{ repeats | plural("run") }} with $n$ attempts, for
      {% for n in attempts %}$n = {{ n }}${{ "." if loop.last else " and for " }}{% endfor %}
      Report each run as $(n, s, p)$, where $s$ counts the successes and $p$ is the estimated
      probability in percent.
  - id: probability
    points: 20
    statement: State the probability of drawing exactly {{ target }}, and check it.
  - id: precision
    points: 20
    statement: How does the precision of a run depend on its number of attempts?
  - id: aces
    points: 10
    statement: How much does the answer depend on what an ace counts?
