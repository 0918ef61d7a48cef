"""The suites of the thirteen published protocols: worked cases around each limit, and laws."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from pytest_arthoi.conformance.cases import Case
from pytest_arthoi.conformance.check import Check, CheckSkipped, Trial
from pytest_arthoi.engine import Protocol
from pytest_arthoi.protocols.papers import articulated_cases, imitation_cases, whole_body_cases
from pytest_arthoi.protocols.papers.sheet import Sheet

SHEETS: dict[str, Callable[[Sheet], None]] = {
    "artigrasp_v1": articulated_cases.artigrasp,
    "dragmesh2_v1": articulated_cases.dragmesh2,
    "chord_v1": articulated_cases.chord,
    "dexmachina_v1": articulated_cases.dexmachina,
    "repho_v1": imitation_cases.repho,
    "omnigrasp_v1": imitation_cases.omnigrasp,
    "devi_v1": imitation_cases.devi,
    "physhoi_v1": imitation_cases.physhoi,
    "intermimic_v1": imitation_cases.intermimic,
    "hdmi_v1": whole_body_cases.hdmi,
    "vlm_rmd_v1": whole_body_cases.vlm_rmd,
    "coda_diagnostics_v1": whole_body_cases.coda,
    "openhoi_diagnostics_v1": whole_body_cases.openhoi,
}


def cases(name: str) -> list[Case]:
    """Return the worked cases of one protocol."""
    sheet = Sheet(name)
    SHEETS[name](sheet)
    return sheet.cases


def checks(protocol: Protocol) -> Iterator[Check]:
    """Cases run under the shipped numbers, and laws under the protocol's own (P3)."""
    if protocol.name not in SHEETS:
        return
    from pytest_arthoi.protocols.papers.laws import HAS_MESH_EXTRA, laws  # It imports SciPy.

    for case in cases(protocol.name):
        runnable = HAS_MESH_EXTRA or "mesh_points" not in case.rollout
        yield case.check() if runnable else replace(case.check(), test=_skip_meshes)
    yield from laws(protocol)


def _skip_meshes(trial: Trial) -> None:
    raise CheckSkipped("meshes need pip install 'pytest-arthoi[mesh]'")
