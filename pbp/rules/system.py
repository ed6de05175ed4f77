from dataclasses import dataclass
from typing import Any

from pbp import dice

Sheet = dict[str, Any]


@dataclass(frozen=True)
class System:
    """Plain dice and a sheet that is kept as given. A system overrides what it has rules for."""

    title: str
    narrator: str

    def check_sheet(self, sheet: Sheet) -> Sheet:
        return sheet

    def names(self, sheet: Sheet) -> dict[str, int | str]:
        """What a token may use in place of a number or a whole roll."""
        return {}

    def read(self, token: str, sheet: Sheet) -> tuple[dice.Roll, ...]:
        return dice.parse(token, self.names(sheet) or None)
