"""Finds the rolls in a text, in every spelling. What their dice mean is for the caller to say."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pbp.errors import Fix, Refusal
from pbp.markup.limits import MAX_NUMBER, MAX_TOKEN
from pbp.markup.parts import Audience, Part, Ref, Secrecy, Token
from pbp.markup.syntax import CODE, DICE, ESCAPE, SLOT, scanner, unquoted

# Roll20's and Foundry's commands for rolls that the table does not see.
SECRET_COMMANDS: dict[str, Secrecy] = {
    **dict.fromkeys(("gmroll", "gmr", "gr", "selfroll", "sr"), "secret"),
    **dict.fromkeys(("blindroll", "broll", "br"), "blind"),
}
COMMANDS = ("roll", "r", *SECRET_COMMANDS)

_FLAT = r"[^\[\]\n]"
_ROLL = scanner(
    "\\`[",
    rf"{ESCAPE}|{CODE}"
    rf"|(?P<roll>\[\[(?!\[| ?ooc\b| *+\]\])(?P<inline>(?:{_FLAT}++|\[(?:{_FLAT}++|\[{_FLAT}*+\])*+\])++)\]\]"
    rf"|\[(?:dice|roll)(?: ?= ?(?P<label>(?:{_FLAT}|\[{_FLAT}*+\]){{0,200}}+))?\]\s*+"
    r"(?P<tagged>(?:[^\[\]\n]++|\[(?!/|dice\b|roll\b)[^\[\]\n]*+\])++)\s*+\[/(?:dice|roll)\]"
    rf"|^[^\S\n]*+(?P<slash>[/!])(?P<command>{'|'.join(COMMANDS)})(?:[^\S\n]++|(?=\d*+d\d))(?!.*\[\[)"
    r"(?P<line>(?:[^\S\n]*+(?:[^\s\0\[]++|\[(?!/)))++))",
)
_ANY = re.compile(r"\[\[|\[(?:dice|roll)|[/!](?:r|[gsb]\w*r\b|\w+roll)", re.IGNORECASE)
_REF = re.compile(r"\s*#\s*([0-9]+)\s*")
_FIRST = re.compile(r"[(\[]?(secret|blind)[)\]]?(?:\s*[:,]\s*|\s+|\Z)", re.IGNORECASE)
_LAST = re.compile(r"(?:[\s,#]+\(?|[\s,#]*[(\[])(secret|blind)[)\]]?[.!]?\Z", re.IGNORECASE)
_BRACKETED = re.compile(r"[(\[](secret|blind)[)\]]", re.IGNORECASE)
_LABEL = re.compile(r"([^:#,;\d]+):\s*")
_MISSPELT = re.compile(
    r"(?:\A|(?<=\s))(?:private|hidden|(?:(?:to|for) (?:the )?)?[gd]m(?: only)?"
    r"|secretly|secrte|sercet|secert|scret|secet|secrt|sceret|secre|seceret"
    r"|blnid|bilnd|blidn|blnd)(?:\Z|(?=\s*:|\s+\d*d\d))",
    re.IGNORECASE,
)


class Located(NamedTuple):
    """A part of a post, with the offsets between which it was typed."""

    start: int
    end: int
    part: Part


class _Stripped(NamedTuple):
    """Where a roll's dice start and end once `secret` and `blind` are off, a label that held one, and those words."""

    start: int
    end: int
    label: str | None
    words: list[str]


def scan_rolls(text: str) -> Iterator[re.Match[str]]:
    """Find every roll that is outside code and has no backslash before it."""
    if not _ANY.search(text):
        return iter(())
    return (match for match in _ROLL.finditer(text) if match["roll"])


def start_of(match: re.Match[str]) -> int:
    """Where a roll from `scan_rolls` starts, not counting the spaces before a command."""
    return match.start("slash" if match["slash"] else "roll")


