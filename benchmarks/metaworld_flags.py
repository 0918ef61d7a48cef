"""Does `goal_outcome_v1` agree with Meta-World's own success flag? Needs `pip install metaworld`.

Each joint's goal is the position at which Meta-World's rule first holds, found by bisection.
`reached` is compared with the flag at any step, and `at_end` with the flag at the last step.
"""

import csv
import sys
import tempfile
import warnings
from functools import partial

import metaworld
import mujoco
import numpy as np
from metaworld.policies import ENV_POLICY_MAP

from pytest_arthoi import evaluate, record_episodes

JOINTS = {"door": "doorjoint", "drawer": "goal_slidey", "window": "window_slide"}
POLICIES = {  # the share of the expert's action, and the step at which it begins
    "expert": (1.0, 0),
    "weak 60 %": (0.6, 0),
    "weak 20 %": (0.2, 0),
    "late 0.5 s": (1.0, 40),
    "late 5.25 s": (1.0, 420),
    "idle": (0.0, 0),
}


def goal(env, joint):
    """Try the rule on a copy of the data, so that the episode is not disturbed."""
    own, env.data = env.data, mujoco.MjData(env.model)
    env.data.qpos, env.data.mocap_pos = own.qpos, own.mocap_pos
    previous = env._prev_obs

    def succeeds(position):
        env.data.joint(joint).qpos = position
        mujoco.mj_forward(env.model, env.data)
        return env.evaluate_state(env._get_obs(), np.zeros(4))[1]["success"]

    outside = start = own.joint(joint).qpos[0]
    positions = np.linspace(*env.model.joint(joint).range, 100)
    inside = min(filter(succeeds, positions), key=lambda position: abs(position - start))
    for _ in range(25):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if succeeds(middle) else (inside, middle)
    env.data, env._prev_obs = own, previous
    return {joint: inside}


def episodes(task, placements, out):
    thing = task.split("-")[0]
    benchmark, expert = metaworld.MT1(task, seed=0), ENV_POLICY_MAP[task]()
    plain = benchmark.train_classes[task]()
    names = {"case": task, "human": "base", "object": thing, "parts": ["hand"]}
    for method, (strength, delay) in POLICIES.items():
        env = record_episodes(
            plain, out, method=method, goal=partial(goal, plain, JOINTS[thing]), **names
        )
        for placement in benchmark.train_tasks[:placements]:
            plain.set_task(placement)
            observation, _ = env.reset()
            for step in range(500):
                action = expert.get_action(observation).clip(-1, 1)
                observation, *_ = env.step(action * strength * (step >= delay))
    with env.manifest.open() as stream:
        return list(csv.DictReader(stream))


def main(placements=5):
    warnings.simplefilter("ignore")
    print(f"{'task':<17}{'policy':<13}{'flag':>5}{'reached':>9}{'flag at end':>13}{'at_end':>8}")
    for task in (f"{thing}-{verb}-v3" for thing in JOINTS for verb in ("open", "close")):
        with tempfile.TemporaryDirectory() as out:
            rows = episodes(task, placements, out)
            records = [evaluate(f"{out}/{row['rollout']}", "goal_outcome_v1") for row in rows]
        for method in POLICIES:
            counts, notes = np.zeros(4, int), []
            for row, record in zip(rows, records, strict=True):
                if row["method"] == method:
                    verdicts = record["metrics"]["success"]
                    ours = [verdicts[name]["passed"] for name in ("reached", "at_end")]
                    theirs = [row[key] == "true" for key in ("env_success", "env_success_at_end")]
                    counts += theirs[0], ours[0], theirs[1], ours[1]
                    if ours != theirs:
                        (joint,) = record["metrics"]["goal"]["per_joint"].values()
                        notes.append(
                            f"  differs, seed {row['seed']}: flags {theirs}, verdicts {ours}; "
                            f"goal {joint['goal']:.4f}, ends at {joint['final']:.4f}"
                        )
            print(f"{task:<17}{method:<13}" + "{:>5}{:>9}{:>13}{:>8}".format(*counts))
            print(*notes, sep="\n", end="\n" * bool(notes), flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
