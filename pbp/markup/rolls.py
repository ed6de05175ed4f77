"""Finds the rolls in a text, in every spelling. What their dice mean is for the caller to say."""

import re
from collections.abc import Iterator

from pbp.errors import Fix, Refusal
from pbp.markup.limits import MAX_NUMBER, MAX_TOKEN
from pbp.markup.parts import Audience, Ref, Secrecy, Token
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

Found = tuple[int, int, Token | Ref]


def scan_rolls(text: str) -> Iterator[re.Match[str]]:
    """Every roll that is outside code and has no backslash."""
    return (match for match in _ROLL.finditer(text) if match["roll"]) if _ANY.search(text) else iter(())


def start_of(match: re.Match[str]) -> int:
    return match.start("slash" if match["slash"] else "roll")


def read_roll(match: re.Match[str], offset: int, audience: Audience | None) -> Found:
    """The roll and its place in a post, in which the text that was scanned starts at `offset`."""
    start, end = offset + start_of(match), offset + match.end()
    group = next(name for name in ("inline", "tagged", "line") if match[name])
    inside = match[group]
    if SLOT in match[0]:
        raise Refusal(
            "A private passage cannot stand inside a roll. Put the roll inside it instead.", span=(start, end)
        )
    if "[[" in inside:
        raise Refusal("A roll cannot stand inside another. Write it as one, as in [[1d20+1d4]].", span=(start, end))
    if group == "inline" and (ref := _REF.fullmatch(inside)):
        if len(ref[1]) > 10 or not 0 < int(ref[1]) <= MAX_NUMBER:
            raise Refusal("No roll has that number.", span=(start, end))
        cited = Ref(int(ref[1]))
        if match[0] != cited.source:
            fix = Fix(f"Cite roll {cited.number}", start, end, cited.source)
            raise Refusal(f"To cite that roll, write {cited.source}.", span=(start, end), fixes=[fix])
        return start, end, cited

    typed = inside.strip()
    if len(typed) > MAX_TOKEN:
        raise Refusal(f"A roll can be {MAX_TOKEN} characters long, with its label.", span=(start, end))
    at = offset + match.start(group) + len(inside) - len(inside.lstrip())
    label = unquoted(match["label"] or "") or None
    first, last, own_label, words = _secret_words(typed)
    words += [word.lower() for word in _BRACKETED.findall(typed)]
    if label:
        words += _secret_words(label)[3]
    if (command := (match["command"] or "").lower()) in SECRET_COMMANDS:
        words.append(SECRET_COMMANDS[command])
    if first >= last:
        raise Refusal("Say what to roll, as in [[secret 1d20+5]].", span=(start, end))
    if not words:
        _check_misspelt(typed, at)
    secrecy: Secrecy | None = "blind" if "blind" in words else "secret" if words else None
    source = match.string[start - offset : end - offset]
    return start, end, Token(typed[first:last], at + first, label or own_label, typed, secrecy, audience, source)


def _secret_words(typed: str) -> tuple[int, int, str | None, list[str]]:
    """Where the dice start and end once `secret` and `blind` are off, a label that held one, and the words."""
    start, end, label, words = 0, len(typed), None, []
    while first := _FIRST.match(typed, start):
        words.append(first[1].lower())
        # "Secret door: 1d20" is about a secret door, but "secret Perception: 1d20" is about Perception.
        named = _LABEL.match(typed, start)
        in_label = first[1].istitle() or typed[first.end() : first.end() + 1].islower()
        if named and in_label and named.end() > first.end() and DICE.match(typed, named.end()):
            start, label = named.end(), named[1].strip()
            break
        start = first.end()
    while last := _LAST.search(typed, max(start, end - 30), end):
        words.append(last[1].lower())
        whole, end = end, last.start()
        if comment := re.search(r"\s#\s*(?=\S)", typed[start:end]):
            end, label = start + comment.start(), label or typed[start + comment.end() : whole]
            break
    return start, start + len(typed[start:end].rstrip()), label, words


def _check_misspelt(typed: str, at: int) -> None:
    word = _MISSPELT.match(typed) or _MISSPELT.match(typed, typed.rfind(" ") + 1)
    if word and DICE.search(typed) and not (word.start() and "#" in typed):
        span = at + word.start(), at + word.end()
        raise Refusal(
            f"“{word[0]}” would not hide this roll. Write secret (you and the GMs see it) or blind (only the GMs do).",
            span=span,
            fixes=[Fix("Make it a secret roll", *span, "secret"), Fix("Make it a blind roll", *span, "blind")],
        )
