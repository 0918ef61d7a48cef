"""The reconstruction of the legacy evaluator."""

NAMES = ("legacy_contact_actuation_v1",)
