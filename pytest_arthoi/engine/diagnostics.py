"""The metrics that any protocol adds to its record on request (D1 to D6)."""

from collections.abc import Mapping
from typing import Annotated, Any, TypeAlias

from pydantic import AfterValidator

from pytest_arthoi.errors import unknown_name

DIAGNOSTICS = (
    *("contact_graph", "contact_gap", "touch"),
    *("penetration", "mesh_penetration"),
    *("support", "feet", "base_drift"),
    "control",
    *("object_tracking", "link_tracking"),
    "stage",
)


def _of_diagnostics(sections: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    for name in sections:
        if name not in DIAGNOSTICS:
            raise ValueError(unknown_name("diagnostic", name, DIAGNOSTICS))
    return sections


DiagnosticSections: TypeAlias = Annotated[
    dict[str, dict[str, Any]], AfterValidator(_of_diagnostics)
]


def inherited_settings(sections: Mapping[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """Return the sections, with the diagnostics meaning by "contact" what `contact` does.

    A proxy cannot tell pairs apart, so under `part_force` they still ask for pairwise forces.
    """
    contact = sections.get("contact", {})
    touch: dict[str, Any] = {
        key: contact[key] for key in contact if key in ("min_force_n", "max_distance_m")
    }
    reference: dict[str, Any] = {key: contact[key] for key in contact if key in ("max_distance_m",)}
    if contact.get("simulation_source") == "distance":
        touch["source"] = "distance"
    if contact.get("reference_source") == "distance":
        reference["source"] = "distance"
    return {
        **sections,
        "touch": touch | sections.get("touch", {}),
        "reference_contact": reference | sections.get("reference_contact", {}),
    }
