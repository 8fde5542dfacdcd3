"""What the commands do, without printing: build, run, sweep, verify, watch and new."""

# What a worker loads while it waits to make a draft. It stands here, which is quick to import.
DRAFTING = ("reroll.compute.values", "reroll.weave.checks", "reroll.weave.templates")
