"""DragMesh-2's episode, which stops as soon as the task is done or the hand detaches."""

from pytest_arthoi.metric_base import Metric, figure
from pytest_arthoi.metric_base.settings import Share
from pytest_arthoi.metrics.detachment import Detachment
from pytest_arthoi.metrics.joints import Joints
from pytest_arthoi.metrics.task_joints import TaskJoints
from pytest_arthoi.metrics.utils.compare import at_least
from pytest_arthoi.metrics.utils.runs import first_true
from pytest_arthoi.storage.config import Model


class EpisodeSettings(Model):
    done_share: Share
    """The share of the reference's range at which the task is done."""


class Episode(Metric):
    """If a protocol states it, `stroke.progress` and `control.clip099` stop where it stops."""

    Settings = EpisodeSettings
    settings: EpisodeSettings
    uses = (Joints, TaskJoints)
    may_use = (Detachment,)

    @figure("frames")
    def steps(self) -> int:
        """The frames up to and including the one that reaches `done_share` or detaches."""
        stops = at_least(self.of(TaskJoints).reached, self.settings.done_share)
        detachment = self.context.get(Detachment)
        if detachment is not None and detachment.away is not None:
            stops = stops | detachment.away
        last = first_true(stops)
        return self.frames if last is None else last + 1
