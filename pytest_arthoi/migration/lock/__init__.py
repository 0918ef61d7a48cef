"""The gate's two files, and what a study may say under them (G1, G2, G7, G8, C4).

`gate_file` and `project` read `gate.yaml`, and `signatures` signs in it. `file` is `gate.lock`, a
history of `state`. `match` holds that against the files as they are, and `seal` answers a study.
The checks that need the conformance suite are in `conformance.gate`.
"""

from pytest_arthoi.migration.lock.match import Lock
from pytest_arthoi.migration.lock.seal import status_of, unseal

__all__ = ["Lock", "status_of", "unseal"]
