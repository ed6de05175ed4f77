"""What an archive's calls, rounds, costs and waits must mean, one by one and together."""

from collections import Counter

from pbp.errors import require, require_one_of
from pbp.models.base import Json
from pbp.rules.fields import LARGEST
from pbp.turns.order import ORDERS

CALL_KINDS = ("call", "clue", "opposed")
CALL_SECRECIES = (None, "secret", "blind")
ROLL_SECRECIES = (None, "secret", "blind", "opposed", "revealed")
WAIT_KINDS = ("named", "turn", "call", "defence", "gm")
WAIVERS = (None, "skipped", "passed")


class PlayChecks:
    """Each row goes to the method that is named after its table. Rows that name each other are compared last."""

    def __init__(self) -> None:
        self.call_kinds: dict[str, str] = {}
        self.answer_counts: Counter[str] = Counter()
        self.roll_posts: dict[int, str] = {}
        self.round_scenes: dict[str, str] = {}
        # Pairs that must be found in the tables above.
        self.attacks: set[tuple[int, str]] = set()
        self.rounds_named: set[tuple[str, str]] = set()
        self.calls_awaited: set[tuple[str, str]] = set()

    def check(self, table: str, row: Json) -> None:
        if method := getattr(self, f"_{table}", None):
            method(row)

    def _scenes(self, row: Json) -> None:
        if row["round_id"]:
            self.rounds_named.add((row["round_id"], row["id"]))

    def _rounds(self, row: Json) -> None:
        require_one_of(row, "order", ORDERS)
        self.round_scenes[row["id"]] = row["scene_id"]

    def _rolls(self, row: Json) -> None:
        require_one_of(row, "secrecy", ROLL_SECRECIES)
        self.roll_posts[row["seq"]] = row["post_id"]

    def _calls(self, row: Json) -> None:
        require_one_of(row, "kind", CALL_KINDS)
        require_one_of(row, "secrecy", CALL_SECRECIES)
        opposed = row["kind"] == "opposed"
        require(opposed == (row["roll"] is not None), "an opposed roll has an attack, and no other call does")
        if opposed:
            self.attacks.add((row["roll"], row["post_id"]))
        self.call_kinds[row["id"]] = row["kind"]

    def _answers(self, row: Json) -> None:
        self.answer_counts[row["call_id"]] += 1

    def _spends(self, row: Json) -> None:
        require(bool(row["counter"]) != bool(row["round_id"]), "it must spend either a counter or a round’s actions")
        require(all(0 <= row[name] <= LARGEST for name in ("amount", "refunded")), "its amount is out of range")

    def _waits(self, row: Json) -> None:
        require_one_of(row, "kind", WAIT_KINDS)
        require_one_of(row, "waived", WAIVERS)
        kind, source = row["kind"], row["source"]
        if kind in ("named", "gm"):
            require(source == kind, "its source does not fit its kind")
            require((kind == "named") == bool(row["member_id"]), "its member does not fit its kind")
            return
        require(row["character_id"], "it waits on no character")
        if kind == "turn":
            self.rounds_named.add((source, row["scene_id"]))
        else:
            self.calls_awaited.add((source, "opposed" if kind == "defence" else "call"))

    def close(self) -> None:
        require(self.attacks <= self.roll_posts.items(), "an opposed roll’s attack is in another post")
        opposed = (call for call, kind in self.call_kinds.items() if kind == "opposed")
        require(all(self.answer_counts[call] == 1 for call in opposed), "an opposed roll does not have one defender")
        require(self.rounds_named <= self.round_scenes.items(), "a scene or a wait names a round that is not its own")
        require(self.calls_awaited <= self.call_kinds.items(), "it waits on a call that it does not hold")
