"""A study of Meta-World's drawer. It also needs: pip install metaworld"""

import gymnasium as gym
from metaworld.policies import SawyerDrawerOpenV3Policy

from pytest_arthoi import record_episodes, run_study

names = {"case": "open", "human": "base", "object": "drawer", "parts": ["hand"]}
for method, strength in {"expert": 1.0, "weak": 0.1}.items():
    env = gym.make("Meta-World/MT1", env_name="drawer-open-v3", seed=0)
    env = record_episodes(env, "runs", method=method, goal={"goal_slidey": -0.17}, **names)
    for seed in range(5):
        observation, _ = env.reset(seed=seed)
        for _ in range(500):
            action = SawyerDrawerOpenV3Policy().get_action(observation).clip(-1, 1)
            observation, *_ = env.step(strength * action)

study = run_study("runs/manifest.csv", "goal_outcome_v1", sampling_unit="seed")
rates = study.estimates.query("metric == 'success' and motion_type == 'all'")
print(rates[["method", "value", "low", "high"]])
