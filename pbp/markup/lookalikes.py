"""Refuses what only looks like a secret, since it would otherwise be published."""

import re

from pbp.errors import Fix, Refusal
from pbp.markup.names import GMS, Cast, folded
from pbp.markup.rolls import COMMANDS
from pbp.markup.syntax import DICE, INVISIBLE, TAGS, as_plain_text
from pbp.markup.typos import intended

# Other sites' words for a secret.
_SECRET_WORDS = frozenset(
    "private note secret whisper hidden hide priv pvt pm dm gm gmonly dmonly w tell msg message aside".split()  # noqa: SIM905
)
_SECRET_COMMANDS = _SECRET_WORDS - {"note", "hide", "hidden", "tell", "message", "aside"}
_UNBUILT = ("language", "lang", "clue")
_HARMLESS_TAGS = frozenset(TAGS) - {"private", "note"} | {"colour"}
_HARMLESS_COMMANDS = frozenset(("me", "ooc", *COMMANDS))

_WORD = rf"[^\W\d_][\w{INVISIBLE}]{{0,30}}+"
_SUSPECT = re.compile(
    r"\\[\\\[/<({!]"
    rf"|(?P<bracket>[\[［【])\s{{0,9}}(?P<closer>[/\\] ?)?@?(?P<tag>{_WORD})(?=(?P<rest>[^\[\]］】\n\0]{{0,200}}+))"
    rf"|(?P<slash>[/!／])(?<![\w/.:]/)(?P<command>{_WORD})(?![/\w])"
    r"|(?P<other>[<({] ?(?:/(?:private|note) ?[>)}]|(?:private|note) ?=|private (?:to|for) [^:\n]{1,60}:)"
    r"|[<{]private[>}])",
    re.IGNORECASE,
)
_TO = re.compile(r"(?:only +)?(?:to|for)\b|@", re.IGNORECASE)
_ONLY = re.compile(r"(.+?)(?:['’]s? eyes)?[ -]only", re.IGNORECASE)
_LINE_START = re.compile(rf"(?:\A|\n)(?:[^\S\n]|[\0{INVISIBLE}])*\Z")


def check_lookalikes(text: str, cast: Cast) -> None:
    """`text` is one passage, or the post around its passages, with the rolls and passages in it blanked out."""
    for match in _SUSPECT.finditer(text):
        if match["tag"]:
            _check_tag(match, cast)
        elif match["command"]:
            _check_command(match, cast)
        elif match["other"]:
            raise Refusal(
                "Private passages take square brackets: [private=Name]…[/private]. As it is, everyone would read this.",
                span=match.span(),
                fixes=[_rest_private(text, match.start(), match.start(), ""), as_plain_text(match.start())],
            )


def _check_tag(match: re.Match[str], cast: Cast) -> None:
    word, rest, text = folded(match["tag"]), match["rest"], match.string
    end = match.end("rest")
    if word in _HARMLESS_TAGS or text.startswith(("](http", "](/"), end):
        return
    if (
        text.startswith("[[", match.start() - 1, match.start() + 1)
        and word in ("secret", "blind")
        and DICE.search(rest)
    ):
        raise Refusal(
            "This hidden roll is never closed, so everyone would read it. End it with ]].",
            span=(match.start() - 1, end),
            fixes=[Fix("Close the roll", end, end + text.startswith("]", end), "]]"), as_plain_text(match.start())],
        )
    meant = intended(word)
    if match["closer"]:
        if not rest.strip() and (meant or word in _SECRET_WORDS or word in _UNBUILT or word in GMS):
            raise _refusal(match, "", cast)
        return
    if (meant or word) in _UNBUILT and rest.lstrip().startswith("="):
        raise _refusal(match, "", cast, f"[{meant or word}] passages are not available yet")
    names = _addressed(match, word, meant, cast)
    if names is not None:
        raise _refusal(match, names, cast)


def _addressed(match: re.Match[str], word: str, meant: str | None, cast: Cast) -> str | None:
    """Whom an opening tag seems to be for (empty for the GMs), or None if it is prose."""
    head, colon, said = match["rest"].partition(":")
    head = head.strip()
    secret = bool(meant) or word in _SECRET_WORDS
    if head.startswith("="):
        names = head[1:].strip()
        return names if (secret and len(word) > 2 and word != "hidden") or cast.knows(names) else None
    whole = f"{match['tag']}{match['rest'].partition(':')[0]}".strip()
    if (to := _TO.match(whole)) and cast.knows(names := _without_only(whole[to.end() :])):
        return names
    if (only := _ONLY.fullmatch(whole)) and cast.knows(only[1]):
        return only[1]
    if to := _TO.match(head):
        names = _without_only(head[to.end() :])
        # "[Damage to Wren: 5]" and "[turns to Wren]" tell her nothing.
        speaks = secret or (colon and said.strip()[:1].isalpha())
        return names if meant == "private" or (speaks and cast.knows(names)) else None
    if not head:
        if colon and secret and cast.knows(said):
            return said.strip()
        if meant in ("private", "note") and not (colon and word == "note"):
            return ""
        if colon and (word in _SECRET_COMMANDS or word in GMS):
            return ""
        if _closer(match) and (secret or cast.knows(whole)):
            return "" if secret else whole
        return whole if colon and "@" in match[0] and cast.knows(whole) else None
    if secret and (cast.knows(names := head.lstrip("-–—,;+ ")) or _closer(match)):
        return names
    if meant == "private" and match["tag"].islower() and not head[0].islower():
        return head
    return None


