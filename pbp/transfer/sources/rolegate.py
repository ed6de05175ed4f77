"""Rolegate's JSON export: the main line of a game, and each party that split from it."""

import re
from datetime import datetime

from pbp.errors import Refusal
from pbp.markup.parsing.foreign import literal
from pbp.models.base import Json
from pbp.transfer.sources.chat import Channel, Chat, ChatMessage, Speaker, name_of
from pbp.transfer.sources.stream import Stream, imported_roll, label, moment, record, several, words

NAME = "Rolegate"
NOT_OURS = "it is JSON, but neither DiscordChatExporter’s nor Rolegate’s: its list is not of parties with content"
# Narration that names no user.
NARRATOR = "narrator"
# "@Tam Reed#130922" or "@#130922", where the number is a character's id.
_MENTION = re.compile(r"(?<![\w/])@(?P<name>[^@#\n]{0,100})(?<!\s)#(?P<id>\d+)\b")


def read(stream: Stream, chat: Chat) -> None:
    for _ in stream.items():
        if stream.event != "start_map":
            raise Refusal(NOT_OURS)
        part = chat.new_part()
        block: Json = {}
        for key in stream.keys():  # noqa: SIM118
            if key == "content" and stream.event == "start_array":
                block[key] = None
                for _ in stream.items():
                    _message(record(stream.value()), part, chat)
            else:
                block[key] = stream.value()
        if block.get("content") is not None or not block.keys() & {"content", "party"}:
            raise Refusal(NOT_OURS)
        chat.assign(part, _channel(block.get("party"), chat))


def _channel(party: object, chat: Chat) -> Channel:
    if party is None:
        return Channel("main", "The story", private=False)
    seated = {_character(each, chat) for each in several(record(party).get("characters"))}
    key = f"party {_id(party) or [label(party), *sorted(seated)]}"
    return Channel(key, label(party, 120) or "A split party", private=True, seated=seated)


def _id(given: object) -> str:
    return words(given.get("id") if isinstance(given, dict) else given)


def _character(given: object, chat: Chat) -> str:
    """One that is named in a party or a whisper has a place even if it never speaks."""
    name = (isinstance(given, dict) and label(given)) or f"Character {_id(given)[:20]}"
    return chat.mention(Speaker(f"character {_id(given)}", name, is_character=True))


def _speaker(given: Json, at: datetime | None, chat: Chat) -> Speaker:
    """Only some lines name their user. Those that do say whose the character is, or who narrates."""
    author, user = record(given.get("author")), record(given.get("user"))
    if author:
        name = label(author.get("name_then")) or f"Character {_id(author)[:20]}"
        speaker = Speaker(f"character {_id(author) or name}", name, is_character=True)
    else:
        speaker = Speaker(NARRATOR, "Narrator")
    if username := label(user.get("username")):
        player = Speaker(f"user {_id(user) or username}", username)
        chat.writers[speaker.key][chat.mention(player, at.timestamp() if at else 0)] += 1
        if not author:
            return player
    return speaker


def _with_mentions(text: str, chat: Chat) -> str:
    def plain(mention: re.Match[str]) -> str:
        key = f"character {mention['id']}"
        chat.learn(key, label(mention["name"]))
        return "@" + (literal(mention["name"]) or name_of(key, "someone"))

    return _MENTION.sub(plain, text)


def _message(given: Json, part: int, chat: Chat) -> None:
    at = moment(given.get("created"))
    speaker = _speaker(given, at, chat)
    text = _with_mentions(words(given.get("content")).strip(), chat)
    language = label(given.get("language")) if text else ""
    if text and given.get("is_description") is True:
        text = f"[i]{text}[/i]"
    pools = [record(pool) for pool in several(given.get("pools"))]
    done: list[str] = []
    before: list[str] = []
    for pool in pools:
        token = words(pool.get("command_match"))
        head, found, tail = text.partition(token) if token else ("", "", "")
        if found:
            before += head, _roll(pool)
            text = tail
        else:
            done.append(_roll(pool))
    if action := label(given.get("action"), 200):
        done.insert(0, f"**{literal(action)}**")
    tone = label(given.get("tone"))
    said = "".join([f"*({literal(tone)})* " if tone and (before or text) else "", *before, text])

    hearers = several(given.get("whispered_to"))
    message = ChatMessage(
        key=_id(given),
        at=at,
        speaker=speaker,
        text="\n\n".join(filter(None, (said, " ".join(done)))),
        narration=not speaker.is_character,
        voice="" if speaker.is_character else "Narrator",
        whispered_to=[_character(each, chat) for each in hearers] if hearers else None,
        language=language,
        rolls=len(pools),
    )
    chat.add(part, message)


def _numbers(given: object) -> str:
    """Results come as lists of values, and now and then of lists."""
    return ", ".join(
        filter(None, (_numbers(each) if isinstance(each, list) else _value(each) for each in several(given)))
    )


def _value(given: object) -> str:
    return words(
        next((given[key] for key in ("value", "name") if key in given), None) if isinstance(given, dict) else given
    )


def _roll(pool: Json) -> str:
    terms = []
    for roll in map(record, several(pool.get("rolls"))):
        die, amount = label(roll.get("template")) or "dice", words(roll.get("amount"))
        faces = _numbers(roll.get("results")) or _numbers(roll.get("final_result"))
        gap = "" if die[0] in "dD" and die[1:2].isdigit() else " "
        terms.append(f"{amount}{gap}{die}".strip() + (f" ({faces})" if faces else ""))
    for each in map(record, several(pool.get("sheet_values"))):
        # The export leaves out a value that is zero.
        terms.append(f"{label(each.get('label'))} ({_value(each) or 0})")
    # `modifier` is the sum of `modifiers`, where both are given.
    added = [_value(each) for each in several(pool.get("modifiers") or pool.get("modifier"))]
    how = " + ".join([*terms, *(each.lstrip("+") for each in added if each not in ("", "0"))]).replace("+ -", "− ")
    typed = words(pool.get("command_match")).strip("[] ")
    total = _numbers(pool.get("final_result"))
    shown = literal(" ".join(": ".join(filter(None, (typed, how))).split()) or "Roll")
    return imported_roll(shown + (f" = **{literal(total)}**" if total else ""))
