"""What was private in a chat leaves no trace for those who could not read it."""

from sqlalchemy import select

from pbp.models import db
from pbp.models.campaigns import Transfer
from tests.support.archives import as_text
from tests.support.cast import Browser, Person, nonce, words
from tests.transfer.chats import ANA, BO, WREN, Game, channel, discord, line, said, settled, surveyed

LICH = WREN | {"id": "91", "name": "Vecnor", "nickname": "Vecnor"}
PLOTTER = ANA | {"id": "13", "name": "quillon", "nickname": "Quillon"}
SECRETS = ("Vecnor", "Quillon", "gm-notes", "duke", "schemes")


def files():
    road = [said(1, ANA, "Rain. See <#2>, #gm-notes and <#1>."), said(2, WREN, "Wren climbs."), said(3, BO, "Hi")]
    notes = [said(4, LICH, "Soon."), said(5, PLOTTER, "All of #gm-notes agrees.")]
    thread = {"kind": "GuildPublicThread", "category": "gm-notes", "categoryId": "2"}
    return [
        channel(road, topic="A marsh."),
        channel(notes, "2", "gm-notes", topic="The duke\nis a lich."),
        channel([said(6, LICH, "And then.")], "3", "schemes", **thread),
    ]


def imported_on_the_page(host):
    """With only the channel ticked."""
    status = surveyed(host, *files())
    notes = next(scene["id"] for scene in status["summary"]["scenes"] if scene["title"] == "gm-notes")
    assert host.send(f"/imports/{status['id']}/confirm", private=notes).status_code == 303
    return Game.of(host, settled(host, host.api("GET", f"/imports/{status['id']}")))


def all_shown_to(person, game, scene):
    pages = ["", "/characters", "/members", "/rolls", "/search", "/log", "/notes", "/book?secrets=1&ooc=1"]
    calls = ["", "/characters", "/members", "/scenes", "/log"]
    shown = [person.page(f"/c/{game.id}{page}") for page in pages]
    shown += [str(person.api("GET", game.path + call)) for call in calls]
    shown += person.page("/"), person.page(f"/s/{scene}"), as_text(person.call("GET", f"{game.path}/export").data)
    return "\n".join(shown)


def test_a_private_channel_leaves_no_trace(host, app):
    game = imported_on_the_page(host)
    road = game.scenes["the-road"]
    bo = game.admit(Person(app, "Bo"), "bo")
    code = host.api("POST", f"{game.path}/invites")["code"]
    lich = next(each for each in host.api("GET", f"{game.path}/characters")["characters"] if each["name"] == "Vecnor")

    def traces():
        shown = all_shown_to(bo, game, road) + Browser(app).page(f"/join/{code}")
        assert "Wren" in shown
        return [secret for secret in SECRETS if secret in shown]

    assert traces() == []
    assert bo.api("GET", game.path)["description"] == "the-road: A marsh."
    assert words(bo.posts(road)[0]["html"]) == "Rain. See #private-channel, #private-channel and #the-road."
    guess = bo.call("POST", f"/scenes/{road}/posts", text="/w Vecnor Hello?", nonce=nonce())
    assert "Nobody in this campaign is called" in guess.text

    host.member = host.api("GET", game.path)["member"]
    game.hand("Vecnor", host)
    game.hand("Quillon", host)
    host.api("POST", f"/characters/{lich['id']}/retire")
    host.api("POST", f"/characters/{lich['id']}/retire", retired=False)
    assert traces() == []
    assert "All of #gm-notes agrees." in str(game.story())
    [note] = host.api("GET", f"{game.path}/notes")["notes"]
    assert "gm-notes: The duke is a lich." in host.page(f"/notes/{note['id']}")

    host.character = lich["id"]
    host.post(road, "Behold.")
    assert traces() == ["Vecnor"]


def test_a_channel_that_is_made_private_afterwards_loses_its_traces(host, app):
    game = Game(host, *files()[:2])
    host.api("POST", f"/scenes/{game.scenes['gm-notes']}/make-private")
    shown = all_shown_to(game.admit(Person(app, "Bo"), "bo"), game, game.scenes["the-road"])
    assert [word for word in ("A marsh", "Vecnor", "Quillon", "duke") if word in shown] == ["A marsh"]


def test_threads_follow_their_channel_with_its_readers(host, app):
    game = imported_on_the_page(host)
    assert [scene["private"] for scene in game.summary["scenes"]] == [False, True, True]
    plotter = game.admit(Person(app, "Plotter"), "Quillon")
    assert set(game.story(plotter)) == {"the-road", "gm-notes", "gm-notes › schemes"}
    assert "Vecnor" in plotter.page(f"/c/{game.id}/characters")


def test_a_thread_follows_its_own_channel_and_not_one_of_the_same_name(host):
    namesake = channel([said(7, BO, "Open")], "4", "gm-notes")
    status = surveyed(host, *files(), namesake)
    chosen = status["summary"]["scenes"][3]["id"]
    done = settled(host, host.api("POST", f"/imports/{status['id']}/confirm", private=[chosen]))
    assert [scene["private"] for scene in done["summary"]["scenes"]] == [False, False, False, True]


def test_a_character_that_only_whispered_is_known_to_its_hearers_alone(host, app):
    wren, tam, ghost = (1, "Wren"), (2, "Tam"), (3, "Vecnor")
    story = [line(1, "Hi", wren), line(2, "Hello", tam), line(3, "Boo", ghost, whispered_to=[1])]
    game = Game(host, [{"party": None, "content": story}])
    hearer, other = game.admit(Person(app, "One"), "Wren"), game.admit(Person(app, "Two"), "Tam")
    assert "Vecnor" in hearer.page(f"/c/{game.id}/characters")
    assert "Vecnor" not in all_shown_to(other, game, game.scenes["The story"])

    archive = host.call("GET", f"{game.path}/export").data
    host.api("POST", f"{game.path}/delete", name=game.summary["name"])
    moved = Game(host, archive)
    assert "Vecnor" not in all_shown_to(moved.admit(other, "Tam"), moved, moved.scenes["The story"])


def test_a_deleted_or_cancelled_import_leaves_nothing_of_its_game(host, app):
    def remembered():
        with app.app_context():
            return str(db.session.execute(select(Transfer.summary, Transfer.choices)).all())

    kept, deleted = Game(host, channel([said(1, BO, "Hi")], name="kept")), Game(host, *discord(), name="Doomed")
    host.api("POST", f"{deleted.path}/delete", name="Doomed")
    surveyed(host, *files())
    host.api("DELETE", f"/imports/{surveyed(host, *files())['id']}")
    assert [word for word in (kept.id, "Doomed", "cellar", "Wren", *SECRETS) if word in remembered()] == [kept.id]
