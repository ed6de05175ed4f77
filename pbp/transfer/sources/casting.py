"""Makes a chat's speakers into unclaimed places, and its messages into posts."""

from collections import Counter, defaultdict
from dataclasses import replace
from datetime import datetime

from pbp import markup
from pbp.campaigns.queries import MAX_PINS
from pbp.errors import Refusal
from pbp.markup.names import NameResolver
from pbp.markup.parsing.foreign import Importer
from pbp.markup.parts import Body, Passage
from pbp.markup.syntax import SLOT
from pbp.models import new_id, now
from pbp.models.audience import EVERYONE, GMS, Audience, only
from pbp.models.base import Json
from pbp.transfer.importing.plan import ImportPlan, Progress
from pbp.transfer.progress import paced
from pbp.transfer.sources import reactions
from pbp.transfer.sources.attachments import Attachments
from pbp.transfer.sources.chat import Channel, Chat, ChatMessage
from pbp.transfer.sources.folder import Folder
from pbp.transfer.sources.staging import Staging

MAX_LISTED = 200


class Casting:
    def __init__(self, chat: Chat, folder: Folder, plan: ImportPlan) -> None:
        self.chat, self.plan = chat, plan
        self.here = {"campaign_id": new_id()}
        # A user and all of their characters share one place. All three of these are by a speaker's key.
        self.places = {chat.player_of(key): new_id() for key in chat.speakers}
        self.members = {key: self.places[chat.player_of(key)] for key in chat.speakers}
        self.characters = {key: new_id() for key, speaker in chat.speakers.items() if speaker.is_character}
        self.names = [
            markup.Name(each.name, self.members[key], self.characters.get(key), self._tongues(key))
            for key, each in chat.speakers.items()
        ]
        self.importer = Importer(self.names)
        self.staging = Staging(chat, self.members, self.here["campaign_id"])
        self.attachments = Attachments(folder, plan, self.here["campaign_id"])
        self.posted: Counter[str] = Counter()
        # When each member and each character first spoke.
        self.first: dict[str | None, datetime] = {}
        # By channel, and then by message.
        self.post_ids: dict[str, dict[str, str]] = defaultdict(dict)
        self.pins: Counter[str] = Counter()
        self.clock = 0

    def _tongues(self, key: str) -> tuple[str, ...]:
        return tuple(language for language, speakers in self.chat.fluent.items() if key in speakers)

    def fill(self, name: str, progress: Progress) -> None:
        chat, plan = self.chat, self.plan
        messages = paced(chat.in_order(), lambda done: progress("Putting the messages in order", done / chat.count))
        for channel, message, at in messages:
            self._message(channel, message, at)
        if not self.posted:
            raise Refusal("There are no messages in what you sent, so there is nothing to import.")
        self.staging.fill(plan, self.posted)
        self._people()
        plan.campaign = {"id": self.here["campaign_id"], "name": name, "rules": "freeform", "clock": self.clock}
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

    def _people(self) -> None:
        today, speakers = now(), self.chat.speakers
        plays: dict[str, list[str]] = defaultdict(list)
        for key in sorted(self.characters, key=lambda key: (self.first.get(self.characters[key], today), key)):
            character = {"id": self.characters[key], "member_id": self.members[key], "name": speakers[key].name}
            self.plan.add("characters", character | self.here | {"created_at": self.first.get(character["id"], today)})
            plays[self.members[key]].append(speakers[key].name)
        for key in sorted(self.places, key=lambda key: (self.first.get(self.places[key], today), key)):
            member, name = self.places[key], speakers[key].name
            place = {"id": member, "name": name, "role": "player", "unclaimed": True}
            self.plan.add("members", place | self.here | {"joined_at": self.first.get(member, today), "left_at": today})
            self.plan.speakers.append({"name": name, "posts": self.posted[member], "characters": plays[member]})

    def _audience_limit(self, message: ChatMessage) -> tuple[Audience, str | None]:
        """A whisper's readers, and the ids of those whom it is to and from."""
        if message.whispered_to is None:
            return EVERYONE, None
        self.plan.counts["whispers"] += 1
        party = dict.fromkeys([*message.whispered_to, message.speaker.key])
        addressees = " ".join(self.characters.get(key) or self.members[key] for key in party)
        return only(self.members[key] for key in party), addressees

    def _in_language(self, document: markup.Document, language: str, author: str) -> markup.Document:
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
        documents, suspect = self.importer.read(_paragraphs(text, *lines), member)
        # Added afterwards, so that they survive a text whose own markup has to be shown as it was typed.
        last = documents.pop()
        documents.append(replace(last, body=Body(_paragraphs(last.body.text, *pictures, aside), last.body.parts)))
        return documents, suspect

    def _message(self, channel: Channel, message: ChatMessage, at: datetime) -> None:
        if channel.key not in self.staging.scenes:
            self.staging.open(channel, at, self._tick())
        scene, key = self.staging.scenes[channel.key], message.speaker.key
        member, character = self.members[key], self.characters.get(key)
        speaker = message.voice or message.speaker.name
        reacted, aside = reactions.convert(message.reactions, self.members) if message.reactions else ([], "")
        documents, suspect = self._read(message, member, at, aside)
        audience_limit, addressees = self._audience_limit(message)
        self.first.setdefault(member, at)
        self.first.setdefault(character, at)
        self.staging.spoke[channel.key].add(key)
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
            self.pins[scene["id"]] += pinned
            post: Json = {
                "id": post_id,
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
                "circle": GMS if suspect else audience_limit,
                "addressees": None if suspect else addressees,
                "pinned_at": clock if pinned else None,
                "edited_for": EVERYONE if message.edited_at else None,
            }
            if reacted and document is documents[-1]:
                # Everybody who could read the message saw who reacted to it.
                post["reactions"] = [{"name": name, "member": by, "audience": EVERYONE} for name, by in reacted]
            self.plan.add("posts", post | self.here)
            self._revision(post, document, message.edited_at or at)
            if message.attachments:
                self._hang(post_id, document)
            self.posted[scene["id"]] += 1
            self.posted[member] += 1
            if message.key:
                post_ids.setdefault(message.key, post_id)
            if suspect:
                self._withhold(post, scene)

    def _revision(self, post: Json, document: markup.Document, at: datetime) -> None:
        revision_id, text = post["latest_id"], document.source
        revision = {"id": revision_id, "post_id": post["id"], "member_id": post["member_id"], "clock": post["position"]}
        revision |= {"text": text, "document": document.to_json(), "approved": True, "created_at": at}
        self.plan.add("revisions", revision | {"salt": "", "nonce": revision_id, "fingerprint": ""})
        if "#" in text:
            self.plan.channels.mentions[revision_id] = post["scene_id"]

    def _hang(self, post_id: str, document: markup.Document) -> None:
        """Lets those who can read a post see its pictures."""
        for picture_id in {each.id for each in document.pictures} & self.attachments.ids:
            self.plan.add("picture_uses", {"id": new_id(), "picture_id": picture_id, "post_id": post_id})

    def _withhold(self, post: Json, scene: Json) -> None:
        self.plan.counts["withheld"] += 1
        if len(self.plan.withheld) < MAX_LISTED:
            at = post["created_at"].isoformat()
            self.plan.withheld.append(
                {"post": post["id"], "scene": scene["title"], "speaker": post["speaker"], "at": at}
            )


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
