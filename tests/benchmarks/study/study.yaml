title: Waiting at One Counter
template: study.md
simulation: study.py
seed: 1
params:
  days: 10
  customers: 200000
