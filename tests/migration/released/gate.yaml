# The migration gate: may this backend's default protocol be switched?
#
#   pytest --arthoi-gate=gate.yaml    runs G1 to G8; each failure says what to do next
#   arthoi gate sign G1 --by NAME    shows the thresholds and signs them; likewise G2
#   arthoi lock    records the hashes, once G1 to G6 pass
#   arthoi study MANIFEST --protocol P --out DIR --unseal    scores the private rows
#
# Commit this file and its lock. Paths start from this file's folder. Your comments are kept,
# and neither they nor the order of keys can void a signature.
schema_version: 1

manifest: "manifest.csv"

# final_metrics_v1, or a copy of its file with your own numbers.
protocol: "final_metrics_v1"

# The layout of rollouts that have your own key names. Blank: they are in the common format.
layout:

# G4, G7. The evaluator that production will call. With both lines blank it is the built-in engine.
evaluator:
  # module:function, called as function(path, protocol)
  function:
  # or a program that prints the record: "prog {rollout} {protocol}"
  command:
  # The files or folders that it is made from. The Python modules that it imports from its own
  # project are found without being listed.
  sources: []

# G2. In your own words: how is the checkpoint that gets evaluated chosen?
# For example: "The last checkpoint of each run. No rollout is looked at to choose it."
checkpoint_rule: The last checkpoint of each run.

# G3. Rollouts from your own backend that prove its contact report. They are not needed if both
# contact gates are off.
contact_replays:
  # a reference replayed with the hand on the object, as in [replays/grip.npz]
  positive: [precise/locker.npz]
  # the same with the hand's collisions disabled
  negative: [no_contact.npz]

# G4. The audit of the old evaluator against the protocol, run afresh each time.
audit:
  # `stored` (the evaluation.json beside each rollout), or your legacy code as module:function
  old: "old_eval:score"
  # Each cause of flipped verdicts that you have looked at. G4 prints the lines to paste, such as
  #   - {flip: pass_fail, cause: contact, count: 3, reason: "The hand never touches the door."}
  accepted:
    - {flip: pass_fail, cause: object_joint, count: 2, reason: "The object stops half way."}

# Written by `arthoi gate sign`.
signatures:
  # the primary verdict, the thresholds of Success A and B and of a fall and a touch, the margin
  G1: {by: "Your Name", date: "2027-01-04", hashes: {primary: "h351026fab7276ddb", success_a: "h61b089e14a81456f", success_b: "h483bd7e2ac3e6b1b", completion: "h33cca362d212b320", contact: "h2d7d4af161c6bbd6", margin: "haa4fd00943fa67a1"}}
  # the final window, the phase settings, the aggregation, the checkpoint rule
  G2: {by: "Your Name", date: "2027-01-04", hashes: {final_window_frames: "hf77b9e37088cbdb9", phase_progress: "h523638364546370a", motion_type: "hd6362663b97e4d7c", aggregation: "h23054f767010fc90", checkpoint_rule: "h181ffb591239a8e5"}}

# G8. Written by `arthoi study --unseal`. From then on, a change to what is locked fails for good.
unsealed: {date: "2027-01-04 10:42 UTC", lock: "hd09afddff094cbd9"}
