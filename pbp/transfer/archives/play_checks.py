"""Checks what an archive's calls, rounds, costs and waits mean, one by one and together."""

from collections import Counter

from pbp.errors import require, require_one_of
from pbp.models.base import Json
from pbp.models.kinds import CallType, Secrecy, WaitKind

CALL_SECRECIES = (None, Secrecy.SECRET, Secrecy.BLIND)


class PlayChecks:
    """Passes each row to the method that is named after its table, and compares the rows last."""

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
        """Raises `Invalid` for a row that no release could have written."""
        if method := getattr(self, f"_{table}", None):
            method(row)

    def _scenes(self, row: Json) -> None:
        if row["round_id"]:
            self.rounds_named.add((row["round_id"], row["id"]))

    def _rounds(self, row: Json) -> None:
        self.round_scenes[row["id"]] = row["scene_id"]

    def _rolls(self, row: Json) -> None:
        self.roll_posts[row["seq"]] = row["post_id"]

    def _calls(self, row: Json) -> None:
        require_one_of(row, "kind", list(CallType))
        require_one_of(row, "secrecy", CALL_SECRECIES)
        opposed = row["kind"] == CallType.OPPOSED
        require(opposed == (row["roll"] is not None), "an opposed roll has an attack, and no other call does")
        if opposed:
            self.attacks.add((row["roll"], row["post_id"]))
        self.call_kinds[row["id"]] = row["kind"]

    def _answers(self, row: Json) -> None:
        self.answer_counts[row["call_id"]] += 1

    def _spends(self, row: Json) -> None:
        require(bool(row["counter"]) != bool(row["round_id"]), "it must spend either a counter or a round’s actions")

    def _waits(self, row: Json) -> None:
        kind = row["kind"]
        source = row["source"]
        if kind in (WaitKind.NAMED, WaitKind.GM):
            require(source == kind, "its source does not fit its kind")
            require((kind == WaitKind.NAMED) == bool(row["member_id"]), "its member does not fit its kind")
            return
        require(row["character_id"], "it waits on no character")
        if kind == WaitKind.TURN:
            self.rounds_named.add((source, row["scene_id"]))
        elif kind == WaitKind.DEFENCE:
            self.calls_awaited.add((source, CallType.OPPOSED))
        else:
            self.calls_awaited.add((source, CallType.CALL))

    def finish(self) -> None:
        """Checks that the rows which name each other agree."""
        require(self.attacks <= self.roll_posts.items(), "an opposed roll’s attack is in another post")
        opposed = (call for call, kind in self.call_kinds.items() if kind == CallType.OPPOSED)
        require(all(self.answer_counts[call] == 1 for call in opposed), "an opposed roll does not have one defender")
        require(self.rounds_named <= self.round_scenes.items(), "a scene or a wait names a round that is not its own")
        require(self.calls_awaited <= self.call_kinds.items(), "it waits on a call that it does not hold")
