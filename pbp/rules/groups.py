"""Fields that hold other fields."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from pbp.errors import Refusal
from pbp.rules.fields import Choice, Field, Flag, Form, Number, Text
from pbp.rules.names import either, key, like


def within(path: str, part: str | int) -> str:
    return f"{path}.{part}" if path else str(part)


@dataclass(frozen=True)
class Record(Field):
    kind = "record"
    _: KW_ONLY
    fields: Sequence[Field]

    def check(self, value: Any, path: str = "") -> dict[str, Any]:
        keys = [each.key for each in self.fields]
        if not isinstance(value, dict | None):
            raise self.refuse(f"an object with any of {', '.join(keys)}", path)
        given = {key(name): part for name, part in (value or {}).items()}
        if len(given) < len(value or {}):
            raise self.refuse("an object that names each thing once", path)
        if stray := [name for name in given if name not in keys]:
            name = ascii(stray[0][:60])[1:-1]
            help_ = f"Did you mean {either(near)}?" if (near := like(name, keys)) else f"It has {', '.join(keys)}."
            raise Refusal(f"{self.label}: there is no “{name}”. {help_}", field=path or None)
        return {each.key: each.check(given.get(each.key), within(path, each.key)) for each in self.fields}

    def read(self, form: Form, path: str = "") -> dict[str, Any]:
        return {each.key: each.read(form, within(path, each.key)) for each in self.fields}

    def changes(self, old: Any, new: Any, label: str = "") -> Iterator[str]:
        for each in self.fields:
            name = f"{label}, {each.label}" if label else each.label
            yield from each.changes((old or {}).get(each.key), (new or {}).get(each.key), name)


def record(fields: Sequence[Field], label: str = "") -> Record:
    """For checking, reading or comparing several fields at once."""
    return Record("", label, fields=fields)


class Capped(int):
    """A counter's number that nobody typed: the form held a higher one, which came down to the maximum."""


@dataclass(frozen=True)
class Gauge(Record):
    """A counter. Either number stands in for the other when that is left out."""

    _: KW_ONLY
    default: int = 0
    fields: Sequence[Field] = (
        Number("max", "Maximum", low=0, default=None),
        Number("current", "Now", low=0, default=None),
    )

    def check(self, value: Any, path: str = "") -> dict[str, Any]:
        given = super().check({"max": value} if type(value) is int else value, path)
        most = next(each for each in (given["max"], given["current"], self.default) if each is not None)
        current = most if given["current"] is None else given["current"]
        if current > most:
            raise Refusal(f"{self.label} cannot be above its maximum of {most}.", field=within(path, "current"))
        return {**given, "current": current, "max": most}

    def read(self, form: Form, path: str = "") -> dict[str, Any]:
        """Lowering the maximum in a form takes the counter down with it."""
        value = super().read(form, path)
        pair = value["current"], value["max"]
        if all(isinstance(each, int) for each in pair) and value["current"] > value["max"] >= 0:
            return value | {"current": Capped(value["max"])}
        return value

    def say(self, value: Any) -> str:
        return f"{value['current']}/{value['max']}"

    def changes(self, old: Any, new: Any, label: str = "") -> Iterator[str]:
        if not old or self.say(old) != self.say(new):
            yield from Field.changes(self, old, new, label)
        if old:
            yield from record(self.fields[2:]).changes(old, new, label)


