"""What an archive's rows must mean, beyond having the right types."""

from collections import Counter
from collections.abc import Collection

from sqlalchemy import select

from pbp import proof
from pbp.campaigns import chapters
from pbp.errors import Invalid, Refusal, require, require_one_of
from pbp.markup import Document
from pbp.markup.parsing import vetting
from pbp.models import ROLES, Call, Roll, db, now
from pbp.models.audience import named
from pbp.models.base import Json
from pbp.posts.reactions import REACTIONS
from pbp.rules import SYSTEMS
from pbp.transfer import tables
from pbp.transfer.archives.ledger_check import LedgerCheck
from pbp.transfer.archives.play_checks import PlayChecks
from pbp.transfer.archives.rows import ID, References
from pbp.transfer.importing.plan import ImportPlan

# What code that expects a well-formed value does with any other.
MALFORMED = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)
DESK_KINDS = ("approval", "reworded", "flag", "ruling", "call", "contest", "prompt")


class RowChecks:
    """Each row goes to the method that is named after its table, if there is one."""

    def __init__(self, plan: ImportPlan, references: References, voucher: LedgerCheck) -> None:
        self.plan, self.references, self.voucher = plan, references, voucher
        self.members: dict[str, Json] = {}
        self.scenes: dict[str, Json] = {}
        self.sheets: dict[str, str] = {}
        self.posted: Counter[str] = Counter()
        self.parents: dict[str, str] = {}
        self.erased: set[str] = set()
        self.clues: set[str] = set()
        self.play = PlayChecks()
        # By revision: the post that shows it, and the post and words that it has.
        self.shown: dict[str, str] = {}
        self.written: dict[str, tuple[str, bytes]] = {}

    def check(self, table: str, row: Json, clocks: Collection[str]) -> None:
        try:
            if method := getattr(self, f"_{table}", None):
                method(row)
            self.play.check(table, row)
            clock = self.plan.campaign["clock"]
        except Refusal as refusal:
            raise Invalid(refusal.message.rstrip(".")) from None
        except MALFORMED:
            raise Invalid("it is malformed") from None
        for name in clocks:
            require(0 <= (row[name] or 0) <= clock, f"“{name}” is past the campaign’s clock")

    def _campaigns(self, row: Json) -> None:
        require(row["rules"] in SYSTEMS, "its rules are not ones that this release has")
        require(0 < len(row["name"]) <= 100 and type(row["options"]) is dict, "its name or options are malformed")
        checked = SYSTEMS[row["rules"]].check_options(row["options"])
        row["options"] = {name: checked[name] for name in row["options"]}
        self.plan.campaign = row

    def _members(self, row: Json) -> None:
        require(row["role"] in ROLES and 0 < len(row["name"]) <= 100, "its role or name is malformed")
        row.update(is_owner=False, unclaimed=row["left_at"] is None, left_at=row["left_at"] or now())
        require(not (row["unclaimed"] and row["successor_id"]), "it has a successor, but has not left")
        self.members[row["id"]] = row

    def _characters(self, row: Json) -> None:
        require(0 < len(row["name"]) <= 100, "its name is empty or too long")
        self.sheets[row["id"]] = row["name"]
        self._sheet(row["sheet"], row["name"])

    def _sheet_versions(self, row: Json) -> None:
        self._sheet(row["sheet"], self.sheets[row["character_id"]])

    def _sheet(self, sheet: Json, name: str) -> None:
        """The sheet is its own `before`: it may hold what the campaign's options no longer offer."""
        campaign = self.plan.campaign
        require(type(sheet) is dict, "its sheet is malformed")
        checked = SYSTEMS[campaign["rules"]].check_sheet(sheet, name, campaign["options"], sheet)
        sheet.update({name: checked[name] for name in sheet})

    def _chapters(self, row: Json) -> None:
        chapters.parse_recap(row["recap"])

    def _scenes(self, row: Json) -> None:
        require(0 < len(row["title"]) <= 120, "its title is empty or too long")
        self.scenes[row["id"]] = row

    def _posts(self, row: Json) -> None:
        require(row["review"] in (None, "held", "returned") and row["speaker"], "its review or speaker is malformed")
        # These may name a character that has since been deleted, so they are not references.
        require(all(map(ID.fullmatch, (row["addressees"] or "").split())), "its addressees are malformed")
        self.references.define("positions", f"{row['scene_id']}{row['position']}")
        self.posted.update((row["scene_id"], row["member_id"]))
        for revision_id in filter(None, (row["latest_id"], row["approved_id"])):
            require(self.shown.setdefault(revision_id, row["id"]) == row["id"], "it shows another post’s revision")
        if row["reply_to"]:
            self.parents[row["id"]] = row["reply_to"]
        if row["erased"]:
            self.erased.add(row["id"])
        for reaction in row["reactions"] or ():
            require(reaction.keys() == {"name", "member", "audience"}, "a reaction is malformed")
            require(reaction["name"] in REACTIONS, "it has a reaction that this release does not")
            for member in {reaction["member"], *named(reaction["audience"])}:
                self.references.refer("members", member)

    def _document(self, row: Json) -> Document:
        document = vetting.stored(row["document"])
        row["document"] = document.to_json()
        for address in document.addresses:
            for member in address.audience | address.former:
                self.references.refer("members", member)
        self.clues.update(clue.call for clue in document.clues)
        return document

    def _notes(self, row: Json) -> None:
        require(not self._document(row).tokens, "a note cannot roll")

    def _pictures(self, row: Json) -> None:
        require(0 < row["width"] < 10_000 and 0 < row["height"] < 10_000, "its size is malformed")

    def _boundaries(self, row: Json) -> None:
        require(row["kind"] in ("line", "veil"), "it is neither a line nor a veil")

    def _desk_items(self, row: Json) -> None:
        require_one_of(row, "kind", DESK_KINDS)

    def _paces(self, row: Json) -> None:
        require(0 <= row["hours"] <= 24 * 366, "its hours are out of range")

    def _presences(self, row: Json) -> None:
        require(bool(row["away_from"]) == bool(row["away_until"]), "it has only one of its away dates")
        row["level"] = "mine"

    def _revisions(self, row: Json) -> None:
        self._document(row)
        require(self.shown.pop(row["id"], row["post_id"]) == row["post_id"], "another post shows it")
        self.references.define("nonces", hash((row["member_id"], row["nonce"])))
        self.written[row["id"]] = (row["post_id"], bytes.fromhex(proof.words(row["salt"], row["text"])))

    def _rolls(self, row: Json) -> None:
        proven = self.voucher.check(row)
        summarised = Roll(results=row["results"])
        row.update({name: getattr(summarised, name) for name in tables.EXPORTED["rolls"]})
        require(row["member_id"] in self._line_of(proven.member), "the ledger has another member roll it")
        post_id, words = self.written[row["revision_id"]]
        require(post_id == row["post_id"], "its revision is another post’s")
        require(words == proven.words or post_id in self.erased, "its post’s words are not those it was rolled under")

    def _line_of(self, member_id: str) -> list[str]:
        """A member, and those who took their place in turn."""
        line = [member_id]
        while (successor := self.members[line[-1]]["successor_id"]) and successor not in line:
            line.append(successor)
        return line

    def close(self) -> None:
        require(not self.voucher.rolls, "it leaves out rolls that its ledger has")
        for start in list(self.parents):
            trail, post = set(), start
            while post in self.parents:
                trail.add(post)
                post = self.parents.pop(post)
            require(post not in trail, "its replies go round in a circle")
        self.play.close()
        for call in self.clues - self.references.known["calls"]:
            require(not db.session.scalar(select(Call.id).filter_by(id=call)), "it has another campaign’s clue")

        for scene in self.scenes.values():
            self.plan.scenes.append({key: scene[key] for key in ("id", "title", "private")})
            self.plan.scenes[-1]["posts"] = self.posted[scene["id"]]
        waiting = (member for member in self.members.values() if member["unclaimed"])
        self.plan.speakers = [{"name": member["name"], "posts": self.posted[member["id"]]} for member in waiting]
        self.plan.notes.append(
            f"The ledger verifies: {self.plan.counts['entries']:,} entries. It gets a fresh key here."
        )
        if self.plan.campaign["archived"]:
            self.plan.notes.append("The campaign was archived. Bring it back into play before you hand out its places.")
