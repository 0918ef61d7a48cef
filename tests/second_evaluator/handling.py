"""Contact while the reference moves (F21)."""

from .contact import riders
from .conventions import exceeds, longest_run, mean
from .joints import rate, smoothed
from .ways import direction, has_arrived, valid_frames_of


def own_frames(rollout, joint, frames, settings):
    """The valid frames that require contact of a joint, and those among them that miss it."""
    link = rollout["link_names"].index(rollout["joint_links"][joint.column])
    links = riders(rollout, link, settings)
    if not any(k in links for pairs in frames.wanted for _, k in pairs):
        links = frames.targets

    def on_links(pairs_by_frame):
        return {t for t in range(rollout.n) if any(k in links for _, k in pairs_by_frame[t])}

    return on_links(frames.wanted), on_links(frames.unmet)


def coverages(rollout, joint, needed, missed, settings):
    groups = [needed.intersection(joint.moving)]
    for phase in joint.phases:
        within = needed.intersection(valid_frames_of(rollout, phase))
        if exceeds(len(within) / rollout.fps, settings.handling["long_phase_seconds"]):
            groups.append(within)
    return [mean(t not in missed for t in group) for group in groups if group]


def stalls(rollout, joint, missed, settings):
    if rollout.n < 2:
        return
    fps, least = rollout.fps, settings.handling["min_speed_share"]
    smooth_r, smooth_q = (smoothed(values, fps, settings) for values in (joint.r, joint.q))
    for phase in joint.phases:
        way = direction(joint, phase)
        for t in missed.intersection(valid_frames_of(rollout, phase)):
            asked = way * rate(smooth_r, t, fps)
            made = min(way * rate(joint.q, t, fps), way * rate(smooth_q, t, fps))
            lags = exceeds(asked, 0) and exceeds(least * asked, made)
            if lags and not has_arrived(joint, phase, joint.q[t]):
                yield t


def handling(rollout, active, frames, overall_coverage, settings):
    found, stalled = [], set()
    for joint in active:
        needed, missed = own_frames(rollout, joint, frames, settings)
        found += coverages(rollout, joint, needed, missed, settings)
        stalled.update(stalls(rollout, joint, missed, settings))
    return {
        "coverage": min(found, default=overall_coverage),
        "longest_stall_seconds": longest_run(t in stalled for t in range(rollout.n)) / rollout.fps,
    }
