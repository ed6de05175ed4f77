"""A door checks access before the campaign is locked, so a write must check again once it is."""

from io import BytesIO

import pytest

from pbp import access
from pbp.actions import characters, desk, notes, posts, reactions, safety
from pbp.errors import Forbidden, Missing
from pbp.reading.accounts import named
from pbp.reading.drafts import Submission
from pbp.reading.notes import note as find_note
from pbp.transfer import book, export

DEEDS = {
    "post": lambda reader, scene, **_: posts.submit(reader, scene, Submission("Hm."), posts.Nonce.of(None)),
    "react": lambda reader, post, **_: reactions.react(reader, post, "agree", on=False),
    "flag": lambda reader, post, **_: desk.request(reader, post, "flag", ""),
    "pause": lambda reader, scene, **_: safety.pause(reader, scene),
    "write a note": lambda reader, **_: notes.write(reader, "Loot", "Rope"),
    "change the note": lambda reader, note, **_: notes.change(reader, note, words="Oil"),
    "create": lambda reader, **_: characters.create(reader, "Moth"),
    "rename": lambda reader, character, **_: characters.change(reader, character, "Moth"),
    "export": lambda reader, **_: export.write(reader, BytesIO()),
    "print": lambda reader, **_: book.write(reader, book.Edition(), BytesIO()),
}


@pytest.mark.parametrize(
    ("change", "refusal", "deeds"),
    [
        (("DELETE", "/scenes/{crypt}/members/{member}", {}), Missing, ["post", "react", "flag", "pause"]),
        (("DELETE", "{path}/members/{member}", {}), Missing, ["write a note", "export", "print"]),
        (("PATCH", "{path}/members/{member}", {"role": "spectator"}), Forbidden, ["create", "rename"]),
        (("PATCH", "/notes/{note}", {"gm_only": True}), Missing, ["change the note"]),
        (("DELETE", "/notes/{note}", {}), Missing, ["change the note"]),
    ],
    ids=["unseated", "removed", "made a spectator", "note taken away", "note deleted"],
)
def test_somebody_who_loses_access_while_their_request_waits_is_refused(table, change, refusal, deeds):
    crypt = table.open_scene("The crypt", members=[table.player.member])
    post = table.gm.post(crypt, "Bones.")["id"]
    note = table.player.api("POST", f"{table.path}/notes", title="Map", text="North.")["id"]
    method, address, body = change

    def overtaken(deed=None, *others):
        """Each request has its own database session, and has loaded its rows before the change is made."""
        with table.app.app_context():
            if deed is None:
                names = {"crypt": crypt, "member": table.player.member, "path": table.path, "note": note}
                table.gm.api(method, address.format(**names), **body)
                return
            reader, found = find_note(named("Player").id, note)
            rows = {"scene": access.scene_in(reader, crypt), "post": access.post_in(reader, post), "note": found}
            rows["character"] = access.character_in(reader, table.player.character)
            overtaken(*others)
            with pytest.raises(refusal):
                DEEDS[deed](reader, **rows)

    overtaken(*deeds)