def _without_only(names: str) -> str:
    only = _ONLY.fullmatch(names.strip())
    return only[1] if only else names.strip()


def _closer(match: re.Match[str]) -> tuple[int, int] | None:
    text = match.string
    for word in dict.fromkeys((match["tag"], match["tag"].lower(), match["tag"].upper(), match["tag"].title())):
        if (at := text.find(f"[/{word}]", match.end())) >= 0:
            return at, at + len(word) + 3
    return None


def _refusal(match: re.Match[str], names: str, cast: Cast, why: str = "") -> Refusal:
    text, start, end = match.string, match.start(), match.end("rest")
    closed = text.startswith(("]", "］", "】"), end)
    end += closed
    kind = "note" if intended(folded(match["tag"])) == "note" else "private"
    names = names if cast.knows(names) else ""
    opening, label = _opening(kind, names)
    head, colon, said = match["rest"].partition(":")
    if match["closer"]:
        fix = Fix("Make all before it private to the GMs", 0, end, f"[private]{text[:start]}[/private]")
    elif closer := _closer(match):
        fix = Fix(label, start, closer[1], f"{opening}{text[end : closer[0]]}[/{kind}]")
    elif colon and closed and said.strip() not in ("", names) and not why:
        fix = Fix(label, start, end, f"{opening}{said.strip()}[/{kind}]")
    else:
        fix = _rest_private(text, start, end if closed else match.end() + len(head + colon), names)
    why = why or f"{text[start : min(end, match.end() + len(head + colon) + 1)].strip()} looks private but is not"
    return Refusal(
        f"{why}, so everyone would read this. To keep it secret, write [private=Name]…[/private].",
        span=(start, end),
        fixes=[
            fix,
            as_plain_text(start) if match["bracket"] == "[" else Fix("Show it to everyone", start, start + 1, "\\["),
        ],
    )


def _check_command(match: re.Match[str], cast: Cast) -> None:
    word, text, start = folded(match["command"]), match.string, match.start()
    if word in _HARMLESS_COMMANDS:
        return
    secret = word in _SECRET_COMMANDS or intended(word) in ("whisper", "private")
    starts_line = _LINE_START.search(text, max(0, start - 200), start)
    if not secret and not (starts_line and match["slash"] != "!") and word != "tell":
        return
    if match["slash"] == "!" and not starts_line:
        return
    line = text[match.end() : match.end() + 120].partition("\n")[0]
    said = line.lstrip(" \t:=\u00a0").removeprefix("to ")
    names = said[: cast.leading(said)] if said.strip() else ""
    # A space may be missing, as in "/wWren".
    if not names and starts_line and word.startswith("w") and match["command"][1:2].isupper():
        secret = secret or cast.knows(match["command"][1:])
    if not names and not (secret and starts_line):
        return
    end = match.end() + (len(line) - len(said) + len(names) if names else 0)
    if word in ("w", "whisper") and match["slash"] == "/" and text[:start].strip():
        message = "/w whispers only at the very start of a post. Here, write [private=Name]…[/private]."
    else:
        message = f"{match[0]} is not a command here, so everyone would read this. To whisper, start with /w Name."
    plain = as_plain_text(start) if match["slash"] != "／" else Fix("Show it to everyone", start, start + 1, "\\/")
    raise Refusal(message, span=(start, end), fixes=[_rest_private(text, start, end, names), plain])


def _opening(kind: str, names: str) -> tuple[str, str]:
    """An opening tag, and the label of the fix that writes it."""
    if not names or folded(names) in GMS:
        return f"[{kind}]", "Make it private to the GMs"
    return f"[{kind}={names}]", f"Make it private to {names}"


def _rest_private(text: str, start: int, end: int, names: str) -> Fix:
    """Nothing says where the secret ends, so it runs on to the end."""
    opening, label = _opening("private", names)
    rest = re.sub(r"\[/(?:private|note)\]", "", text[end:].lstrip(" :"))
    return Fix(f"{label}, from here on", start, len(text), f"{opening}{rest}{' ' * rest.endswith(chr(92))}[/private]")
