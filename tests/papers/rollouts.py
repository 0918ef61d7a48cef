"""What the tests of diagnostics and published protocols share."""

from pytest_arthoi import evaluate


def protocol(**keys):
    """A file in the general form."""
    return {"metrics": {"schema_version": 1, "protocol": "mine", "report": [], **keys}}


def figures(rollout, metric, urdf=None, **settings):
    """One metric's section of the record."""
    own = protocol(diagnostics=[metric], settings={metric: settings})
    return evaluate(rollout, own, urdf=urdf)["metrics"][metric]
