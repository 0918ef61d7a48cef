from pytest_arthoi import Case, Suite, load_protocol, sketch


def cases():
    config = load_protocol("gentle_v1").config
    bump = sketch(force=[10, 30, 10])  # Ten frames. The last value is repeated.
    yield Case("PK1", "one bump", bump, config, {"peak.largest_n": 30, "peak.hard_share": 0.1})
    yield Case("PK2", "at the limit", sketch(force=40), config, {"success": True})
    yield Case("PK2", "above the limit", sketch(force=41), config, {"failure_reason": "rough"})


def suite(protocol):
    return Suite(cases=cases)
