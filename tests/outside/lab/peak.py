from pytest_arthoi import Metric, Settings, figure, signal


class Limits(Settings):
    hard_n: float = 50


class Peak(Metric):
    clauses = ("PK1",)
    needs = ("contact_force",)
    Settings = Limits

    @signal("N")
    def force_n(self):
        """The largest force of any part on any link."""
        return self.prefix("contact_force").max(axis=(1, 2))

    @figure("N")
    def largest_n(self):
        return self.force_n.max()

    @figure()
    def hard_share(self) -> float:
        return (self.force_n > self.settings.hard_n).mean()
