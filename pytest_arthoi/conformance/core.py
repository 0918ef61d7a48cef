"""The clauses that all protocols share: of the core metrics, the rollout format and the suite."""

METRIC_SENTENCES = {
    "F1": "Only frames before the padding, the first non-finite value and the first fall count.",
    "F2": "Angles are unwrapped and shifted by whole turns to meet the reference.",
    "F3": "The active joints are those that move and are marked, and share one stated type.",
    "F4": "Movement phases follow from the reference's smoothed speed, or from `ref_phases`.",
    "F5": "Progress is the best share of each phase's travel near its end, weighted by frames.",
    "F6": "The idle baseline is the progress of an object that never leaves r[0].",
    "F7": "Hold is the worst share of travel that is kept, as a median, after each phase.",
    "F8": "Joint errors are taken per active joint over its valid movement frames.",
    "F9": "Body and base errors are means over the valid prefix, in millimetres and degrees.",
    "F10": "Contact needs every required part on its own target link, frame by frame.",
    "F11": "Shortcuts are stray contacts while the object moves, and any actuation of it.",
}
SENTENCES = METRIC_SENTENCES | {
    "R1": "Units are SI, and a quaternion is w, x, y, z of any length and either sign.",
    "R2": "Only arrays that a metric needs are required, and an absent diagnostic is null.",
    "R3": "Bodies, joints, links and parts are matched by their names.",
    "R4": "An invalid file is refused, with the array and what is wrong with it.",
    "R5": "A reference that is clearly in degrees or millimetres is refused.",
    "R6": "The result does not depend on how the arrays were saved.",
    "P3": "A protocol's own thresholds must not let a negative scenario pass.",
    "P4": "A scenario's expectations come from its physics and from the protocol's page.",
    "P5": "A scenario's premise must hold in the simulator's own state.",
    "P7": "Neither the record of a frozen rollout nor the live simulation may drift.",
    "P8": "The legacy and final verdicts disagree only where the golden table says so.",
    "P9": "Every scenario has an intact golden, and every golden has a scenario.",
    "P11": "Given a valid rollout, an evaluator returns each core field and changes no file.",
    "P12": "A change with no physical meaning does not change the record.",
    "P13": "An evaluator agrees with the built-in engine on generated rollouts and settings.",
    "P17": "The rules are the same for rollouts of every size, with any names and magnitudes.",
    "P18": "A record depends only on the rollout and the protocol of that call.",
}

METRICS = frozenset(
    {"completion", "joints", "phases", "progress", "object_motion", "human", "contact"}
    | {"object_root", "shortcuts"}
)
"""The core metrics."""

OPEN_RULES = frozenset({"F4", "F6", "F7", "F11"})
"""Clauses that are † as a whole. F1, F8 and F10 each hold one † rule."""
OPEN_FIGURES = frozenset({"idle_ratio", "displacement", "directed_displacement"})
"""The displacements are taken over the hold window, which is a † rule."""

UPSTREAM_FIRST = ("F1", "F4", "F3", "F5", "F6", "F7", "F8", "F9", "F10", "F11")
"""A fault in one of these clauses can spoil the figures of those after it."""

_OF_METRIC = {
    "completion": "F1", "progress": "F5", "object_motion": "F8", "human": "F9", "contact": "F10",
    "object_root": "F9", "shortcuts": "F11",
}  # fmt: skip


def clauses_of_figure(path: tuple[str, ...]) -> tuple[str, ...]:
    """Return the clauses of a field such as `("progress", "hold")`; none for another metric's."""
    section, figure, leaf = path[0], "".join(path[1:2]), path[-1]
    if section not in _OF_METRIC:
        return ()
    if leaf in ("motion_type", "active"):
        return ("F3",)
    if leaf in ("position_unit", "velocity_unit", "unit"):
        return "F8", "F3"
    if figure == "phases" and leaf not in ("value", "frames"):
        return ("F4",)
    return ({"idle_baseline": "F6", "hold": "F7"}.get(figure, _OF_METRIC[section]),)
