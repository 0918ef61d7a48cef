"""Contact (F10, F22, F23, L2) and shortcuts (F11). These compare exactly, without the tolerance."""

from types import SimpleNamespace

from .conventions import RolloutError, longest_run, mean

READS = {
    "pairwise_force": "contact_force",
    "distance": "contact_distance",
    "part_force": "part_force",
}


def pairs_where(row, test):
    """The (part, link) pairs of one frame whose value passes the test."""
    return {(h, link) for h, values in enumerate(row) for link, x in enumerate(values) if test(x)}


def reference_pairs(rollout, t, settings):
    if settings.reference_source == "annotation":
        return pairs_where(rollout["ref_contact"][t], bool)
    return pairs_where(rollout["ref_contact_distance"][t], lambda d: d <= settings.max_distance_m)


def is_met(rollout, t, part, link, settings):
    if settings.simulation_source == "pairwise_force":
        return rollout["contact_force"][t][part][link] >= settings.min_force_n
    if settings.simulation_source == "distance":
        return rollout["contact_distance"][t][part][link] <= settings.max_distance_m
    return rollout["part_force"][t][part] >= settings.min_force_n


def riders(rollout, link, settings):
    """The link and, in version 2, all that ride on it."""
    found = [link]
    if settings.second and "link_parents" in rollout:
        for carrier in found:
            found += [k for k, parent in enumerate(rollout["link_parents"]) if parent == carrier]
    return found


def unmet_pairs(rollout, wanted, settings):
    """The wanted pairs of each valid frame that are not met."""

    def unmet(pairs, t, sources):
        return {
            (part, link)
            for part, link in pairs
            if not any(is_met(rollout, t, part, k, sources) for k in riders(rollout, link, sources))
        }

    left = [unmet(wanted[t], t, settings) for t in range(rollout.n)]
    by_force = settings.simulation_source == "pairwise_force"
    if settings.second and by_force and settings.reference_source == "distance":
        ever_pressed = left != wanted[: rollout.n]
        if ever_pressed and any(left):
            nearness = SimpleNamespace(**vars(settings) | {"simulation_source": "distance"})
            left = [unmet(pairs, t, nearness) for t, pairs in enumerate(left)]
    return left


def contact_frames(rollout, active, settings):
    """What the reference asks for, and which valid frames are required, missing and moving."""
    if READS[settings.simulation_source] not in rollout:
        raise RolloutError(f"the rollout has no {READS[settings.simulation_source]}")
    link_of = rollout["joint_links"]
    own = {rollout["link_names"].index(link_of[joint.column]) for joint in active}
    families = [riders(rollout, link, settings) for link in own]
    targets = set().union(*families)
    touching = [reference_pairs(rollout, t, settings) for t in range(rollout.T)]
    wanted = [{(part, link) for part, link in pairs if link in targets} for pairs in touching]
    if not any(wanted):
        raise RolloutError("the reference never touches a target link")
    unmet = unmet_pairs(rollout, wanted, settings)
    missing = [bool(unmet[t]) for t in range(rollout.n)]
    return SimpleNamespace(
        targets=targets,
        families=families,
        wanted=wanted,
        unmet=unmet,
        expected=set().union(*touching),
        required=[t for t in range(rollout.n) if wanted[t]],
        missing=missing,
        moving={t for joint in active for t in joint.moving},
    )


def contact(rollout, frames, settings):
    required_moving = [t for t in frames.required if t in frames.moving]
    return {
        "pairwise": settings.simulation_source == "pairwise_force",
        "required_frames": len(frames.required),
        "coverage": mean(not frames.missing[t] for t in frames.required),
        "movement_coverage": mean(not frames.missing[t] for t in required_moving),
        "longest_missing_seconds": longest_run(frames.missing) / rollout.fps,
    }


def stray_shares(rollout, frames, settings):
    """The shares of movement frames with a wrong hand, and with a wrong link."""
    workers = {part for part, link in frames.expected if link in frames.targets}
    akin = set()
    for family in frames.families:
        akin |= {(h, other) for h, k in frames.expected if k in family for other in family}
    wrong_hand, wrong_link = [], []
    for t in frames.moving:
        pressed = pairs_where(rollout["contact_force"][t], lambda f: f >= settings.min_force_n)
        stray = pressed - frames.expected - akin
        wrong_hand.append(any(link in frames.targets for _, link in stray))
        wrong_link.append(any(h in workers and link not in frames.targets for h, link in stray))
    return mean(wrong_hand), mean(wrong_link)


def environment_share(rollout, frames, settings):
    force = rollout["environment_force"]
    strongest = [max(force[t][link] for link in frames.targets) for t in frames.moving]
    return mean(newtons >= settings.min_force_n for newtons in strongest)


def active_drive(rollout):
    if "object_actuation" not in rollout:
        return None
    return any(abs(u) > 1e-9 for row in rollout["object_actuation"][: rollout.n] for u in row)


def shortcuts(rollout, frames, settings):
    figures = dict.fromkeys(("wrong_hand", "wrong_link", "environment_contact"))
    if frames and "contact_force" in rollout:
        figures["wrong_hand"], figures["wrong_link"] = stray_shares(rollout, frames, settings)
    if frames and "environment_force" in rollout:
        figures["environment_contact"] = environment_share(rollout, frames, settings)
    return {**figures, "active_drive": active_drive(rollout)}
