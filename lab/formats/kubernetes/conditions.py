"""The conditions in an object's status."""

from lab.formats.kubernetes.sections import Section, timestamp


class Conditions:
    def __init__(self, status: Section) -> None:
        self._by_type = {each.text("type"): each for each in status.sections("conditions")}

    def holds(self, kind: str) -> bool | None:
        """None if the object does not say."""
        condition = self._by_type.get(kind)
        return (condition.text("status") or "").lower() == "true" if condition else None

    def changed(self, kind: str) -> int | None:
        condition = self._by_type.get(kind)
        return condition.get("lastTransitionTime", timestamp) if condition else None

    def since(self, *kinds: str) -> int | None:
        """Since when the first of these conditions that is true has been true."""
        for kind in kinds:
            if self.holds(kind):
                return self.changed(kind)
        return None
