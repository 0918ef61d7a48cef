"""The migration gate: eight conditions that say whether a backend's switch of protocol is safe.

| Module | Job |
|---|---|
| `gate_file`, `editing`, `project` | `gate.yaml`: its keys, changes to it, and the files it names |
| `conditions` | G1 to G8, as one table |
| `approvals`, `review` | G1 and G2: what people approve, and what they are shown first |
| `contact` | G3 |
| `old_side`, `acceptances`, `evaluator` | G4: the flips, and the team's own evaluator |
| `design`, `aggregator` | G5 and G6: the team's manifest, and its own aggregator |
| `state`, `tasks`, `match`, `backend` | G7 and G8: what is locked, and if it holds |
| `history`, `locking`, `unsealing` | writing the lock: locking and unsealing |
| `stamps`, `upgrade` | what a release said of the rollouts, and whether the next says the same |
| `team_code`, `probe`, `sources`, `team_files` | running a team's code, and hashing its files |
| `version1` | what approvals and acceptances of the first release still stand for |
"""
