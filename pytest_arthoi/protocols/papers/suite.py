"""The suites of the published protocols: worked cases around each limit, and laws."""

from dataclasses import replace
from functools import partial

from pytest_arthoi.conformance import laws
from pytest_arthoi.conformance.cases import Case
from pytest_arthoi.conformance.contract import Suite
from pytest_arthoi.engine import Protocol
from pytest_arthoi.protocols.papers import articulated_cases, imitation_cases, whole_body_cases
from pytest_arthoi.protocols.papers.case_list import CaseList
from pytest_arthoi.protocols.papers.rollouts import HAS_MESH_EXTRA, generated

_WRITERS = {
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
    _WRITERS[name](listed := CaseList(name))
    return [
        case
        if HAS_MESH_EXTRA or "mesh_points" not in case.rollout
        else replace(case, needs_extra="mesh")
        for case in listed
    ]


def suite(protocol: Protocol) -> Suite:
    """Cases run under the shipped numbers, and laws under the protocol's own."""
    exempt = {}
    if any(metric.name in ("feet", "posture") for metric in protocol.metrics):
        exempt[laws.RAISING] = "heights are measured from the floor"
    if any(
        g.signal == "hinge.angle_rad" for gates in protocol.verdicts.values() for g in gates or ()
    ):
        by_angle = laws.NEGATING, laws.OFFSETTING, laws.WRAPPING
        exempt |= dict.fromkeys(by_angle, "the limit on overturning is on the angle itself")
    return Suite(
        exempt=exempt,
        cases=partial(cases, protocol.name),
        core_cases=False,
        rollout=generated,
        searched=60,
    )
