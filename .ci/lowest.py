"""Print pip constraints that hold the dependencies, and the named extras, at their lower bounds.

Other packages keep their versions of constraints.txt, so that a new release breaks nothing here.
"""

import re
import sys
import tomllib
from pathlib import Path


def name(requirement):
    return re.split(r"[^\w.-]", requirement)[0].lower().replace(".", "-")


project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
extras = [each for extra in sys.argv[1:] for each in project["optional-dependencies"][extra]]
lowest = [requirement.replace(">=", "==") for requirement in project["dependencies"] + extras]
decided = {*map(name, lowest), "pydantic-core"}  # Each pydantic names its own core.
others = [
    line for line in Path("constraints.txt").read_text().splitlines() if name(line) not in decided
]
print(*lowest, *others, sep="\n")
