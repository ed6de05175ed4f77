import re
from pathlib import Path

from tests.support.cast import words
from tests.support.machine import ROOT


def test_a_marker_groups_scenes_under_its_recap_and_later_scenes_join_the_newest(table):
    path = f"/c/{table.id}/chapters"
    table.gm.send(path, title="Session 1", text="They **rowed** in.", scenes=[table.scene])
    table.gm.send(path, title="Session 2")
    table.open_scene("The sea wall")
    table.open_scene("Wren’s errand", members=[table.player.member])
    page = table.second.page(path)
    assert "Session 1 They rowed in. The drowned bell tower Session 2 The sea wall" in words(page)
    assert "errand" not in page
    change = re.search(r'href="([^"]*change=\w+)', table.gm.page(path))[1]
    assert [table.gm.page(each).count('name="title"') for each in (path, change)] == [1, 2]


def test_a_recap_cannot_hold_a_secret_and_keeps_its_text(table):
    for text in ("Then [private]the twist[/private]", "Then [private=Wren]the twist[/private]"):
        refused = table.gm.send(f"/c/{table.id}/chapters", title="One", text=text)
        assert refused.status_code == 422
        assert f"{text}</textarea>" in refused.text


def test_removing_a_marker_keeps_its_scenes(table):
    chapter = table.gm.api("POST", f"{table.path}/chapters", title="One", scenes=[table.scene])["id"]
    table.gm.send(f"/c/{table.id}/chapters/{chapter}/remove")
    [loose] = table.gm.api("GET", f"{table.path}/chapters")["chapters"]
    assert table.scene in loose["scenes"]


def test_only_the_rules_their_templates_and_the_demo_name_a_game():
    files = (path for folder in ("pbp", "templates") for path in (ROOT / folder).rglob("*"))
    sources = [path for path in files if path.suffix in (".py", ".html", ".js", ".css")]
    naming = {path for path in sources if any(name in path.read_text().lower() for name in ("awry", "fairyland"))}
    folders = {Path(*path.relative_to(ROOT).parts[:2]).as_posix() for path in naming}
    assert "pbp/rules" in folders
    assert folders <= {"pbp/rules", "pbp/demo", "templates/sheets"}
