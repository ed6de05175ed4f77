"""Rolling every roll of a ledger again, with what the GM did to it afterwards."""

from collections.abc import Callable

from pbp import dice
from pbp.errors import Refusal
from pbp.proof.errors import Broken
from pbp.proof.keys import PublicKey
from pbp.proof.schema import Fields, decode_base64
from pbp.proof.statement import DrawnDice, Statement, amended_faces, faces


class NonceCheck:
    """Checks that each nonce serves one submission, and that no index gave the host a choice of dice.

    A submission is one transaction, so its rolls stand together. Any sealed entry among or just before them may be one
    of them, and so may account for one skipped index.
    """

    def __init__(self) -> None:
        # The entry that first used each member's nonce.
        self._first_use: dict[str, int] = {}
        # What the rolls of the current submission share, and the index that is due for each of its expressions.
        self._current: tuple[str, ...] = ()
        self._next_index: dict[str, int] = {}
        # How many sealed entries came before the last roll, and how many of them could still explain a skipped index.
        self._sealed = 0
        self._spare = 0

    def add(self, roll: Fields, sealed_so_far: int) -> None:
        """Checks the nonce and index of the next open roll, given how many sealed entries have come before it."""
        nonce = roll["nonce"] + roll["member"]
        submission = (nonce, roll["nonce_by"], roll["post"], roll["words"])
        if submission != self._current:
            if nonce in self._first_use:
                raise Broken(f"it rolls again with the nonce that entry {self._first_use[nonce]} used")
            self._first_use[nonce] = roll["seq"]
            self._current = submission
            self._next_index = {}
            self._spare = 0
        self._spare += sealed_so_far - self._sealed
        self._sealed = sealed_so_far

        index = roll["index"]
        due = self._next_index.get(roll["expression"], 0)
        if 0 <= index < due:
            raise Broken(f"it repeats a roll or is out of order: this nonce and expression are past index {index}")
        if not due <= index <= due + self._spare:
            raise Broken(f"its index is {index} where {due} was due, and another index gives other dice")
        self._spare -= index - due
        self._next_index[roll["expression"]] = index + 1


class Replay:
    """Rolls the dice of each entry again from its signature, and raises Broken if the entry records others."""

    def __init__(self, campaign: str) -> None:
        self._campaign = campaign
        # Any roll may be amended years later. Its message and signature give its dice back, however many they were.
        self._rolls: dict[int, tuple[bytes, bytes]] = {}
        # For each amended roll, how many amendments it has had and every die drawn for it.
        self._amended: dict[int, tuple[int, DrawnDice]] = {}
        # For each voided roll, the entry that voided it.
        self._voided: dict[int, int] = {}

    def roll(self, body: Fields, key: PublicKey) -> None:
        """Checks a roll's signature, dice and total."""
        parsed = _parse(body["expression"])
        statement = Statement(self._campaign, body["member"], body["nonce"], body["index"], body["expression"])
        message = statement.message()
        signature = decode_base64(body["signature"], "signature")
        if not key.signed(message, signature):
            raise Broken("its signature is not the campaign key's for this member, nonce, index and expression")
        _check_dice(body, parsed, faces(signature))
        self._rolls[body["seq"]] = (message, signature)

    def amend(self, body: Fields, key: PublicKey) -> None:
        """Checks the signature, dice and total of an amendment of an open roll."""
        target = self._target(body, sealed=False)
        message, original = self._rolls[target]
        statement = Statement.from_message(message)
        if target in self._amended:
            earlier, pool = self._amended[target]
        else:
            earlier = 0
            first_result = dice.evaluate(_parse(statement.expression), faces(original))
            pool = DrawnDice([first_result.draws])
        signature = decode_base64(body["signature"], "signature")
        # No allowance for sealed amendments of an open roll: the host could pick the number, and with it the dice.
        if not key.signed(statement.amendment(earlier + 1), signature):
            raise Broken(f"its signature is not the campaign key's for amendment {earlier + 1} of roll {target}")
        _check_dice(body, _parse(body["expression"]), pool.faces(signature))
        pool.add(body["draws"])
        self._amended[target] = (earlier + 1, pool)

    def amend_sealed(self, body: Fields, key: PublicKey) -> None:
        """Checks that an amendment of a sealed roll adds up.

        Without the roll there is no statement to check the signature against.
        """
        self._target(body, sealed=True)
        signature = decode_base64(body["signature"], "signature")
        if len(signature) != key.signature_length:
            raise Broken("its signature is not as long as the key")
        _check_dice(body, _parse(body["expression"]), amended_faces([body["draws"]], signature))

    def void(self, body: Fields, *, sealed: bool) -> None:
        """Checks that a void names a roll that still stands, and records it."""
        target = self._target(body, sealed=sealed)
        self._voided[target] = body["seq"]

    def _target(self, body: Fields, *, sealed: bool) -> int:
        """The number of the roll that an amendment or a void names, which must exist and not be void."""
        target: int = body["roll"]
        if not sealed and target not in self._rolls:
            raise Broken(f"it names {target}, which is not the number of an earlier roll")
        if target in self._voided:
            raise Broken(f"roll {target} was voided by entry {self._voided[target]}, and that is final")
        return target


def _parse(expression: str) -> dice.ParsedRoll:
    try:
        return dice.parse_canonical(expression)
    except Refusal:
        raise Broken("its expression is not a roll in canonical form") from None


def _check_dice(body: Fields, roll: dice.ParsedRoll, draw: Callable[[int], int]) -> None:
    """Raises Broken unless the body records the dice and total that the roll gives with these faces."""
    result = dice.evaluate(roll, draw)
    recorded = tuple(map(tuple, body["draws"]))
    if recorded != result.draws:
        for number, (shown, due) in enumerate(zip(recorded, result.draws, strict=False), 1):
            if shown != due:
                raise Broken(f"die {number} is recorded as {_die(*shown)}, but should be {_die(*due)}")
        raise Broken(f"its expression draws {len(result.draws)} dice, but it records {len(recorded)}")
    if body["total"] != result.total:
        raise Broken(f"its total is recorded as {body['total']}, but its dice give {result.total}")


def _die(sides: int, face: int) -> str:
    return f"{face} on a d{sides}"
