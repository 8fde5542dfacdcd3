title: Dice
date: 2026-12-01
seed: 918273645546372819
simulation: dice.py
template: dice.md
cover: false
toc: false
appendices: false
params: {sides: 6, rolls: 600}
variants: {sides: [4, 6, 8, 12, 20]}
problems:
  - {id: ones, points: 10, statement: "Roll a die of {{ sides }} sides."}
