"""DiscordChatExporter's JSON: one file to a channel or thread, or to a part of one."""

import re
from collections.abc import Iterator
from functools import lru_cache

from pbp.errors import Refusal
from pbp.markup.foreign import literal
from pbp.markup.syntax import CODE
from pbp.models.accounts import name_key
from pbp.models.base import Json
from pbp.transfer.sources.chat import Channel, Chat, Message, Speaker
from pbp.transfer.sources.stream import Stream, imported_roll, label, moment, record, several, words

NAME = "Discord"
# A thread's scene is named after so much of its channel's name, and then its own.
PARENT_LETTERS, THEN = 40, " › "
# Any other kind of channel is taken for private.
OPEN = {
    f"guild{kind}" for kind in ("textchat", "voicechat", "news", "newsthread", "publicthread", "stagevoice", "forum")
}
PRIVATE = {"guildprivatethread", "directtextchat", "directgrouptextchat"}

_OOC = re.compile(r"(?<![a-z])(?:ooc|out.of.character|table.talk)(?![a-z])", re.IGNORECASE)
_DIALECT = re.compile(
    rf"\\.|{CODE}|https?://\S+|__(?P<underlined>[^\s_](?:[^_]|_(?!_)){{0,2000}}+)__(?!_)|^-# +(?P<small>.+)"
    r"|<@!?(?P<user>\d+)>|<a?(?P<emoji>:\w+:)\d+>|^>>> (?P<quoted>(?s:.+))",
    re.MULTILINE,
)
_DICE = r"(?=.{0,200}?\d*d(?:\d+|%)\S{0,30} \()"
_TOTALLED = re.compile(
    r"^\*\*(?P<label>[^*\n]{1,200}?)(?:\*\*:|:\*\*) *(?P<how>.+)\n\*\*Total(?:\*\*:|:\*\*) *`?(?P<total>-?\d+)`?",
    re.MULTILINE,
)
_ONE_LINE = re.compile(
    rf"^{_DICE}(?P<how>.{{1,2000}}?) = (?:`|\*\*)?(?P<total>-?\d+)(?:`|\*\*)?(?![\w (]*\()", re.MULTILINE
)


def read(stream: Stream, chat: Chat) -> None:
    part, root, found = chat.new_part(), {}, False
    for key in stream.keys():  # noqa: SIM118
        if key == "messages" and stream.event == "start_array":
            found = True
            for _ in stream.items():
                _message(record(stream.value()), part, chat)
        else:
            root[key] = stream.value()
    if not (found or ("messages" in root and "channel" in root and root["messages"] is None)):
        raise Refusal("it is JSON, but neither DiscordChatExporter’s nor Rolegate’s: it has no list of messages")
    channel = record(root.get("channel"))
    kind, name = _keyword(words(channel.get("type"))), label(channel, 100) or "Channel"
    parent = label(channel.get("category"), PARENT_LETTERS) if "thread" in kind else ""
    title = THEN.join(filter(None, (parent, name)))[:120]
    key = words(channel.get("id")) or f"{kind} {title}"
    topic = words(channel.get("topic"))
    chat.assign(part, Channel(key, title, kind not in OPEN, bool(_OOC.search(title)), topic=topic))
    if not kind.startswith("direct"):
        chat.names.add(label(root.get("guild"), 100))
    if kind not in OPEN | PRIVATE:
        chat.notes.add(f"The file of {title} does not name a known kind of channel, so its scene is private.")


def is_within(title: str, channel: str) -> bool:
    """Whether a scene was made from the channel or thread of that name, or from one of that channel's threads."""
    channel, title = channel.strip().removeprefix("#"), name_key(title)
    parent = name_key(label(channel, PARENT_LETTERS))
    return name_key(channel) in (title, *title.split(THEN)) or title.startswith(parent + THEN)


@lru_cache(maxsize=64)
def _keyword(given: str) -> str:
    return "".join(filter(str.isalnum, name_key(given[:50])))


