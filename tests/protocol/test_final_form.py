"""C1, C2, C4 and C5 on the file of final_metrics_v1."""

import pickle
import re
from functools import reduce

import numpy as np
import pytest
import yaml

from pytest_arthoi import ProtocolError, load_protocol

SHIPPED = load_protocol("final_metrics_v1")
ABSENT = object()
GATES = [
    f"success.success_{v}.{g}"
    for v in "ab"
    for g in SHIPPED.config["metrics"]["success"][f"success_{v}"]
]
SWITCHES = {
    *GATES,
    "success.outcome.final_position",
    "success.outcome.head_start",
    "success.success_a.object_joint.max_idle_ratio",
    "success.success_b.object_joint.max_idle_ratio",
    "success.success_b.contact.max_missing_ratio",
}
NO_CONTACT_GATES = {"success.success_a.contact": False, "success.success_b.contact": False}


def changed(changes):
    config = SHIPPED.config
    for key, value in changes.items():
        *parents, last = key.split(".")
        section = reduce(dict.get, parents, config["metrics"])
        if value is ABSENT:
            del section[last]
        else:
            section[last] = value
    return config


def settings(section, prefix=""):
    for key, value in section.items():
        yield prefix + key, value
        if isinstance(value, dict):
            yield from settings(value, f"{prefix}{key}.")


SETTINGS = dict(settings(SHIPPED.config["metrics"]))
THRESHOLDS = [key for key, value in SETTINGS.items() if isinstance(value, float)]


def refuses(key, value):
    with pytest.raises(ProtocolError, match=re.escape(f"metrics.{key}")):
        load_protocol(changed({key: value}))


def test_every_key_is_required_and_none_is_null():
    for key in SETTINGS:
        if key in ("evidence", "aggregation.sweeps"):
            continue
        refuses(key, None)
        if key not in ("status", "aggregation"):
            refuses(key, ABSENT)
    bare = load_protocol(changed({"status": ABSENT, "aggregation": ABSENT}))
    assert (bare.status, bare.aggregation) == ("provisional", None)


def test_thresholds_are_finite_numbers_that_are_not_negative():
    for key in THRESHOLDS:
        for value in (-0.1, float("nan"), float("inf"), "0.5", True, [0.5]):
            refuses(key, value)


def test_only_false_switches_off_and_only_the_switches():
    for key in SETTINGS:
        if key in SWITCHES:
            assert load_protocol(changed({key: False})).signature != SHIPPED.signature
        elif key != "contact.enabled":
            refuses(key, False)
    for key in GATES:
        for value in (0, "false", {}, True):
            refuses(key, value)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("object_motion.phase_progress.final_window_frames", 4),
        ("object_motion.phase_progress.final_window_frames", -1),
        ("object_motion.phase_progress.final_window_frames", 4.5),
        ("object_motion.phase_progress.min_speed.revolute", 0),
        ("object_motion.phase_progress.min_travel.prismatic", 0),
        ("success.primary", "outcome"),
        ("contact.reference_source", "pairwise_force"),
        ("human.max_mean_m", 0.2),
        ("schema_version", 3),
        ("success.success_b.contact.max_missing_ratio", 30),
        ("success.success_a.final_position.max_share", 30),
        ("success.outcome.min_hold", 70),
        ("success.contact_qualified.min_coverage", 1.01),
        ("status", "final"),
        ("protocol", "legacy_contact_actuation_v1"),
        ("aggregation.sweeps.hold", [0.5, 0.4]),
    ],
)
def test_values_out_of_range(key, value):
    refuses(key, value)


@pytest.mark.parametrize("change", [("enabled", False), ("simulation_source", "part_force")])
def test_contact_gates_need_real_contact(change):
    setting = {f"contact.{change[0]}": change[1]}
    for gate in NO_CONTACT_GATES:
        with pytest.raises(ProtocolError, match="set `contact: false` under both"):
            load_protocol(changed(setting | {gate: False}))
    assert load_protocol(changed(setting | NO_CONTACT_GATES)).verdicts["contact_qualified"] is None


@pytest.mark.parametrize(
    "config",
    [
        {"evaluation": {"thresholds": {}}},
        {"final_metrics": {}},
        {"evaluation": {"final_metrics": 1}},
    ],
)
def test_old_wrappers_are_shown_the_new_form(config):
    with pytest.raises(ProtocolError, match=r"old form.*metrics: \{schema_version: 2"):
        load_protocol(config | SHIPPED.config)


def test_the_signature_follows_meaning_and_not_spelling(tmp_path):
    same = changed({"contact.min_force_n": 1, "status": ABSENT})
    path = tmp_path / "lab.yaml"
    path.write_text("# ours\n" + yaml.safe_dump(same, sort_keys=True).replace("0.01", "1e-2"))
    assert load_protocol(path).signature == SHIPPED.signature
    assert (
        load_protocol(changed({"contact.min_force_n": np.int64(1)})).signature == SHIPPED.signature
    )
    others = {load_protocol(changed({key: SETTINGS[key] * 0.9})).signature for key in THRESHOLDS}
    assert len(others - {SHIPPED.signature}) == len(THRESHOLDS)


def test_an_edited_file_is_read_again(tmp_path):
    path = tmp_path / "lab.yaml"
    for primary in ("success_a", "success_b"):
        path.write_text(yaml.safe_dump(changed({"success.primary": primary})))
        assert load_protocol(path).primary == primary


def test_an_unknown_name_lists_the_shipped_ones():
    with pytest.raises(ProtocolError, match=r"'final_metric'.*final_metrics_v1.*legacy_contact"):
        load_protocol("final_metric")


def test_a_protocol_can_be_sent_to_another_process():
    own = load_protocol(changed({"contact.min_force_n": 2}), diagnostics=True)
    received = pickle.loads(pickle.dumps(own))
    assert (received.signature, received.diagnostics) == (own.signature, True)
