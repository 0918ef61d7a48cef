"""MuJoCo scenes and the scripted humanoid. It writes rollouts, and never scores one.

`scenario` reads a scenario's file without importing MuJoCo; `run` simulates it.
"""