def _message(given: Json, part: int, chat: Chat) -> None:
    # A bot's answer to a slash command has a type of its own, but is no notice.
    kind = _keyword(words(given.get("type")))
    if kind not in ("", "default", "reply", "0", "19") and not given.get("interaction"):
        chat.left_out["system notices"] += 1
        return
    author = record(given.get("author"))
    name = label(author.get("nickname")) or label(author) or "Unknown"
    is_bot = author.get("isBot") is True
    # A webhook has no discriminator, and stands for whichever character it names.
    voiced = is_bot and not words(author.get("discriminator")).strip("0")
    speaker = Speaker(f"{words(author.get('id'))} {words(author.get('name'))}", name, name if voiced else None)

    blocks = [_markdown(words(given.get("content")), given), *_embeds(given)]
    if forwarded := record(given.get("forwardedMessage")):
        blocks += filter(None, (_markdown(words(forwarded.get("content")), given), *_embeds(forwarded)))
    rolls = 0
    if is_bot and any("=" in block or "**Total" in block for block in blocks):
        for place, block in enumerate(blocks):
            blocks[place], found = _with_rolls(block)
            rolls += found
    blocks[1:] = ["\n".join(f"> {line}" for line in block.split("\n")) for block in blocks[1:]]
    blocks += *_files(given, chat), *_files(forwarded, chat)
    if given.get("reactions"):
        chat.left_out["messages’ reactions"] += 1
    message = Message(
        key=words(given.get("id")),
        at=moment(given.get("timestamp")),
        speaker=speaker,
        text="\n\n".join(filter(None, (block.strip() for block in blocks))),
        reply_to="" if forwarded else words(record(given.get("reference")).get("messageId")),
        edited_at=moment(given.get("timestampEdited")),
        pinned=given.get("isPinned") is True,
        rolls=rolls,
    )
    chat.add(part, message)


def _markdown(text: str, given: Json) -> str:
    """Discord's dialect, in ours."""

    def ours(found: re.Match[str]) -> str:
        if found["underlined"]:
            return f"[u]{found['underlined']}[/u]"
        if found["small"]:
            return f"[color=grey]{found['small']}[/color]"
        if found["quoted"]:
            return "\n".join(f"> {_markdown(line.lstrip('> '), given)}" for line in found["quoted"].split("\n"))
        for user in map(record, several(given.get("mentions"))[:100] if found["user"] else ()):
            if words(user.get("id")) == found["user"]:
                return f"@{literal(label(user.get('nickname')) or label(user))}"
        return found["emoji"] or found[0]

    return _DIALECT.sub(ours, text) if any(sign in text for sign in ("__", "-#", "<", ">>>")) else text


def _embeds(given: Json) -> Iterator[str]:
    for embed in map(record, several(given.get("embeds"))):
        title = words(embed.get("title")).strip()
        lines = [label(embed.get("author"), 256), title and f"**{title}**", words(embed.get("description"))]
        for each in map(record, several(embed.get("fields"))):
            name = words(each.get("name")).strip("* \u200b")
            lines += name and f"**{name}**", words(each.get("value"))
        lines.append(words(record(embed.get("footer")).get("text")))
        if block := "\n".join(filter(None, map(str.strip, lines))):
            yield _markdown(block, given)


def _with_rolls(text: str) -> tuple[str, int]:
    """Marks a dice bot's results."""
    text, totalled = _TOTALLED.subn(
        lambda roll: imported_roll(f"{roll['label']}: {roll['how'].strip()} = **{roll['total']}**"), text
    )
    if totalled:
        return text, totalled
    return _ONE_LINE.subn(lambda roll: imported_roll(f"{roll['how']} = **{roll['total']}**"), text)


def _files(given: Json, chat: Chat) -> Iterator[str]:
    for each in map(record, several(given.get("attachments"))):
        name, url = literal(label(each.get("fileName"), 200) or "attachment"), words(each.get("url"))
        yield f"Attached: [{name}](<{url}>)" if re.fullmatch(r"https?://[^\s<>\[\]]+", url) else f"Attached: {name}"
        chat.notes.add("Attachments are kept as links, which Discord may let expire. Nothing is fetched.")
    for each in several(given.get("stickers")):
        yield f"Sticker: {literal(label(each))}"
