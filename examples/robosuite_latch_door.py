"""A study of robosuite's latch door. It also needs: pip install robosuite==1.5.2 mujoco==3.3.0"""

import numpy as np
import robosuite

from pytest_arthoi import record_episodes, run_study


def policy(observation, step, press):
    """Grasp the lever from above, press it down, and pull."""
    aim = [0, 0.04 * (step > 110), 0.12 * (step < 35) - press * (step > 70)]
    move = observation["handle_pos"] + aim - observation["robot0_eef_pos"]
    return [*np.clip(20 * move, -1, 1), 0, 0, 0, 1 if step > 60 else -1]


blind = {"has_offscreen_renderer": False, "use_camera_obs": False}
names = {"case": "latch", "human": "robot0_base", "object": "Door_main", "parts": ["robot0_link7"]}
for method, press in {"turn_and_pull": 0.05, "pull_only": 0}.items():
    env = robosuite.make("Door", "Panda", seed=0, **blind)
    env = record_episodes(env, "runs", method=method, goal={"Door_hinge": 0.3}, **names)
    for _ in range(3):
        observation = env.reset()
        for step in range(200):
            observation, *_ = env.step(policy(observation, step, press))
    env.close()

study = run_study("runs/manifest.csv", "goal_outcome_v1", sampling_unit="seed")
rates = study.estimates.query("metric == 'success' and motion_type == 'all'")
print(rates[["method", "value", "low", "high"]])
