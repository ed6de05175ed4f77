"""Makes a chat's speakers into placeholder members, and its messages into posts."""

from collections import Counter, defaultdict
from dataclasses import replace
from datetime import datetime

from pbp import markup
from pbp.campaigns.queries import MAX_PINS
from pbp.errors import Refusal
from pbp.markup.names import NameResolver
from pbp.markup.parsing.imported_text import ImportedTextParser
from pbp.markup.parts import Body, Passage
from pbp.markup.syntax import SLOT
from pbp.models import new_id, now
from pbp.models.audience import EVERYONE, GMS, Audience, only
from pbp.models.base import Json
from pbp.models.kinds import Role
from pbp.transfer.importing.plan import ImportPlan, Progress
from pbp.transfer.progress import paced
from pbp.transfer.sources import reactions
from pbp.transfer.sources.attachments import Attachments
from pbp.transfer.sources.chat import Chat, ChatChannel, ChatMessage
from pbp.transfer.sources.folder import Folder
from pbp.transfer.sources.scenes import SceneBuilder

MAX_LISTED = 200


class ChatConverter:
    """Turns a chat that has been read whole into the rows of a new campaign."""

    def __init__(self, chat: Chat, folder: Folder, plan: ImportPlan) -> None:
        self.chat = chat
        self.plan = plan
        self.campaign_id = new_id()
        # A user and all of their characters share one placeholder. These three give ids, by a speaker's key.
        self.placeholders = {chat.player_of(key): new_id() for key in chat.speakers}
        self.members = {key: self.placeholders[chat.player_of(key)] for key in chat.speakers}
        self.characters = {key: new_id() for key, speaker in chat.speakers.items() if speaker.is_character}
        self.names = [
            markup.Name(each.name, self.members[key], self.characters.get(key), self._languages(key))
            for key, each in chat.speakers.items()
        ]
        self.importer = ImportedTextParser(self.names)
        self.scene_builder = SceneBuilder(chat, self.members, self.campaign_id)
        self.attachments = Attachments(folder, plan, self.campaign_id)
        # By scene and by member.
        self.post_counts: Counter[str] = Counter()
        # When each member and each character first spoke.
        self.first_spoke: dict[str | None, datetime] = {}
        # By channel, and then by message.
        self.post_ids: dict[str, dict[str, str]] = defaultdict(dict)
        self.pins: Counter[str] = Counter()
        self.clock = 0

    def _languages(self, key: str) -> tuple[str, ...]:
        return tuple(language for language, speakers in self.chat.fluent.items() if key in speakers)

    def fill(self, name: str, progress: Progress) -> None:
        """Adds the campaign, under this name, and all of its rows to the plan."""
        chat = self.chat
        plan = self.plan
        messages = paced(chat.in_order(), lambda done: progress("Putting the messages in order", done / chat.count))
        for channel, message, at in messages:
            self._add_message(channel, message, at)
        if not self.post_counts:
            raise Refusal("There are no messages in what you sent, so there is nothing to import.")
        self.scene_builder.fill(plan, self.post_counts)
        self._add_people()
        plan.campaign = {"id": self.campaign_id, "name": name, "rules": "freeform", "clock": self.clock}
        plan.add("campaigns", plan.campaign)
        if chat.fluent:
            chat.notes.add(
                "What was said in a language is read by the GMs, and by characters who speak it in the file."
            )
        plan.notes = [*sorted(chat.notes), *self.attachments.notes()]
        if left_out := [f"{what} ({count:,})" for what, count in sorted(chat.left_out.items())]:
            plan.notes.append(f"Left out: {', '.join(left_out)}.")

    def _tick(self) -> int:
        self.clock += 1
        return self.clock

    def _add_people(self) -> None:
        """Adds the characters and the placeholder members, each in the order in which they first spoke."""
        today = now()
        characters_of: dict[str, list[str]] = defaultdict(list)
        for at, key in self._by_first_message(self.characters, today):
            name = self.chat.speakers[key].name
            character = {
                "id": self.characters[key],
                "campaign_id": self.campaign_id,
                "member_id": self.members[key],
                "name": name,
                "created_at": at,
            }
            self.plan.add("characters", character)
            characters_of[self.members[key]].append(name)
        for at, key in self._by_first_message(self.placeholders, today):
            member = self.placeholders[key]
            name = self.chat.speakers[key].name
            placeholder = {
                "id": member,
                "campaign_id": self.campaign_id,
                "name": name,
                "role": Role.PLAYER,
                "unclaimed": True,
                "joined_at": at,
                "left_at": today,
            }
            self.plan.add("members", placeholder)
            self.plan.speakers.append(
                {"name": name, "posts": self.post_counts[member], "characters": characters_of[member]}
            )

    def _by_first_message(self, ids: dict[str, str], today: datetime) -> list[tuple[datetime, str]]:
        """When each first spoke, or else today, with their key, in that order."""
        return sorted((self.first_spoke.get(row_id, today), key) for key, row_id in ids.items())

    def _audience_limit(self, message: ChatMessage) -> tuple[Audience, str | None]:
        """A whisper's readers, and the ids of those whom it is to and from."""
        if message.whispered_to is None:
            return EVERYONE, None
        self.plan.counts["whispers"] += 1
        party = dict.fromkeys([*message.whispered_to, message.speaker.key])
        addressees = " ".join(self.characters.get(key) or self.members[key] for key in party)
        return only(self.members[key] for key in party), addressees

    def _in_language(self, document: markup.Document, language: str, author: str) -> markup.Document:
        """The document as one passage that only the language's speakers can read."""
        language = language.replace("[", "(").replace("]", ")")
        address = NameResolver(author, lambda: self.names).speakers(language)
        passage = Passage("language", f"[language={language}]", document.body, " [/language]", address)
        return markup.Document(Body(SLOT, (passage,)), document.prefix, document.address)

    def _read(self, message: ChatMessage, member: str, at: datetime, aside: str) -> tuple[list[markup.Document], bool]:
        """A message's documents, and whether only the GMs should see them."""
        text = self.chat.with_names(message.text)
        if not message.attachments and not aside:
            return self.importer.read(text, member)
        pictures, lines = self.attachments.take(message.attachments, member, at)
        documents, gm_only = self.importer.read(_paragraphs(text, *lines), member)
        # Added afterwards, so that they survive a text whose own markup has to be shown as it was typed.
        last = documents.pop()
        documents.append(replace(last, body=Body(_paragraphs(last.body.text, *pictures, aside), last.body.parts)))
        return documents, gm_only

    def _add_message(self, channel: ChatChannel, message: ChatMessage, at: datetime) -> None:
        """Adds a message as a post, or as several if it is too long for one."""
        if channel.key not in self.scene_builder.scenes:
            self.scene_builder.open(channel, at, self._tick())
        scene = self.scene_builder.scenes[channel.key]
        key = message.speaker.key
        member = self.members[key]
        character = self.characters.get(key)
        speaker = message.voice or message.speaker.name
        reacted, aside = reactions.convert(message.reactions, self.members)
        documents, gm_only = self._read(message, member, at, aside)
        audience_limit, addressees = self._audience_limit(message)
        self.first_spoke.setdefault(member, at)
        self.first_spoke.setdefault(character, at)
        self.scene_builder.speakers[channel.key].add(key)
        self.plan.counts["imported rolls"] += message.rolls
        post_ids = self.post_ids[channel.key]
        reply_to = post_ids.get(message.reply_to)
        for document in documents:
            # With one id for both, every index of the revisions is filled in order.
            post_id = revision_id = new_id()
            clock = self._tick()
            if message.language:
                document = self._in_language(document, message.language, member)
            pinned = message.pinned and self.pins[scene["id"]] < MAX_PINS
            if pinned:
                self.pins[scene["id"]] += 1
            post: Json = {
                "id": post_id,
                "campaign_id": self.campaign_id,
                "scene_id": scene["id"],
                "position": clock,
                "member_id": member,
                "character_id": character,
                "speaker": speaker,
                "narration": message.narration,
                "reply_to": reply_to,
                "created_at": at,
                "latest_id": revision_id,
                "approved_id": revision_id,
                "circle": GMS if gm_only else audience_limit,
                "addressees": None if gm_only else addressees,
                "pinned_at": clock if pinned else None,
                "edited_for": EVERYONE if message.edited_at else None,
            }
            if reacted and document is documents[-1]:
                # Everybody who could read the message saw who reacted to it.
                post["reactions"] = [{"name": name, "member": by, "audience": EVERYONE} for name, by in reacted]
            self.plan.add("posts", post)
            self._add_revision(post, document, message.edited_at or at)
            if message.attachments:
                self._attach_pictures(post_id, document)
            self.post_counts[scene["id"]] += 1
            self.post_counts[member] += 1
            if message.key:
                post_ids.setdefault(message.key, post_id)
            if gm_only:
                self._withhold(post, scene)

    def _add_revision(self, post: Json, document: markup.Document, at: datetime) -> None:
        revision_id = post["latest_id"]
        text = document.source
        revision = {
            "id": revision_id,
            "post_id": post["id"],
            "member_id": post["member_id"],
            "clock": post["position"],
            "text": text,
            "document": document.to_json(),
            "approved": True,
            "created_at": at,
            "salt": "",
            "nonce": revision_id,
            "fingerprint": "",
        }
        self.plan.add("revisions", revision)
        if "#" in text:
            self.plan.channels.mentions[revision_id] = post["scene_id"]

    def _attach_pictures(self, post_id: str, document: markup.Document) -> None:
        """Lets those who can read a post see its pictures."""
        for picture_id in {each.id for each in document.pictures} & self.attachments.ids:
            self.plan.add("picture_uses", {"id": new_id(), "picture_id": picture_id, "post_id": post_id})

    def _withhold(self, post: Json, scene: Json) -> None:
        """Lists in the summary a post that only the GMs will see."""
        self.plan.counts["withheld"] += 1
        if len(self.plan.withheld) < MAX_LISTED:
            at = post["created_at"].isoformat()
            self.plan.withheld.append(
                {"post": post["id"], "scene": scene["title"], "speaker": post["speaker"], "at": at}
            )


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
