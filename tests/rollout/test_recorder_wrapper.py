"""`record_episodes`, around small environments that step as the real ones do."""

import csv
import threading
from types import SimpleNamespace

import mujoco
import numpy as np
import pytest

from pytest_arthoi import RolloutError, evaluate, record_episodes, reference_from, run_study
from pytest_arthoi.rollout.archive import load_arrays
from pytest_arthoi.storage.drafts import settled
from tests.rollout.test_recorder import XML, run, start

gym = pytest.importorskip("gymnasium")
NAMES = {"case": "lid", "human": "trunk", "object": "chest", "parts": {"hand": "arm"}}
GOAL = {"slide": 0.1}


class Lid(gym.Env):
    """Ten physics steps to a step, and 30 steps to an episode."""

    action_space = gym.spaces.Box(-2, 2, (1,))
    observation_space = gym.spaces.Box(-np.inf, np.inf, (2,), float)

    def __init__(self, ends_at=np.inf, flag="success"):
        self.model = mujoco.MjModel.from_xml_string(XML.format(cone="pyramidal"))
        self.data, self.ends_at, self.flag = mujoco.MjData(self.model), ends_at, flag

    def reset(self, *, seed=None, options=None):
        mujoco.mj_resetData(self.model, self.data)
        return self.data.qpos.copy(), {}

    def advance(self):
        mujoco.mj_step(self.model, self.data, nstep=10)

    def step(self, action):
        self.data.ctrl = action
        self.advance()
        qpos = self.data.qpos.copy()
        info = {self.flag: qpos[1] > 0.1}
        return qpos, 0, abs(qpos).max() > self.ends_at, self.data.time > 0.599, info


def record(env, out, method="push", **options):
    return record_episodes(env, out, method=method, **NAMES | {"goal": GOAL} | options)


def play(env, strength=0.5, **reset):
    seen, done = [env.reset(**reset)[0]], False
    while not done:
        observation, _, terminated, truncated, _ = env.step([strength])
        seen.append(observation)
        done = terminated or truncated
    return np.array(seen)


def rows(env, *columns):
    with env.manifest.open() as stream:
        return [tuple(row[column] for column in columns) for row in csv.DictReader(stream)]


def test_the_physics_is_untouched_and_the_rollout_is_the_recorders(tmp_path):
    env, step = record(Lid(), tmp_path), mujoco.mj_step
    assert isinstance(env, gym.Wrapper)
    assert np.array_equal(play(env), play(Lid()))
    assert mujoco.mj_step is step
    model, data, recorder = start()
    data.ctrl = 0.5
    run(model, data, recorder, 300)
    expected, found = recorder.arrays(goal=GOAL), load_arrays(env.files[0])
    assert found.keys() == expected.keys()
    assert [key for key in expected if not np.array_equal(found[key], expected[key])] == []


def test_episodes_make_a_study_with_the_environments_own_flag(tmp_path):
    for method, strength in [("push", 0.5), ("idle", 0)]:
        env = record(Lid(ends_at=0.25), tmp_path, method)
        play(env, strength, seed=7)
        env.reset()  # no episode
        play(env, 2 * strength)
    assert rows(env, "method", "seed", "env_success") == [
        ("push", "7", "true"),
        ("push", "8", "true"),
        ("idle", "7", "false"),
        ("idle", "8", "false"),
    ]
    results = run_study(env.manifest, "goal_outcome_v1").rollouts
    assert results.groupby("method")["success"].mean().to_dict() == {"push": 1, "idle": 0}


@pytest.mark.parametrize(("strength", "ending"), [(0.5, "success"), (-0.5, "early_termination")])
def test_the_flag_says_why_a_task_ended(tmp_path, strength, ending):
    env = record(Lid(ends_at=0.25), tmp_path)
    play(env, strength)
    assert load_arrays(env.files[0])["termination"] == ending


def test_an_ending_without_a_flag_is_not_guessed(tmp_path):
    with pytest.raises(RolloutError, match="pass `success`"):
        play(record(Lid(ends_at=0.25, flag="won"), tmp_path))
    with pytest.raises(RolloutError, match="'wno'; valid: won"):
        play(record(Lid(flag="won"), tmp_path, success="wno"))
    env = record(Lid(ends_at=0.25, flag="won"), tmp_path, success="won")
    play(env)
    assert rows(env, "env_success_at_end") == [("true",)]


def test_a_reference_sets_the_length_and_a_short_run_fails(tmp_path):
    with record(Lid(), tmp_path / "first", goal=None) as env:
        env.reset()
        for _ in range(25):
            env.step([0.5])
    env = record(Lid(), tmp_path, goal=None, reference=reference_from(env.files[0]))
    play(env)
    env.reset()
    env.step([0.5])
    env.end_episode()
    records = [evaluate(file, "final_metrics_v1") for file in env.files]
    assert [record["success"] for record in records] == [True, False]
    assert rows(env, "scheduled_frames") == [("26",), ("26",)]


