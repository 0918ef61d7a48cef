"""Faulty evaluators: each is the second evaluator with exactly one mistake.

`FAULTS` lists them, and `tests.catalogue:<name>` is one of them as `evaluate(path, protocol)`.
The files in faults/ hold, under the clauses that a failure may name, `name: [right, wrong]`:
a piece of the second evaluator's source, and what replaces it.
"""

import builtins
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from types import ModuleType

import yaml

HERE = Path(__file__).parent
SOURCES = {
    path.stem: path.read_text(encoding="utf-8")
    for path in (HERE.parent / "second_evaluator").glob("[a-z]*.py")
}


@cache
def _compiled(name, source):
    return compile(source, f"<faulty {name}.py>", "exec")


@dataclass(frozen=True)
class Fault:
    name: str
    clauses: tuple[str, ...]
    right: str
    wrong: str

    @property
    def protocol(self):
        """The name of the protocol under which the mistake shows."""
        return "legacy_contact_actuation_v1" if self.clauses[0][0] == "L" else "final_metrics_v1"

    @cached_property
    def evaluate(self):
        return self.build()

    def build(self):
        """A new copy of the evaluator, which remembers no earlier call."""
        modules = {}

        def load(name, scope=None, local=None, fromlist=(), level=0):
            if level == 0:
                return builtins.__import__(name, scope, local, fromlist)
            if name not in modules:
                module = modules[name] = ModuleType(name)
                module.__builtins__ = {**vars(builtins), "__import__": load}
                exec(_compiled(name, SOURCES[name].replace(self.right, self.wrong)), vars(module))
            return modules[name]

        return load("record", level=1).evaluate


FAULTS = [
    Fault(name, tuple(clauses.split()), right, wrong)
    for path in sorted((HERE / "faults").glob("*.yaml"))
    for clauses, faults in yaml.safe_load(path.read_bytes()).items()
    for name, (right, wrong) in faults.items()
]


def __getattr__(name):
    for fault in FAULTS:
        if fault.name == name:
            return fault.evaluate
    raise AttributeError(f"the catalogue has no fault {name!r}")
