"""HumanScore: a reward model, learned from preferences, that rates a tracked motion."""

from importlib.util import find_spec

from pytest_arthoi.errors import ArthoiError

for _package in ("torch", "pyarrow"):
    if find_spec(_package) is None:
        raise ArthoiError(
            f"HumanScore needs {_package}, which comes with the `humanscore` extra: "
            "pip install 'pytest-arthoi[humanscore]'"
        )