def test_earlier_episodes_are_kept_unless_replaced(tmp_path):
    first = record(Lid(), tmp_path)
    play(first), play(first)
    with pytest.raises(RolloutError, match="has seed 0 of push on lid already"):
        play(record(Lid(), tmp_path))
    play(record(Lid(), tmp_path, seed=5), seed=0)
    assert rows(first, "seed") == [("0",), ("1",), ("5",)]
    play(record(Lid(), tmp_path, replace=True), 0)
    assert rows(first, "seed", "env_success") == [("0", "false")]


def test_environments_that_replace_together_keep_each_others_episodes(tmp_path):
    first = record(Lid(), tmp_path)
    play(first), play(first), play(first)
    envs = [record(Lid(), tmp_path, seed=seed, replace=True) for seed in (0, 100)]
    assert len(rows(first, "seed")) == 3
    for env in envs * 2:
        play(env, 0)
    assert rows(first, "seed", "env_success") == [(s, "false") for s in ("0", "100", "1", "101")]
    assert len(list(tmp_path.rglob("*.npz"))) == 4


def test_a_manifest_is_not_read_while_another_recording_moves_in(tmp_path):
    play(first := record(Lid(), tmp_path)), play(first)
    later = []
    other = threading.Thread(target=lambda: later.append(record(Lid(), tmp_path, replace=True)))
    with settled(tmp_path, wait_s=0):
        aside = first.manifest.rename(tmp_path / "aside")
        other.start(), other.join(0.2)
        aside.rename(first.manifest)
    other.join()
    play(later[0], 0)
    assert rows(first, "seed", "env_success") == [("0", "false")]


def interrupted_in_with(env):
    with env:
        env.reset(), env.step([1])
        raise KeyboardInterrupt


def interrupted_before_finally(env):
    try:
        env.reset(), env.step([1])
        raise KeyboardInterrupt
    finally:
        env.close()


@pytest.mark.parametrize("program", [interrupted_in_with, interrupted_before_finally])
def test_an_episode_that_ends_with_the_program_is_no_result(tmp_path, program):
    with pytest.warns(UserWarning, match="left out"), pytest.raises(KeyboardInterrupt):
        program(record(Lid(), tmp_path))
    assert not any(tmp_path.rglob("*.npz"))


@pytest.mark.parametrize("steps", [0, 20])
def test_an_error_of_the_environment_is_a_failure_if_the_program_goes_on(tmp_path, steps):
    env = record(Lid(), tmp_path)

    def fail(seed=None):
        env.reset(seed=seed)
        for _ in range(steps):
            env.step([0.5])
        with pytest.raises(ValueError, match="shape"):
            env.step([1, 2, 3])

    fail()
    assert env.files == []
    play(env), fail(seed=7), play(env, seed=7), fail(), env.close()
    assert rows(env, "seed") == [("0",), ("1",), ("7",), ("8",)]
    reasons = [evaluate(file, "goal_outcome_v1")["failure_reason"] for file in env.files]
    assert reasons == ["crash", None, None, "crash"]


def test_a_divergence_in_the_first_step_is_a_failure(tmp_path):
    play(env := record(Lid(ends_at=-1), tmp_path), np.nan)
    assert evaluate(env.files[0], "goal_outcome_v1")["failure_reason"] == "crash"


def test_a_divergence_is_a_crash(tmp_path):
    env = record(Lid(), tmp_path)
    env.reset(), env.step([1]), env.step([np.nan]), env.close()
    arrays = load_arrays(env.files[0])
    assert (arrays["termination"], arrays["valid_frames"]) == ("crash", 2)


@pytest.mark.parametrize("steps", [34, 59], ids=["before its success", "after it"])
def test_closing_a_vector_environment_adds_no_half_episode(tmp_path, steps):
    envs = gym.vector.SyncVectorEnv([lambda s=s: record(Lid(), tmp_path, seed=s) for s in (0, 100)])
    envs.reset(seed=0)
    for _ in range(steps):
        envs.step([[0.5], [0.5]])
    with pytest.warns(UserWarning, match="left out an unfinished episode"):
        envs.close()
    assert rows(envs.envs[0], "seed", "env_success") == [("0", "true"), ("100", "true")]


def test_a_loop_that_stops_at_the_first_success_keeps_its_last_episode(tmp_path):
    with record(Lid(), tmp_path) as env:
        play(env, 0), env.reset()
        while not env.step([0.5])[4]["success"]:
            pass
    assert rows(env, "env_success") == [("false",), ("true",)]


