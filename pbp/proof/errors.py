"""The two ways in which a ledger file fails. Messages quote only values that were checked, so are safe to print."""


class Broken(Exception):
    """The file breaks a rule of the format. `entry` is None when the fault cannot be pinned on one entry."""

    def __init__(self, reason: str, entry: int | None = None) -> None:
        super().__init__(reason if entry is None else f"entry {entry}: {reason}")
        self.reason = reason
        self.entry = entry


class Unreadable(Exception):
    """Not a whole ledger file. A failed download looks like this, so it accuses nobody."""
