"""DiscordChatExporter's JSON: one file to a channel or thread, or to a part of one."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from pbp.errors import Refusal
from pbp.markup.parsing.foreign import literal
from pbp.models.accounts import name_key
from pbp.models.base import Json
from pbp.transfer.sources import dialect, dicebots
from pbp.transfer.sources.chat import Attachment, Channel, Chat, ChatMessage, Reaction, Speaker
from pbp.transfer.sources.stream import Stream, label, moment, record, several, words

NAME = "Discord"
# A thread's scene is named after so much of its channel's name, and then its own.
PARENT_LETTERS, THEN = 40, " › "
# Any other kind of channel is taken for private.
OPEN = {
    f"guild{kind}" for kind in ("textchat", "voicechat", "news", "newsthread", "publicthread", "stagevoice", "forum")
}
PRIVATE = {"guildprivatethread", "directtextchat", "directgrouptextchat"}

_OOC = re.compile(r"(?<![a-z])(?:ooc|out.of.character|table.talk)(?![a-z])", re.IGNORECASE)
_WEB_ADDRESS = re.compile(r"https?://[^\s<>\[\]]+")

# Given a path in a message, gives that of the file in the export, or "".
Find = Callable[[str], str]


def read(stream: Stream, chat: Chat, find: Find) -> None:
    part, root, found = chat.new_part(), {}, False
    for key in stream.keys():  # noqa: SIM118
        if key == "messages" and stream.event == "start_array":
            found = True
            for _ in stream.items():
                _message(record(stream.value()), part, chat, find)
        else:
            root[key] = stream.value()
    if not (found or ("messages" in root and "channel" in root and root["messages"] is None)):
        raise Refusal("it is JSON, but neither DiscordChatExporter’s nor Rolegate’s: it has no list of messages")
    chat.assign(part, _channel(root, chat))


def _channel(root: Json, chat: Chat) -> Channel:
    given = record(root.get("channel"))
    kind, name = _keyword(words(given.get("type"))), label(given, 100) or "Channel"
    # The exporter gives a thread's channel as its category.
    is_thread = "thread" in kind
    parent = label(given.get("category"), PARENT_LETTERS) if is_thread else ""
    title = THEN.join(filter(None, (parent, name)))[:120]
    channel = Channel(words(given.get("id")) or f"{kind} {title}", title, kind not in OPEN, bool(_OOC.search(title)))
    channel.topic = " ".join(words(given.get("topic")).split())
    if is_thread:
        channel.parent_key = words(given.get("categoryId"))
        channel.parent_name = label(given.get("category"), 100)
        chat.learn(f"channel {channel.parent_key}", channel.parent_name)
    if not kind.startswith("direct"):
        channel.name = name
        chat.learn(f"channel {channel.key}", name)
        chat.names.add(label(root.get("guild"), 100))
    if kind not in OPEN | PRIVATE:
        chat.notes.add(f"The file of {title} does not name a known kind of channel, so its scene is private.")
    return channel


def is_within(title: str, channel: str) -> bool:
    """Whether a scene was made from the channel or thread of that name, or from one of that channel's threads."""
    channel, title = channel.strip().removeprefix("#"), name_key(title)
    parent = name_key(label(channel, PARENT_LETTERS))
    return name_key(channel) in (title, *title.split(THEN)) or title.startswith(parent + THEN)


@lru_cache(maxsize=64)
def _keyword(given: str) -> str:
    return "".join(filter(str.isalnum, name_key(given[:50])))