def read_roll(match: re.Match[str], offset: int, audience: Audience | None) -> Located:
    """Read a match from `scan_rolls` as a token or a reference. The scanned text starts at `offset` in the post."""
    start = offset + start_of(match)
    end = offset + match.end()
    span = (start, end)
    group = next(name for name in ("inline", "tagged", "line") if match[name])
    inside = match[group]
    if SLOT in match[0]:
        raise Refusal("A private passage cannot stand inside a roll. Put the roll inside it instead.", span=span)
    if "[[" in inside:
        raise Refusal("A roll cannot stand inside another. Write it as one, as in [[1d20+1d4]].", span=span)
    if group == "inline" and (ref := _REF.fullmatch(inside)):
        return Located(start, end, _read_ref(ref[1], match[0], span))

    typed = inside.strip()
    if len(typed) > MAX_TOKEN:
        raise Refusal(f"A roll can be {MAX_TOKEN} characters long, with its label.", span=span)
    typed_start = offset + match.start(group) + len(inside) - len(inside.lstrip())
    tag_label = unquoted(match["label"] or "")
    stripped = _strip_secrecy(typed)
    if stripped.start >= stripped.end:
        raise Refusal("Say what to roll, as in [[secret 1d20+5]].", span=span)
    words = stripped.words + [word.lower() for word in _BRACKETED.findall(typed)]
    if tag_label:
        words += _strip_secrecy(tag_label).words
    command = (match["command"] or "").lower()
    if command in SECRET_COMMANDS:
        words.append(SECRET_COMMANDS[command])
    secrecy: Secrecy | None = None
    if words:
        secrecy = "blind" if "blind" in words else "secret"
    else:
        _check_misspelt(typed, typed_start)
    token = Token(
        text=typed[stripped.start : stripped.end],
        start=typed_start + stripped.start,
        label=tag_label or stripped.label,
        typed=typed,
        secrecy=secrecy,
        audience=audience,
        source=match.string[start - offset : end - offset],
    )
    return Located(start, end, token)


def _read_ref(digits: str, source: str, span: tuple[int, int]) -> Ref:
    if len(digits) > 10 or not 0 < int(digits) <= MAX_NUMBER:
        raise Refusal("No roll has that number.", span=span)
    ref = Ref(int(digits))
    if source != ref.source:
        fix = Fix(f"Cite roll {ref.number}", *span, ref.source)
        raise Refusal(f"To cite that roll, write {ref.source}.", span=span, fixes=[fix])
    return ref


def _strip_secrecy(typed: str) -> _Stripped:
    """Take `secret` and `blind` off both ends of a roll."""
    start = 0
    end = len(typed)
    label = None
    words = []
    while first := _FIRST.match(typed, start):
        words.append(first[1].lower())
        # "Secret door: 1d20" is about a secret door, but "secret Perception: 1d20" is about Perception.
        named = _LABEL.match(typed, start)
        in_label = first[1].istitle() or typed[first.end() : first.end() + 1].islower()
        if named and in_label and named.end() > first.end() and DICE.match(typed, named.end()):
            start = named.end()
            label = named[1].strip()
            break
        start = first.end()
    while last := _LAST.search(typed, max(start, end - 30), end):
        words.append(last[1].lower())
        word_end = end
        end = last.start()
        if comment := re.search(r"\s#\s*(?=\S)", typed[start:end]):
            end = start + comment.start()
            label = label or typed[start + comment.end() : word_end]
            break
    return _Stripped(start, start + len(typed[start:end].rstrip()), label, words)


def _check_misspelt(typed: str, at: int) -> None:
    """Refuse a roll with a word such as `private` or `secrte`, which was meant to hide it and would not."""
    word = _MISSPELT.match(typed) or _MISSPELT.match(typed, typed.rfind(" ") + 1)
    if word and DICE.search(typed) and not (word.start() and "#" in typed):
        span = at + word.start(), at + word.end()
        raise Refusal(
            f"“{word[0]}” would not hide this roll. Write secret (you and the GMs see it) or blind (only the GMs do).",
            span=span,
            fixes=[Fix("Make it a secret roll", *span, "secret"), Fix("Make it a blind roll", *span, "blind")],
        )
