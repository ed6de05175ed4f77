"""Exports that were made with --media."""

import json
import re

import pytest

from pbp.transfer.importing import zips
from pbp.transfer.sources import attachments
from tests.support.archives import packed
from tests.support.browser import sqlite_only
from tests.support.cast import Person, words
from tests.support.pictures import png
from tests.transfer.chats import ANA, AVRAE, BO, WREN, Game, channel, encoded, imported, said
from tests.transfer.test_backups import opened, pbp

MEDIA = "road.json_Files"


def attached(*urls):
    return [{"url": url, "fileName": re.sub(r".*[/\\]|-\w+(?=\.)", "", url)} for url in urls]


def export(*more):
    """As the exporter writes it on Windows."""
    road = [
        said(1, ANA, "The map:", attachments=attached(f"{MEDIA}\\map-1A2B3.png")),
        said(2, BO, "", embeds=[{"title": "", "images": [{"url": f"{MEDIA}\\café-9F9F9.png"}]}]),
        said(3, BO, "", attachments=attached(f"{MEDIA}\\sheet-AAAAA.json", f"{MEDIA}\\lost-BBBBB.png")),
        said(4, AVRAE, "", embeds=[{"title": "Wren rests", "thumbnail": {"url": f"{MEDIA}\\map-1A2B3.png"}}]),
        *more,
    ]
    cellar = [said(20, ANA, "", attachments=attached("cellar.json_Files\\SPOILER_trap-77777.png"))]
    return {
        "road.json": encoded(channel(road)),
        "cellar.json": encoded(channel(cellar, "2", "cellar", "GuildPrivateThread", "the-road")),
        f"{MEDIA}/map-1A2B3.png": png((40, 30)),
        f"{MEDIA}/cafe\u0301-9F9F9.png": png((50, 30)),
        f"{MEDIA}/sheet-AAAAA.json": b"{}",
        "cellar.json_Files/SPOILER_trap-77777.png": png((60, 30)),
    }


def pictures(person, scene):
    return re.findall(r'<img src="([^"]+)"', "".join(post["html"] for post in person.posts(scene)))


def sizes(addresses):
    return [address.rpartition("-")[2] for address in addresses]


def as_zip(files):
    return [
        ("game.zip", packed({f"game/{name}": each for name, each in files.items()} | {"__MACOSX/._road.json": "?"}))
    ]


def as_folder(files):
    return [(f"game/{name}", content) for name, content in files.items()]


@pytest.mark.parametrize("sent", [as_zip, as_folder])
def test_pictures_are_stored_and_are_as_private_as_their_posts(host, app, sent):
    game = Game(host, *sent(export()))
    road, cellar = game.scenes["the-road"], game.scenes["the-road › cellar"]
    bo = game.admit(Person(app, "Bo"), "bo")
    shown, [secret] = pictures(bo, road), pictures(host, cellar)
    assert sizes([*shown, secret]) == ["40x30", "50x30", "60x30"]
    assert [bo.get(each).status_code for each in (*shown, secret)] == [200, 200, 404]
    assert host.get(secret).mimetype == "image/webp"
    assert 'class="spoiler"' in host.posts(cellar)[0]["html"]
    assert words(bo.posts(road)[2]["html"]) == "Attached: sheet.json Attached: lost.png"
    assert [re.search(r": (\d+)\.", note)[1] for note in game.summary["notes"]] == ["3", "1", "1"]

    archive = host.call("GET", f"{game.path}/export").data
    host.api("POST", f"{game.path}/delete", name=game.summary["name"])
    Game(host, archive)
    assert host.get(secret).status_code == 200


@sqlite_only
def test_without_its_media_the_summary_says_what_is_missing(host):
    link = "https://cdn.example/cat.png"
    only_a_picture = said(5, BO, "", embeds=[{"image": {"url": link}}])
    preview = said(6, BO, link, embeds=[{"url": link, "thumbnail": {"url": "https://proxy.example/cat.png"}}])
    game = Game(host, export(only_a_picture, preview)["road.json"])
    assert [post["text"] for post in host.posts(game.scenes["the-road"])[-2:]] == [
        f"Attached: [Picture](<{link}>)",
        link,
    ]
    linked, missing = game.summary["notes"]
    assert "kept as links, which Discord may let expire: 1." in linked
    assert "not among the files, and keep only their names: 4." in missing


@sqlite_only
def test_limits_on_pictures_and_zips(host, monkeypatch):
    for module, limit, value, cause in [
        (attachments, "MAX_PICTURES", 2, "more than the 2 pictures"),
        (zips, "MAX_BYTES", 1000, "unpacks to more than the limit"),
    ]:
        with monkeypatch.context() as smaller:
            smaller.setattr(module, limit, value)
            assert cause in imported(host, *as_zip(export()))["message"]
    assert "no JSON file in it" in imported(host, *as_zip({"road.html": "<html>"}))["message"]
    monkeypatch.setattr(attachments, "MAX_PICTURE_BYTES", 10)
    assert pictures(host, Game(host, *as_zip(export())).scenes["the-road"]) == []


def test_the_command_takes_pictures_from_the_export_and_from_nowhere_else(tmp_path):
    here = {"PBP_DATA": tmp_path / "data"}
    gm = Person(opened(**here), "Keeper")
    outside, folder = tmp_path / "holiday.png", tmp_path / "game"
    outside.write_bytes(png((99, 99)))
    strays = attached("../holiday.png", f"{MEDIA}/../../holiday.png", str(outside), f"{MEDIA}/link.png")
    files = export(said(5, WREN | {"name": "Dr 👩\u200d🔬"}, "", attachments=strays))
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    (folder / MEDIA / "link.png").symlink_to(outside)
    (tmp_path / "game.zip").write_bytes(packed(files))

    for given in (folder, folder / "road.json", tmp_path / "game.zip"):
        summary = json.loads(pbp("import", given, "--gm", "Keeper", "--json", **here).stdout)
        assert sizes(pictures(gm, summary["scenes"][0]["id"])) == ["40x30", "50x30"]
    assert "1 Dr 👩\u200d🔬" in pbp("import", folder, "--gm", "Keeper", "--dry-run", **here).output
