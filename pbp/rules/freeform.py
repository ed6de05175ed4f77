"""Any dice game: a sheet of named numbers and named rolls."""

from typing import Any

from pbp.errors import Refusal
from pbp.rules.system import Sheet, System

MAX_NAMES = 300
PARTS = {
    "numbers": (dict, int, 'names and whole numbers, as in {"STR": 3}'),
    "rolls": (dict, str, 'names and rolls, as in {"longsword": "1d20+STR"}'),
    "languages": (list, str, "a list of names"),
    "notes": (str, str, "text"),
}


def _fits(value: Any, container: type, item: type) -> bool:
    items = value.values() if isinstance(value, dict) else value
    return type(value) is container and all(type(each) is item for each in items)


class Freeform(System):
    def check_sheet(self, sheet: Sheet) -> Sheet:
        for part, value in sheet.items():
            if part not in PARTS:
                raise Refusal(f"A sheet has no “{part}”. It may have {', '.join(PARTS)}.", field="sheet")
            container, item, wanted = PARTS[part]
            if not _fits(value, container, item):
                raise Refusal(f"The sheet's “{part}” must be {wanted}.", field="sheet")
        names = [name.casefold() for part in ("numbers", "rolls") for name in sheet.get(part, {})]
        if len(names) > MAX_NAMES:
            raise Refusal(f"A sheet can hold {MAX_NAMES} numbers and rolls.", field="sheet")
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise Refusal(f"The sheet names “{twice}” twice.", field="sheet")
        for name in sheet.get("rolls", {}):
            try:
                self.read(name, sheet)
            except Refusal as refusal:
                raise Refusal(f"The sheet's roll “{name}”: {refusal.message}", field="sheet") from None
        return sheet

    def names(self, sheet: Sheet) -> dict[str, int | str]:
        return {**sheet.get("numbers", {}), **sheet.get("rolls", {})}


SYSTEM = Freeform("Freeform", "Narrator")
