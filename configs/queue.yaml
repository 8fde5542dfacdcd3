# yaml-language-server: $schema=schema.json
format: 1
title: Waiting at the Bank
subtitle: An M/M/c queue, by Erlang’s formula and by simulation
author: A. Student
course: Discrete-Event Simulation
assignment: Project 3
date: 2026-12-01
seed: 2030
simulation: ../engine/simulations/queue.py
template: ../templates/queue.md
attach: true
sections: [Problem Statement, Methodology, Results, Conclusion]

params:
  arrival_rate: 0.42  # customers a minute
  service: 5          # minutes, on average
  tellers: 3
  runs: 120
  warmup: 120         # customers dropped from the start of each run
  customers: 400      # and those kept
  precision: 0.1      # minutes, on either side of the mean wait

variants:
  arrival_rate: [0.36, 0.39, 0.42]
  service: [4, 4.5, 5]

statement: |
  Customers enter a bank in a Poisson stream, at a rate of {{ arrival_rate | digits }} a minute, and
  form one line for {{ tellers | plural("teller") }}. Service times are exponential, with a mean of
  {{ service | digits | unit("min") }}. A customer's *wait* is the time in line, before service starts.
  The manager wants to know how long customers wait in the steady state, and whether another order
  of service would help.

problems:
  - id: exact
    points: 10
    statement: |
      If customers are served in order of arrival, how likely is one to wait, and what is the mean
      wait?
  - id: warmup
    points: 15
    statement: |
      Simulate the bank from empty. Is it enough to drop the first
      {{ warmup | plural("customer") }} of a run as its warm-up?
  - id: replications
    points: 25
    statement: |
      Estimate both quantities from {{ runs }} independent runs. How many runs would give the mean
      wait to within {{ precision | digits | unit("min") }}?
  - id: batches
    points: 20
    statement: Estimate the mean wait again, by batch means on one long run, and compare the methods.
  - id: rules
    points: 30
    statement: |
      Suppose that each service time is known on arrival, and a free teller calls the customer with
      the shortest. How does that change the waits? Use common random numbers, and say what they
      gain.
