"""What a writer sends: the text with its options, and the nonce."""

from dataclasses import dataclass

from pbp import proof
from pbp.errors import Refusal


@dataclass(frozen=True)
class Nonce:
    value: str
    by: str = "client"
    # One that the server has only just picked cannot have been used.
    fresh: bool = False
    # The seal of the preview that the client held when it chose this nonce.
    previewed: str | None = None

    def __post_init__(self) -> None:
        if not proof.NONCE.fullmatch(self.value):
            raise Refusal("A nonce is 32 lower-case hex digits.", field="nonce")

    @classmethod
    def of(cls, client: str | None, server: str | None = None, previewed: str | None = None) -> "Nonce":
        if client is not None:
            return cls(client, previewed=previewed)
        return cls(server or proof.new_salt(), "server", fresh=not server)


@dataclass(frozen=True)
class Submission:
    text: str
    character: str | None = None
    reply_to: str | None = None
    attached: bool = False
    # The call that its one roll answers.
    answers: str | None = None
    # For a GM's buttons: the characters and members that it is for, the character for each token, and a call to carry.
    to: tuple[str, ...] | None = None
    rolling: tuple[str, ...] = ()
    asks: tuple[object, ...] = ()
