"""Rule systems: what a sheet holds, and how a token and a sheet become plain dice."""

from pbp.rules import freeform
from pbp.rules.system import Sheet, System

SYSTEMS: dict[str, System] = {
    "freeform": freeform.SYSTEM,
    "magic-goes-awry": System("Magic Goes Awry", "Game manager"),
    "fairyland": System("Fairyland", "Master of Ceremonies"),
}

__all__ = ["SYSTEMS", "Sheet", "System"]
