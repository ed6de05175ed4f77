"""A character at a table, with no database."""

import pytest

from pbp import dice
from pbp.errors import Refusal
from pbp.rules import SYSTEMS, Actor, Context


class Game:
    """Wren has the sheet. Tam, Oriel and Brack are at the table, and they have met the GM's Troll King."""

    def __init__(self, rules, sheet=None, options=None, tam=None):
        self.system = SYSTEMS[rules]
        self.options = self.system.check_options(options or {})
        self.sheet = self.checked(sheet or {})
        wren = Actor("wren", "Wren", self.sheet)
        self.cast = [
            wren,
            Actor("tam", "Tam Underbough", self.checked(tam or {})),
            Actor("oriel", "Oriel", self.checked({})),
            Actor("brack", "Brack", self.checked({})),
            Actor("troll", "Troll King", self.checked({}), npc=True),
        ]
        self.context = Context(wren, self.options, lambda: self.cast)

    def checked(self, sheet, name="Wren"):
        return self.system.check_sheet(sheet, name, self.options)

    def attempt(self, token):
        (attempt,) = self.system.interpret(token, self.context)
        return attempt

    def refusal(self, token):
        with pytest.raises(Refusal) as caught:
            self.system.interpret(token, self.context)
        return caught.value

    def fixes(self, token):
        return [fix.apply(token).strip() for fix in self.refusal(token).fixes]

    def toggles(self, token):
        return {toggle.label: toggle for toggle in self.attempt(token).toggles}

    def answers(self, asked, token):
        return self.system.answers(asked, token, self.context)


def total(attempt, *faces):
    left = list(faces)
    result = dice.evaluate(attempt.roll, lambda sides: left.pop(0))
    assert not left
    return result.total
