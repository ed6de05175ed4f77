"""The fields of sheets and campaign options. One description checks a value, reads its form and words its changes.

A refusal's `field` is the path of the value at fault, such as `spells.2.cost`, which is also its name in the form.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, ClassVar

from pbp import text
from pbp.dice.characters import fold
from pbp.errors import Refusal
from pbp.rules.names import LONGEST_NAME, among, either, key, like

Form = Mapping[str, Sequence[str]]
LARGEST = 1_000_000_000


def typed(form: Form, path: str) -> str:
    return (form.get(path) or [""])[0].strip()


@dataclass(frozen=True)
class Field:
    # Picks the widget that shows it.
    kind: ClassVar[str]
    key: str
    label: str
    hint: str = ""

    def check(self, value: Any, path: str) -> Any:
        """The value as it is stored. None stands for one that was left out."""
        raise NotImplementedError

    def read(self, form: Form, path: str) -> Any:
        """The value as typed, unchecked, so that a refused form can show it again."""
        return typed(form, path)

    def say(self, value: Any) -> str:
        return str(value)

    def changes(self, old: Any, new: Any, label: str) -> Iterator[str]:
        if old != new and (old or new):
            was, now = ("" if value in (None, "") else self.say(value) for value in (old, new))
            yield f"{label}: {was} → {now or 'none'}" if was else f"{label}: {now}"

    def refuse(self, wanted: str, path: str) -> Refusal:
        return Refusal(f"{self.label} must be {wanted}.", field=path)


@dataclass(frozen=True)
class Text(Field):
    kind = "text"
    _: KW_ONLY
    limit: int = LONGEST_NAME
    required: bool = False
    default: str = ""
    suggestions: Sequence[str] = ()

    def check(self, value: Any, path: str) -> str:
        if not isinstance(value, str | None):
            raise self.refuse("text", path)
        missing = f"{self.label} is missing." if self.required else None
        return text.line(value or self.default, path, self.limit, missing)


@dataclass(frozen=True)
class Prose(Field):
    kind = "prose"

    def check(self, value: Any, path: str) -> str:
        if not isinstance(value, str | None):
            raise self.refuse("text", path)
        return text.prose(value or "", path, 20_000).strip()

    def changes(self, old: Any, new: Any, label: str) -> Iterator[str]:
        if (old or "") != (new or ""):
            yield f"{label}: {'written' if not old else 'edited' if new else 'cleared'}"


@dataclass(frozen=True)
class Number(Field):
    kind = "number"
    _: KW_ONLY
    low: int = -LARGEST
    high: int = LARGEST
    default: int | None = 0
    required: bool = False

    def check(self, value: Any, path: str) -> int | None:
        if value is None and not self.required:
            return self.default
        if isinstance(value, bool) or not isinstance(value, int):
            raise self.refuse("a whole number", path)
        if not self.low <= value <= self.high:
            raise self.refuse(f"from {self.low:,} to {self.high:,}", path)
        return value

    def read(self, form: Form, path: str) -> int | str | None:
        digits = re.fullmatch(r"([+-]?) *([0-9]{1,15})", fold(typed(form, path)).strip())
        return int(digits[1] + digits[2]) if digits else typed(form, path) or None


@dataclass(frozen=True)
class Flag(Field):
    kind = "flag"

    def check(self, value: Any, path: str) -> bool:
        if not isinstance(value, bool | None):
            raise self.refuse("true or false", path)
        return bool(value)

    def read(self, form: Form, path: str) -> bool:
        return bool(typed(form, path))

    def say(self, value: Any) -> str:
        return "yes" if value else "no"


@dataclass(frozen=True)
class Choice(Field):
    kind = "choice"
    _: KW_ONLY
    choices: Mapping[str, str]
    default: str = ""
    # Shows every choice at once.
    spread: bool = False

    def check(self, value: Any, path: str) -> str:
        found = among(value or self.default, self.choices) if isinstance(value, str | None) else None
        if found is None:
            raise self.refuse(either(f"“{choice}”" for choice in self.choices), path)
        return found

    def say(self, value: Any) -> str:
        return self.choices.get(value, str(value))


@dataclass(frozen=True)
class Names(Field):
    """A list of short texts. With `groups`, they are ticked from those on offer."""

    kind = "names"
    _: KW_ONLY
    most: int = 100
    limit: int = LONGEST_NAME
    default: Sequence[str] = ()
    groups: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # Whether a comma parts two entries, as a new line always does.
    commas: bool = True

    def check(self, value: Any, path: str) -> list[str]:
        value = list(self.default) if value is None else value
        if not isinstance(value, list) or not all(isinstance(each, str) for each in value):
            raise self.refuse("a list of names", path)
        if len(value) > self.most:
            raise self.refuse(f"a list of at most {self.most}", path)
        names = [text.line(each, path, self.limit) for each in value]
        return list({key(name): self.offered(name, path) for name in names if name}.values())

    def offered(self, name: str, path: str) -> str:
        choices = [each for group in self.groups.values() for each in group]
        found = among(name, choices) if self.groups else name
        if not found:
            question = f" Did you mean {either(near)}?" if (near := like(name, choices)) else ""
            raise Refusal(f"{self.label}: “{name}” is not on this campaign’s list.{question}", field=path)
        return found

    def read(self, form: Form, path: str) -> list[str]:
        if self.groups:
            return list(form.get(path, ()))
        entries = re.split(r"[\r\n,;]" if self.commas else r"[\r\n]", typed(form, path))
        return [entry.strip() for entry in entries if entry.strip()]

    def changes(self, old: Any, new: Any, label: str) -> Iterator[str]:
        for verb, these, those in (("added", new, old), ("removed", old, new)):
            if names := [name for name in these or () if name not in (those or ())]:
                yield f"{label}: {verb} {', '.join(names)}"
