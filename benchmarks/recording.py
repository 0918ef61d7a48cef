"""What recording costs, against the plain simulation.

Run it in an environment with Meta-World or robosuite, to time the wrapper there too.
"""

import sys
import tempfile
from functools import partial
from importlib.util import find_spec

import mujoco
import numpy as np
from timing import best_seconds, show

from pytest_arthoi import Recorder, record_episodes
from pytest_arthoi.simulation.run import simulate
from pytest_arthoi.simulation.scenario import load_scenario
from pytest_arthoi.storage.files import shipped

TARGET = 1.3


def own_loop(name):
    """A shipped scene, whose humanoid is steered to the poses that it had in that scenario."""
    trace = simulate(load_scenario(shipped("scenarios") / name)).trace
    model, steps = trace.model, round(1 / trace.fps / trace.model.opt.timestep)
    on_joint = model.actuator_trntype == mujoco.mjtTrn.mjTRN_JOINT.value
    targets = np.zeros((len(trace.qpos), model.nu))
    targets[:, on_joint] = trace.qpos[:, model.jnt_qposadr[model.actuator_trnid[on_joint, 0]]]

    def episode(recorded):
        data = mujoco.MjData(model)
        data.qpos = trace.qpos[0]
        names = {"human": "pelvis", "object": "cabinet", "parts": ["left_hand", "right_hand"]}
        recorder = recorded and Recorder(model, data, fps=trace.fps, **names)
        for data.ctrl in targets:
            for _ in range(steps):
                mujoco.mj_step(model, data)
                if recorder:
                    recorder.record()
        return recorder and recorder.arrays()

    plain, recorded = best_seconds(partial(episode, False), partial(episode, True))
    label = f"Recorder, {name} ({plain / len(targets) / steps * 1e6:.0f} µs a physics step)"
    show(label, recorded / plain, at_most=TARGET)


def wrapped(label, env, play, **names):
    """Whole episodes, with the reset, the policy, the file and the manifest's row."""
    with tempfile.TemporaryDirectory() as out:
        wrapper = record_episodes(env, out, method="m", case="c", **names)
        plain, recorded = best_seconds(partial(play, env), partial(play, wrapper), budget_s=4)
    show(
        f"record_episodes, {label} ({plain * 1e3:.0f} ms an episode)",
        recorded / plain,
        at_most=TARGET,
    )


def metaworld_task(task, thing):
    import metaworld
    from metaworld.policies import ENV_POLICY_MAP

    benchmark, policy = metaworld.MT1(task, seed=0), ENV_POLICY_MAP[task]()
    env = benchmark.train_classes[task]()
    env.set_task(benchmark.train_tasks[0])

    def play(env):
        observation, _ = env.reset()
        for _ in range(500):
            observation = env.step(policy.get_action(observation))[0]

    wrapped(f"Meta-World {task}", env, play, human="base", object=thing, parts=["hand"])


def robosuite_door():
    sys.path.pop(0)  # Its numba imports `coverage`, which is also a script in this folder.
    import robosuite

    env = robosuite.make(
        "Door", robots="Panda", has_offscreen_renderer=False, use_camera_obs=False, horizon=100,
        hard_reset=False,
    )  # fmt: skip

    def play(env):
        env.reset()
        for _ in range(100):
            env.step([0, -0.3, 0, 0, 0, 0, 1])

    names = {"human": "robot0_base", "object": "Door_main", "parts": ["robot0_right_hand"]}
    wrapped("robosuite Door", env, play, **names)


if __name__ == "__main__":
    own_loop("door/door_open.yaml")
    if find_spec("metaworld"):
        for thing in ("door", "drawer", "window"):
            metaworld_task(f"{thing}-open-v3", thing)
    if find_spec("robosuite"):
        robosuite_door()
