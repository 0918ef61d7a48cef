"""A user's own thresholds."""

LOOSE_CONTACT = {"success.success_b.contact": {"max_seconds": 99, "max_missing_ratio": 1}}


def test_stricter_numbers_show_what_they_change_and_get_goldens(pytester, suite, own_numbers):
    select = ("-k", "door_peak_then_fall_back or orphans or settings[")
    strict = {"success.success_b.object_joint.max_error.revolute": 0.1}  # It ends 0.26 rad short.
    first = suite(*select, protocol=own_numbers(strict))
    first.assert_outcomes(passed=5)
    first.stdout.fnmatch_lines(["*drift was not checked: *own_lab has no goldens yet*"])
    first.stdout.fnmatch_lines(["*change: door_peak_then_fall_back: pass → fail (object_joint)"])

    suite(*select, "--snapshot-update", protocol="lab.yaml").assert_outcomes(passed=5)
    written = [
        path.relative_to(pytester.path).as_posix() for path in pytester.path.glob("golden/*/*")
    ]
    assert sorted(written) == [
        "golden/own_lab/door_peak_then_fall_back.json",
        "golden/settings/own_lab.json",
    ]
    drifted = suite(*select, protocol=own_numbers({"success.outcome.min_hold": 0.9}))
    drifted.assert_outcomes(passed=3, failed=2)
    drifted.stdout.fnmatch_lines(["*outcome.passed: expected true, got false"])


def test_a_negative_scenario_may_not_pass(suite, own_numbers):
    select = ("-k", "own_lab-door_wrong_hand]", "--snapshot-update")
    result = suite(*select, protocol=own_numbers(LOOSE_CONTACT))
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["P3: *", "*fail (contact) → pass; it should be caught by contact"])


def test_it_is_waived_when_its_gates_are_off(suite, own_numbers):
    select = ("-k", "own_lab-door_wrong_hand]", "--snapshot-update")
    result = suite(*select, protocol=own_numbers({"success.success_b.contact": False}))
    result.assert_outcomes(passed=1)
    result.stdout.fnmatch_lines(["*waived: door_wrong_hand: *"])
