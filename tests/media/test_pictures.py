from io import BytesIO

from PIL import Image
from sqlalchemy import func, select

from pbp.media import pictures
from pbp.models import Picture, db
from tests.support.cast import field
from tests.support.pictures import address, png, try_upload, upload


def viewers(table, markup):
    people = ("gm", "player", "second", "outsider")
    return [role for role in people if getattr(table, role).get(address(markup)).status_code == 200]


TABLE = ["gm", "player", "second"]


def test_a_photograph_is_turned_shrunk_stripped_and_shown_at_its_size(table):
    exif, file = Image.Exif(), BytesIO()
    exif[0x0112], exif[0x010E] = 6, "taken at home"
    Image.new("RGB", (3000, 600)).save(file, "JPEG", exif=exif)
    markup = upload(table.player, table.id, 'The [old] "bell" ((`tower`)) <b>', file.getvalue() + b"trailing secret")
    html = table.player.post(table.scene, f"**Look {markup}**")["html"]
    assert f'<img src="{address(markup)}" alt="The old &quot;bell&quot; (tower) ' in html
    assert 'width="400" height="2000"' in html
    response = table.second.get(address(markup))
    assert (Image.open(BytesIO(response.data)).size, response.mimetype) == ((400, 2000), "image/webp")
    assert b"home" not in response.data
    assert b"trailing" not in response.data


def test_what_is_no_picture_or_has_no_description_is_refused(table):
    for file, alt, why in (
        (b"<svg onload=alert(1)>", "A map", "not a whole"),
        (png((400, 400))[:200], "A map", "not a whole"),
        (png(), " [] ", "Describe"),
    ):
        response = try_upload(table.player, table.id, file, alt)
        assert (response.status_code, why in response.json["message"]) == (422, True)
    bare = upload(table.player, table.id).replace("A map", "")
    assert "Describe" in table.player.call("POST", f"/scenes/{table.scene}/posts", text=bare).json["message"]


def test_a_picture_is_as_private_as_its_passage_through_edits_reveals_hiding_and_erasure(table):
    markup = upload(table.player, table.id)
    assert viewers(table, markup) == ["player"]
    post = table.player.post(table.scene, f"Hm. [private]{markup}[/private]")["id"]
    assert viewers(table, markup) == ["gm", "player"]
    table.gm.api("PATCH", f"/posts/{post}", text=f"Hmm. [private]So: {markup}[/private]")
    assert viewers(table, markup) == ["gm", "player"]
    table.gm.api("POST", f"/posts/{post}/reveal", passage=0)
    assert viewers(table, markup) == TABLE
    assert "/pictures/" not in table.second.page(f"/p/{post}/thread?quote").partition("<textarea")[2].partition("</")[0]
    kept = {"If-None-Match": table.second.get(address(markup)).headers["ETag"]}
    assert table.second.get(address(markup), headers=kept).status_code == 304
    table.gm.api("POST", f"/posts/{post}/hide", reason="No")
    assert table.second.get(address(markup), headers=kept).status_code == 404
    table.gm.api("POST", f"/posts/{post}/erase", reason="No")
    assert viewers(table, markup) == []


def test_a_held_edit_shows_its_picture_only_once_it_is_approved(table):
    post = table.player.post(table.open_scene("Court", approval=True), "A plea.")["id"]
    table.gm.api("POST", f"/posts/{post}/approve")
    markup = upload(table.player, table.id)
    table.player.api("PATCH", f"/posts/{post}", text=markup)
    assert viewers(table, markup) == ["gm", "player"]
    table.gm.api("POST", f"/posts/{post}/approve")
    assert viewers(table, markup) == TABLE


def test_only_its_uploader_can_give_a_picture_more_readers(table):
    markup = upload(table.gm, table.id)
    table.gm.post(table.scene, f"/w Wren {markup}")
    guess = f"![A map](/pictures/{'0' * 16}-40x30)"
    for person in (table.player, table.second):
        reused, guessed = (person.call("POST", f"/scenes/{table.scene}/posts", text=text) for text in (markup, guess))
        assert (reused.status_code, reused.json) == (422, guessed.json)
        person.post(table.scene, f"[A link]({address(markup)})")
        assert person.call("POST", f"{table.path}/notes", title="Map", text=markup).status_code == 422
    assert viewers(table, markup) == ["gm", "player"]
    table.gm.post(table.scene, markup)
    assert viewers(table, markup) == TABLE


def test_a_handout_shows_its_pictures_while_it_is_shared(table):
    markup = upload(table.gm, table.id)
    note = table.gm.api("POST", f"{table.path}/notes", title="Map", text=markup, gm_only=True)["id"]
    assert viewers(table, markup) == ["gm"]
    table.gm.api("PATCH", f"/notes/{note}", gm_only=False)
    assert viewers(table, markup) == TABLE
    table.gm.api("PATCH", f"/notes/{note}", text="It burned.")
    assert viewers(table, markup) == ["gm"]


def test_unused_uploads_are_bounded_and_used_ones_stay(table, monkeypatch):
    monkeypatch.setattr(pictures, "MAX_UNUSED", 2)
    page = table.player.send(f"/c/{table.id}/pictures", alt="A map", picture=(BytesIO(png()), "map.png")).text
    used = field(page.replace("<input readonly", '<input name="markup"'), "markup")
    table.player.post(table.scene, used)
    unused = [upload(table.player, table.id) for _ in range(4)]
    assert [bool(viewers(table, each)) for each in (used, *unused)] == [True, False, False, True, True]
    with table.app.app_context():
        assert db.session.scalar(select(func.count()).select_from(Picture)) == 3


def test_pictures_of_any_mode_or_shape_can_be_posted(table):
    for kind, mode, size, stored in (
        ("JPEG", "CMYK", (60, 40), "60x40"),
        ("GIF", "P", (60, 40), "60x40"),
        ("PNG", "I;16", (60, 40), "60x40"),
        ("PNG", "1", (1, 20_000), "1x2000"),
    ):
        file = BytesIO()
        Image.new(mode, size).save(file, kind)
        markup = upload(table.player, table.id, file=file.getvalue())
        assert f'-{stored}"' in table.player.post(table.scene, markup)["html"]
