"""Makes a chat's speakers into unclaimed places, its channels into scenes and its messages into posts."""

from collections import Counter, defaultdict
from datetime import datetime

from pbp import markup
from pbp.actions.members import MOST_MEMBERS
from pbp.errors import Refusal
from pbp.markup.foreign import Importer
from pbp.markup.names import Cast
from pbp.markup.parts import Body, Passage
from pbp.markup.syntax import SLOT
from pbp.models import new_id, now
from pbp.models.audience import EVERYONE, GMS, Audience, only
from pbp.models.base import Json
from pbp.reading import body
from pbp.reading.campaigns import MOST_PINS
from pbp.reading.pacing import paced
from pbp.transfer.plan import Plan, Progress
from pbp.transfer.sources.chat import Channel, Chat, Message

MOST_LISTED = 200


class Casting:
    def __init__(self, chat: Chat, plan: Plan) -> None:
        self.chat, self.plan = chat, plan
        self.here = {"campaign_id": new_id()}
        self.members = {key: new_id() for key in chat.speakers}
        self.characters = {key: new_id() for key, speaker in chat.speakers.items() if speaker.character}
        self.names = [
            markup.Name(each.character or each.name, self.members[key], self.characters.get(key), self._tongues(key))
            for key, each in chat.speakers.items()
        ]
        self.importer = Importer(self.names)
        self.scenes: dict[str, Json] = {}
        self.spoke: dict[str, set[str]] = defaultdict(set)
        self.posted: Counter[str] = Counter()
        self.first: dict[str, datetime] = {}
        self.post_ids: dict[str, str] = {}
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
        self._seat()
        self._people()
        topics = (
            f"{scene['title']}: {topic}" for key, scene in self.scenes.items() if (topic := chat.channels[key].topic)
        )
        plan.campaign = {"id": self.here["campaign_id"], "name": name, "rules": "freeform", "clock": self.clock}
        plan.campaign["description"] = "\n".join(topics)[:5000]
        plan.add("campaigns", plan.campaign)
        if chat.fluent:
            chat.notes.add(
                "What was said in a language is read by the GMs, and by characters who speak it in the file."
            )
        left_out = [f"{what} ({count:,})" for what, count in sorted(chat.left_out.items())]
        plan.notes = [*sorted(chat.notes), *([f"Left out: {', '.join(left_out)}."] if left_out else [])]

    def _tick(self) -> int:
        self.clock += 1
        return self.clock

    def _scene(self, channel: Channel, at: datetime) -> Json:
        if channel.key not in self.scenes:
            scene = {"id": new_id(), "title": channel.title, "private": channel.private, "ooc": channel.ooc}
            self.scenes[channel.key] = scene | self.here | {"position": self._tick(), "created_at": at}
        return self.scenes[channel.key]

    def _seat(self) -> None:
        for key, scene in self.scenes.items():
            self.plan.add("scenes", scene)
            self.plan.scenes.append({name: scene[name] for name in ("id", "title", "private")})
            self.plan.scenes[-1]["posts"] = self.posted[scene["id"]]
            seated = self.chat.channels[key].seated or self.spoke[key]
            # A crowd is more than an audience can name, and is left for the GM to seat.
            self.plan.seats[scene["id"]] = [self.members[each] for each in seated if len(seated) <= MOST_MEMBERS]

    def _people(self) -> None:
        today = now()
        for key in sorted(self.members, key=lambda key: (self.first.get(key, today), key)):
            speaker, member, joined = self.chat.speakers[key], self.members[key], self.first.get(key, today)
            place = {"id": member, "name": speaker.name, "role": "player", "unclaimed": True}
            self.plan.add("members", place | self.here | {"joined_at": joined, "left_at": today})
            self.plan.speakers.append({"name": speaker.character or speaker.name, "posts": self.posted[member]})
            if speaker.character:
                character = {"id": self.characters[key], "member_id": member, "name": speaker.character}
                self.plan.add("characters", character | self.here | {"created_at": joined})

    def _circle(self, message: Message, speaker: str) -> tuple[Audience, str]:
        if message.whispered_to is None:
            return EVERYONE, ""
        self.plan.counts["whispers"] += 1
        hearers = [self.chat.speakers[key] for key in message.whispered_to]
        names = [*(each.character or each.name for each in hearers), *([] if message.narration else [speaker])]
        return only(self.members[key] for key in (message.speaker.key, *message.whispered_to)), body.party(names)

    def _in_language(self, document: markup.Document, language: str, author: str) -> markup.Document:
        language = language.replace("[", "(").replace("]", ")")
        address = Cast(author, lambda: self.names).speakers(language)
        passage = Passage("language", f"[language={language}]", document.body, " [/language]", address)
        return markup.Document(Body(SLOT, (passage,)), document.prefix, document.address)

    def _message(self, channel: Channel, message: Message, at: datetime) -> None:
        scene, key = self._scene(channel, at), message.speaker.key
        member = self.members[key]
        speaker = "Narrator" if message.narration else message.speaker.character or message.speaker.name
        documents, suspect = self.importer.read(message.text, member)
        circle, label = self._circle(message, speaker)
        self.first.setdefault(key, at)
        self.spoke[channel.key].add(key)
        self.plan.counts["imported rolls"] += message.rolls
        reply_to = self.post_ids.get(message.reply_to)
        for document in documents:
            # With one id for both, every index of the revisions is filled in order.
            post_id = revision_id = new_id()
            clock = self._tick()
            if message.language:
                document = self._in_language(document, message.language, member)
            pinned = message.pinned and self.pins[scene["id"]] < MOST_PINS
            self.pins[scene["id"]] += pinned
            post = {
                "id": post_id,
                "scene_id": scene["id"],
                "position": clock,
                "member_id": member,
                "character_id": self.characters.get(key),
                "speaker": speaker,
                "narration": message.narration,
                "reply_to": reply_to,
                "created_at": at,
                "latest_id": revision_id,
                "approved_id": revision_id,
                "circle": GMS if suspect else circle,
                "circle_label": body.party([]) if suspect else label,
                "pinned_at": clock if pinned else None,
                "edited_for": EVERYONE if message.edited_at else None,
            }
            revision = {"id": revision_id, "post_id": post_id, "member_id": member, "clock": clock, "approved": True}
            revision |= {"text": document.source, "document": document.to_json(), "created_at": message.edited_at or at}
            self.plan.add("posts", post | self.here)
            self.plan.add("revisions", revision | {"salt": "", "nonce": revision_id, "fingerprint": ""})
            self.posted[scene["id"]] += 1
            self.posted[member] += 1
            if message.key:
                self.post_ids.setdefault(message.key, post_id)
            if suspect:
                self.plan.counts["withheld"] += 1
                if len(self.plan.withheld) < MOST_LISTED:
                    listed = {"post": post_id, "scene": scene["title"], "speaker": speaker, "at": at.isoformat()}
                    self.plan.withheld.append(listed)
