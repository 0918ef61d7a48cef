"""See each physics step inside an environment's `step`, whatever its frame skip.

Gymnasium, robosuite and dm_control all call `mujoco.mj_step` or `mujoco.mj_step2`, and MuJoCo has
no callback after a step. So inside `watching`, these two names are bound to functions
that make the same calls one step at a time. Other data, in other threads, passes straight through.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import mujoco

_lock = threading.Lock()
_watched: dict[int, Callable[[], None]] = {}
_own = [mujoco.mj_step, mujoco.mj_step2]


def _step(m: mujoco.MjModel, d: mujoco.MjData, nstep: int = 1) -> None:
    step, after = _own[0], _watched.get(id(d))
    if after is None:
        step(m, d, nstep)
        return
    for _ in range(nstep):
        step(m, d)
        after()


def _step2(m: mujoco.MjModel, d: mujoco.MjData) -> None:
    _own[1](m, d)
    if after := _watched.get(id(d)):
        after()


@contextmanager
def watching(data: mujoco.MjData, after_step: Callable[[], None]) -> Iterator[None]:
    """Call `after_step` after every physics step of `data` inside the block."""
    with _lock:
        if not _watched:
            _own[:] = mujoco.mj_step, mujoco.mj_step2
            mujoco.mj_step, mujoco.mj_step2 = _step, _step2
        _watched[id(data)] = after_step
    try:
        yield
    finally:
        with _lock:
            del _watched[id(data)]
            if not _watched:
                mujoco.mj_step, mujoco.mj_step2 = _own
