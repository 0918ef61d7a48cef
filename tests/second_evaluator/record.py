"""Put the core fields of a record together, and publish one verdict (F15)."""

from .bodies import body_errors_m, human, object_root
from .contact import contact, contact_frames, shortcuts
from .handling import handling
from .joints import motion_type, read_joint
from .motion import object_motion
from .progress import progress
from .rollout import completion, read_rollout
from .settings import read_settings
from .verdicts import final_verdicts, legacy_verdicts
from .ways import arrival, endpoints, inactive_joints, motor


def evaluate(path, protocol):
    """Score the rollout file at `path` by a protocol's YAML content. Raise to refuse."""
    settings = read_settings(protocol)
    rollout = read_rollout(path, settings)
    joints = [read_joint(rollout, j, settings) for j in range(len(rollout["joint_names"]))]
    active = [joint for joint in joints if joint.active]
    kind = motion_type(active, settings)
    frames = contact_frames(rollout, active, settings) if settings.enabled else None
    errors_m = body_errors_m(rollout)
    metrics = {
        "completion": completion(rollout),
        "progress": progress(rollout, active, settings),
        "object_motion": object_motion(rollout, joints, kind, settings),
        "human": human(rollout, errors_m),
        "contact": contact(rollout, frames, settings) if frames else None,
        "object_root": object_root(rollout),
    }
    if settings.second:
        covered = frames and metrics["contact"]["coverage"]
        metrics["handling"] = frames and handling(rollout, active, frames, covered, settings)
        metrics["endpoints"] = endpoints(rollout, active)
        metrics["motor"] = motor(rollout, active)
        metrics["arrival"] = arrival(rollout, active)
        metrics["inactive_joints"] = inactive_joints(metrics["object_motion"]["per_joint"])
    if settings.legacy:
        metrics["success"] = legacy_verdicts(metrics, settings.gates)
        published = metrics["success"]["legacy"]
    else:
        metrics["shortcuts"] = shortcuts(rollout, frames, settings)
        metrics["success"] = final_verdicts(metrics, settings.success, rollout, active, errors_m)
        published = metrics["success"][settings.success["primary"]]
    return {
        "success": published["passed"],
        "failure_reason": published["failure_reason"],
        "metrics": metrics,
    }