def _message(given: Json, part: int, chat: Chat, find: Find) -> None:
    # A bot's answer to a slash command has a type of its own, but is no notice.
    kind = _keyword(words(given.get("type")))
    if kind not in ("", "default", "reply", "0", "19") and not given.get("interaction"):
        chat.left_out["system notices"] += 1
        return
    author = record(given.get("author"))
    speaker, is_bot = _speaker(author, bool(given.get("interaction"))), author.get("isBot") is True
    if speaker.key not in chat.speakers:
        _learn_names(author, chat)
    for user in several(given.get("mentions")):
        _learn_names(record(user), chat)

    forwarded = record(given.get("forwardedMessage"))
    blocks = [dialect.rewrite(words(given.get("content"))), *_embeds(given)]
    attachments = list(_attachments(given, find))
    if forwarded:
        blocks += filter(None, (dialect.rewrite(words(forwarded.get("content"))), *_embeds(forwarded)))
        attachments += _attachments(forwarded, find)
    rolls = 0
    if is_bot and any(sign in block for block in blocks for sign in ("=", "**Total", ": `")):
        for place, block in enumerate(blocks):
            blocks[place], found = dicebots.mark_rolls(block)
            rolls += found
    blocks[1:] = ["\n".join(f"> {line}" for line in block.split("\n")) for block in blocks[1:]]
    for sticker in map(record, [*several(given.get("stickers")), *several(forwarded.get("stickers"))]):
        blocks.append(f"Sticker: {literal(label(sticker))}")
        # Some stickers are JSON files, which must not be taken for channels.
        find(words(sticker.get("sourceUrl")))
    message = ChatMessage(
        key=words(given.get("id")),
        at=moment(given.get("timestamp")),
        speaker=speaker,
        text="\n\n".join(filter(None, (block.strip() for block in blocks))),
        # A bot speaks for the game, and is not one of its cast.
        narration=is_bot and not speaker.is_character,
        reply_to="" if forwarded else words(record(given.get("reference")).get("messageId")),
        edited_at=moment(given.get("timestampEdited")),
        pinned=given.get("isPinned") is True,
        rolls=rolls,
        attachments=attachments,
        reactions=[_reaction(record(each)) for each in several(given.get("reactions"))],
    )
    chat.add(part, message)


def _speaker(author: Json, answers_command: bool = False) -> Speaker:
    # A webhook has no discriminator. Its id is one channel's, and the exporter keeps one nickname for each id,
    # so only `name` says which character it stands for.
    if author.get("isBot") is True and not words(author.get("discriminator")).strip("0") and not answers_command:
        name = label(author) or label(author.get("nickname")) or "Unknown"
        return Speaker(f"webhook {label(author, 200) or name}", name, is_character=True)
    name = label(author.get("nickname")) or label(author) or "Unknown"
    return Speaker(f"user {words(author.get('id')) or label(author)}", name)


def _learn_names(user: Json, chat: Chat) -> None:
    chat.learn(f"user {words(user.get('id'))}", label(user.get("nickname")) or label(user))
    for role in map(record, several(user.get("roles"))):
        chat.learn(f"role {words(role.get('id'))}", label(role))


def _reaction(given: Json) -> Reaction:
    emoji = record(given.get("emoji"))
    # Only a server's own emoji has an id.
    shown = f":{label(emoji)}:" if emoji.get("id") else label(emoji)
    users = [_speaker(record(each)).key for each in several(given.get("users"))]
    count = given.get("count")
    return Reaction(shown, max(count if type(count) is int else 1, len(users)), users)


def _embeds(given: Json) -> Iterator[str]:
    for embed in several(given.get("embeds")):
        if block := _embed_text(record(embed)):
            yield dialect.rewrite(block)


def _embed_text(embed: Json) -> str:
    title = words(embed.get("title")).strip()
    lines = [label(embed.get("author"), 256), title and f"**{title}**", words(embed.get("description"))]
    for each in map(record, several(embed.get("fields"))):
        name = words(each.get("name")).strip("* \u200b")
        lines += name and f"**{name}**", words(each.get("value"))
    lines.append(words(record(embed.get("footer")).get("text")))
    return "\n".join(filter(None, map(str.strip, lines)))


def _attachments(given: Json, find: Find) -> Iterator[Attachment]:
    for each in map(record, several(given.get("attachments"))):
        yield _attachment(label(each.get("fileName"), 200) or "attachment", words(each.get("url")), find)
    for embed in map(record, several(given.get("embeds"))):
        # `image` is the first of `images`. Beside words, a thumbnail is only an icon, such as Avrae's on every roll.
        images = several(embed.get("images")) or several(embed.get("image"))
        if not images and not _embed_text(embed):
            images = several(embed.get("thumbnail"))
        for image in map(record, images):
            origin = words(image.get("canonicalUrl")) or words(embed.get("url"))
            picture = _attachment("Picture", words(image.get("url")), find, origin)
            # An embed is often the preview of a link that the message has already.
            is_linked = bool(origin) and origin in words(given.get("content"))
            if picture.path or not is_linked:
                yield picture


def _attachment(name: str, url: str, find: Find, origin: str = "") -> Attachment:
    """With --media, `url` is a path. `origin` is where the file came from, if the export says so."""
    link = next((each for each in (url, origin) if _WEB_ADDRESS.fullmatch(each)), "")
    path = find(url) if url and url != link else ""
    return Attachment(name.removeprefix("SPOILER_"), path, link, name.startswith("SPOILER_"))
