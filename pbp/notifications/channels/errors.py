"""How a channel says that a message did not go. What these say is logged, so it holds no address and no text."""


class RetryLater(Exception):
    """The message did not go, but is worth another try: after `seconds`, if the other side has said when."""

    def __init__(self, why: str, seconds: float | None = None) -> None:
        super().__init__(why)
        self.seconds = seconds


class Undeliverable(Exception):
    """The message did not go, and another try would end the same way."""