@pytest.mark.parametrize("cone", ["pyramidal", "elliptic"])
@pytest.mark.parametrize("integrator", ["Euler", "RK4", "implicitfast"])
def test_a_steady_push_has_the_forces_of_statics(tmp_path, integrator, cone):
    """The arm presses with 30 N on a block of 2 kg that leans on a wall and has no friction."""
    lid = Lid()
    lid.model = mujoco.MjModel.from_xml_string(f"""
    <mujoco><option integrator="{integrator}" cone="{cone}"/><worldbody>
      <geom type="box" size=".1 1 1" pos=".35 0 0" condim="1"/>
      <geom type="plane" size="1 1 1" pos="0 0 -.1" condim="1"/>
      <body name="trunk"><body name="arm">
        <joint name="reach" type="slide" axis="1 0 0" damping="20"/><geom size=".05"/></body></body>
      <body name="chest" pos=".15 0 0"><joint name="slide" type="slide" axis="1 0 0"/>
        <joint type="slide" axis="0 0 1"/><geom type="box" size=".1 .1 .1" mass="2" condim="1"/>
      </body></worldbody><actuator><motor joint="reach" gear="60"/></actuator></mujoco>""")
    lid.data = mujoco.MjData(lid.model)
    play(env := record(lid, tmp_path))
    arrays = load_arrays(env.files[0])
    assert arrays["contact_force"][-1].item() == pytest.approx(30, rel=1e-3)
    assert arrays["environment_force"][-1].item() == pytest.approx(30 + 2 * 9.81, rel=1e-3)
    assert arrays["dof_torque"][-1].item() == 30


def test_a_forgotten_close_is_told(tmp_path):
    env = record(Lid(), tmp_path)
    env.reset(), env.step([1])
    with pytest.warns(UserWarning, match="lacks the last episode"):
        del env


@pytest.mark.parametrize("inside", [True, False])
def test_automatic_resets_begin_new_episodes(tmp_path, inside):
    reset = gym.wrappers.Autoreset
    env = record(reset(Lid()), tmp_path) if inside else reset(record(Lid(), tmp_path))
    env.reset()
    for _ in range(61):
        env.step([0.5])
    one, other = map(load_arrays, sorted(tmp_path.rglob("*.npz")))
    assert len(one["body_pos"]) == 31
    assert np.array_equal(one["body_pos"], other["body_pos"])


def test_environments_in_threads_do_not_mix(tmp_path):
    envs = [record(Lid(), tmp_path, seed=seed) for seed in range(3)]
    threads = [threading.Thread(target=play, args=(env, 0.3 * i)) for i, env in enumerate(envs)]
    for each in (threading.Thread.start, threading.Thread.join):
        list(map(each, threads))
    for i, env in enumerate(envs):
        found = load_arrays(env.files[0])["object_joint_pos"][:, 0]
        assert found == pytest.approx(play(Lid(), 0.3 * i)[:, 1])


class LikeRobosuite:
    """A new simulation at each reset, split steps, four results, and the flag in a method."""

    horizon, action_spec = 30, (np.array([-2.0]), np.array([2.0]))

    def reset(self):
        lid, self.timestep = Lid(), 0
        self.sim = SimpleNamespace(
            model=SimpleNamespace(_model=lid.model), data=SimpleNamespace(_data=lid.data)
        )

    def step(self, action):
        model, data, self.timestep = self.sim.model._model, self.sim.data._data, self.timestep + 1
        for _ in range(10):
            mujoco.mj_step1(model, data)
            data.ctrl = action
            mujoco.mj_step2(model, data)
        return {}, 0, self.timestep == self.horizon, {}

    def _check_success(self):
        return self.sim.data._data.qpos[1] > 0.1


def test_robosuites_manner(tmp_path):
    env = record(LikeRobosuite(), tmp_path)
    for strength in (0.5, 0):
        env.reset()
        while not env.step([strength])[2]:
            pass
    assert rows(env, "seed", "env_success") == [("0", "true"), ("1", "false")]
    assert [load_arrays(file)["termination"] for file in env.files] == ["completed"] * 2
    assert load_arrays(env.files[0])["action"].tolist() == [[0.25]] * 31


def test_what_cannot_be_recorded_is_refused(tmp_path):
    hidden, step = Lid(), mujoco.mj_step
    hidden.advance = lambda: step(hidden.model, hidden.data, 10)
    for env, message in [
        (hidden, "made no call of `mujoco.mj_step`"),
        (gym.make("CartPole-v1"), "CartPoleEnv has no MuJoCo"),
        (gym.vector.SyncVectorEnv([Lid]), "is a vector environment"),
        (gym.Wrapper(record(Lid(), tmp_path)), "is recorded already"),
    ]:
        with pytest.raises(RolloutError, match=message):
            play(record(env, tmp_path))
    assert mujoco.mj_step is step