@dataclass(frozen=True)
class Rows(Field):
    """A list of records, each with a name."""

    kind = "rows"
    _: KW_ONLY
    fields: Sequence[Field]
    most: int = 100
    unique: bool = True

    def rows(self, value: Any) -> list[Any]:
        return list(value or ())

    def check(self, value: Any, path: str) -> Any:
        if not isinstance(value, list | None):
            raise self.refuse("a list", path)
        if len(value or ()) > self.most:
            raise self.refuse(f"a list of at most {self.most}", path)
        one, seen = record(self.fields, self.label), set()
        rows = [one.check(row, within(path, place)) for place, row in enumerate(value or ())]
        for place, row in enumerate(rows):
            if self.unique and key(row["name"]) in seen:
                raise Refusal(f"{self.label}: “{row['name']}” is there twice.", field=f"{path}.{place}.name")
            seen.add(key(row["name"]))
        return rows

    def read(self, form: Form, path: str) -> list[Any]:
        numbered = re.compile(rf"{re.escape(path)}\.([0-9]{{1,4}})\.")
        places = sorted({int(found[1]) for name in form if (found := numbered.match(name))})
        kept = (within(path, place) for place in places if f"{path}.{place}.remove" not in form)
        rows = (self.read_row(form, each) for each in kept)
        # A menu always has a value, so it cannot show that a row is in use.
        written = [each.key for each in self.fields if not isinstance(each, Choice | Flag)]
        return Typed(row for row in rows if any(row[name] not in (None, "") for name in written))

    def changes(self, old: Any, new: Any, label: str) -> Iterator[str]:
        before, after = ({row["name"]: row for row in self.rows(value)} for value in (old, new))
        for verb, these, those in (("added", after, before), ("removed", before, after)):
            if names := [self.brief(row) for name, row in these.items() if name not in those]:
                yield f"{label}: {verb} {', '.join(names)}"
        for name in after:
            if name in before:
                yield from self.row_changes(before[name], after[name])

    def read_row(self, form: Form, path: str) -> dict[str, Any]:
        return record(self.fields).read(form, path)

    def brief(self, row: dict[str, Any]) -> str:
        return str(row["name"])

    def row_changes(self, old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
        return record(self.fields).changes(old, new, new["name"])


class Typed(list[Any]):
    """Rows from a form, which may repeat a name where an object could not."""


@dataclass(frozen=True)
class Table(Rows):
    """Rows that are stored as an object by name. `fields` is the name and then the value, or a gauge's fields."""

    _: KW_ONLY
    gauge: Gauge | None = None

    def rows(self, value: Any) -> list[Any]:
        if not isinstance(value, dict):
            return list(value or ())
        if self.gauge:
            return [
                {**(each if isinstance(each, dict) else {"max": each}), "name": name} for name, each in value.items()
            ]
        return [{"name": name, "value": each} for name, each in value.items()]

    def check(self, value: Any, path: str) -> dict[str, Any]:
        if not isinstance(value, dict | Typed | None):
            raise self.refuse("an object of names and values", path)
        rows = super().check(self.rows(value), path)
        if self.gauge:
            names = [row.pop("name") for row in rows]
            return {name: self.gauge.check(rows[place], within(path, place)) for place, name in enumerate(names)}
        return {row["name"]: row["value"] for row in rows}

    def read_row(self, form: Form, path: str) -> dict[str, Any]:
        return super().read_row(form, path) | (self.gauge.read(form, path) if self.gauge else {})

    def brief(self, row: dict[str, Any]) -> str:
        return f"{row['name']} ({self.gauge.say(row) if self.gauge else row['value']})"

    def row_changes(self, old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
        if self.gauge:
            return self.gauge.changes(old, new, new["name"])
        return self.fields[1].changes(old["value"], new["value"], new["name"])


@dataclass(frozen=True)
class Picks(Rows):
    """Rows that are ticked from those on offer, and not typed."""

    kind = "picks"
    _: KW_ONLY
    offer: Sequence[dict[str, Any]]

    def about(self, row: dict[str, Any]) -> str:
        told = (each for each in self.fields if each.key != "name" and row[each.key])
        return " · ".join(
            each.label if each.kind == "flag" else f"{each.label}: {each.say(row[each.key])}" for each in told
        )

    def check(self, value: Any, path: str) -> Any:
        offer = {key(row["name"]): row for row in self.offer}
        rows = super().check(value, path)
        if stray := [row["name"] for row in rows if key(row["name"]) not in offer]:
            choices = either(row["name"] for row in self.offer)
            raise Refusal(f"{self.label}: “{stray[0]}” is not on offer. Choose from {choices}.", field=path)
        return [dict(offer[key(row["name"])]) for row in rows]

    def read(self, form: Form, path: str) -> list[Any]:
        return [{"name": name} for name in form.get(path, ())]


@dataclass(frozen=True)
class Step:
    """One short page of the form for a sheet."""

    key: str
    title: str
    intro: str
    fields: Sequence[Field]

    def read(self, form: Form) -> dict[str, Any]:
        return record(self.fields).read(form)

    def check(self, typed: dict[str, Any]) -> dict[str, Any]:
        return record(self.fields, self.title).check(typed)


NAME = Text("name", "Name", required=True)
