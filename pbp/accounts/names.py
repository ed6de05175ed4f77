"""Which names an account may have."""

import re

from pbp import text
from pbp.accounts.queries import find_user
from pbp.errors import Refusal
from pbp.models.accounts import name_key

RESERVED_NAMES = {"gm", "dm", "gms", "narrator"}


def checked_name(name: str, field: str) -> str:
    """Returns a name tidied, or refuses one that cannot be seen or that holds a character which markup uses."""
    name = text.line(name, field, 40, "Choose a name.")
    if re.search(r"[\[\],:=\"“”<>\\/@#]", name):
        raise Refusal("A name cannot hold brackets, quotes or any of , : = / \\ @ #", field=field)
    # The key leaves out the joiners that emoji and Persian need, which do not count as printable.
    visible = name_key(name)
    if not visible:
        raise Refusal("Choose a name that can be seen.", field=field)
    for character in visible:
        if not character.isprintable():
            raise Refusal(f"A name cannot hold the character U+{ord(character):04X}.", field=field)
    return name


def ensure_name_is_free(name: str, field: str) -> None:
    """Refuses a name that is reserved, or that an account has already."""
    if find_user(name) or name_key(name) in RESERVED_NAMES:
        raise Refusal(f"The name “{name}” is taken. Choose another.", field=field)
