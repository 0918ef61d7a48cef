# The migration gate. `arthoi gate` shows its eight conditions and the next step.
# `arthoi gate set` changes the keys below, and other commands add approvals at the end.
# Commit this file and its lock. Paths start from this file's folder. Your comments are kept.
schema_version: 2
manifest:
protocol:
layout:
seeds:  # as for `arthoi study --seeds`

# What production calls for each rollout. It is given the rollout's path and no protocol.
backend:
  function:
  command:

# Your own code that computes the protocol. Blank: the built-in engine.
evaluator:
  function:
  command:
  sources: []

# Your own code that turns records into a table. Blank: `arthoi study`.
aggregator:
  function:
  command:
  sources: []

# How you choose the checkpoint that is evaluated.
checkpoint_rule:

# One reference, replayed with the hand on the object and with the hand's collisions disabled.
contact_replays:
  positive: []
  negative: []

# The old verdicts: `stored` (the evaluation.json beside each rollout), or module:function.
audit:
  old:
