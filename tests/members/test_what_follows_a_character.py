"""What a character's new player reads, and what the labels say of it."""

import pytest

from tests.support.cast import words
from tests.support.games import answer, card
from tests.support.labels import passage_labels
from tests.support.moderating import do, edit, rolls, rule, seen
from tests.support.pictures import address, upload


@pytest.fixture
def nia(table):
    return table.join("Nia")


def hand_over(table, new_player, **choice):
    table.gm.api("POST", f"/characters/{table.player.character}/hand-over", member=new_player.member, **choice)


def readers(table, nia, post, text):
    """The names of those who read some words of a post."""
    people = (table.player, nia, table.second, table.spectator)
    return [person.name for person in people if text in (seen(person, post) or {"text": ""})["text"]]


def test_a_passage_in_a_note_follows_with_its_picture(table, nia):
    picture = upload(table.gm, table.id)
    text = f"The inn. [private=Wren]A trapdoor. {picture}[/private]"
    note = table.gm.api("POST", f"{table.path}/notes", title="Inn", text=text)["id"]
    assert nia.get(address(picture)).status_code == 404
    hand_over(table, nia, secrets_follow=True)
    assert passage_labels(nia.page(f"/notes/{note}")) == ["Only Wren, Player and the GMs"]
    assert nia.get(address(picture)).status_code == 200

    table.gm.api("PATCH", f"/notes/{note}", text=text.replace("A trapdoor", "A well"))
    assert passage_labels(nia.page(f"/notes/{note}")) == ["Only Wren and the GMs"]
    assert ["A well" in each.page(f"/notes/{note}") for each in (nia, table.player)] == [True, False]


@pytest.mark.parametrize("text", ["Rain. [private=Wren]A sign.[/private]", "/w Wren A sign."])
def test_edited_words_go_to_the_new_player_if_past_secrets_followed(table, nia, text):
    post = table.gm.post(table.scene, text)
    hand_over(table, nia, secrets_follow=True)
    assert readers(table, nia, post, "A sign") == ["Player", "Nia"]
    edited = edit(table.gm, post, text.replace("A sign", "An omen"))
    assert readers(table, nia, post, "An omen") == ["Nia"]
    assert [edited["to"], *passage_labels(edited["html"])][-1] == "Only Wren and the GMs"


@pytest.mark.parametrize("text", ["Rain. [private=Wren]A sign.[/private]", "/w Wren A sign."])
def test_edited_words_keep_their_readers_if_not_and_the_editor_names_them(table, nia, text):
    post = table.gm.post(table.scene, text)
    hand_over(table, nia)
    changed = text.replace("A sign", "An omen")
    editor = table.gm.send(f"/p/{post['id']}/edit", text=changed, preview=1)
    assert "Only Player and the GMs will read" in words(editor.text)
    edit(table.gm, post, changed)
    assert readers(table, nia, post, "An omen") == ["Player"]


def test_an_edit_leaves_an_untouched_passage_alone_and_gives_a_new_one_to_the_new_player(table, nia):
    post = table.gm.post(table.scene, "Rain. [private=Wren]A sign on the door.[/private]")
    hand_over(table, nia)
    edit(table.gm, post, "Rain. [private=Wren]You are cold.[/private] [private=Wren]A mark on the door.[/private]")
    assert [readers(table, nia, post, text) for text in ("You are cold", "A mark")] == [["Nia"], ["Player"]]


def test_somebody_who_was_named_beside_the_character_reads_its_edited_words(table, nia):
    post = table.gm.post(table.scene, "Rain. [private=Wren, Watcher, Tam]A sign.[/private]")
    hand_over(table, nia, secrets_follow=True)
    edit(table.gm, post, post["text"].replace("A sign", "An omen"))
    assert readers(table, nia, post, "An omen") == ["Nia", "Second", "Watcher"]


@pytest.mark.parametrize("follow", [True, False])
def test_a_reply_goes_to_whoever_plays_the_character_now(table, nia, follow):
    to_her = table.gm.post(table.scene, "/w Wren A voice.")
    from_her = table.player.post(table.scene, "Who?", reply_to=to_her["id"])
    her_own = table.player.post(table.scene, "/w gm She lies.")
    hand_over(table, nia, secrets_follow=follow)
    for parent in (to_her, from_her, her_own):
        reply = table.gm.post(table.scene, "Listen.", reply_to=parent["id"])
        assert (reply["to"], readers(table, nia, reply, "Listen")) == ("Only Wren and the GMs", ["Nia"])


def test_a_reply_to_a_whisper_for_the_player_by_name_stays_theirs(table, nia):
    whisper = table.gm.post(table.scene, "/w Player How is the dog?")
    hand_over(table, nia, secrets_follow=True)
    reply = table.gm.post(table.scene, "And the cat?", reply_to=whisper["id"])
    assert (reply["to"], readers(table, nia, reply, "cat")) == ("Only Player and the GMs", ["Player"])


def test_a_player_who_is_named_like_their_old_character_is_told_apart_from_it(table, nia):
    table.player.api("PATCH", "/account", name="Wren")
    whisper = table.gm.post(table.scene, "/w Wren A voice.")
    hand_over(table, nia)
    assert seen(table.gm, whisper)["to"] == "Only Wren (the player) and the GMs"
    reply = table.gm.post(table.scene, "Listen.", reply_to=whisper["id"])
    assert [bool(seen(each, reply)) for each in (nia, table.player)] == [True, False]


@pytest.mark.parametrize("first", ["nothing", "removed", "made a GM", "made a spectator", "handed over"])
def test_everything_follows_whatever_became_of_the_old_player(table, nia, first):
    crypt = table.open_scene("The crypt", members=[table.second.member])
    table.gm.post(crypt, "Before she came.")
    table.gm.api("PUT", f"/scenes/{crypt}/members/{table.player.member}")
    table.gm.post(crypt, "She enters.")
    table.player.post(crypt, "She digs.")
    table.player.post(table.scene, "/w gm She lies. [[secret Sly: 1d6]]")
    member = f"{table.path}/members/{table.player.member}"
    if first == "removed":
        table.gm.api("DELETE", member)
    elif first.startswith("made"):
        table.gm.api("PATCH", member, role="gm" if "GM" in first else "spectator")
    elif first == "handed over":
        hand_over(table, nia)
        assert "Give its past secrets" in table.gm.page(f"/characters/{table.player.character}")
    hand_over(table, nia, secrets_follow=True)
    assert nia.texts(crypt) == ["She enters.", "She digs."]
    assert (nia.texts(table.scene), rolls(table, nia)) == (["/w gm She lies. [[#2]]"], ["Sly"])


def test_what_a_gm_wrote_in_its_voice_stays_shut_after_they_step_down(table, nia):
    deputy = table.join("Deputy", role="gm")
    deputy.post(table.scene, "She smiles. [private]Possessed.[/private]", character=table.player.character)
    table.gm.api("PATCH", f"{table.path}/members/{deputy.member}", role="player")
    hand_over(table, nia, secrets_follow=True)
    assert nia.texts(table.scene) == ["She smiles."]


def test_a_secret_call_follows_and_can_be_answered(table, nia):
    asked = {"token": "1d20", "characters": [table.player.character], "secrecy": "secret"}
    done, waiting = (table.gm.api("POST", f"/scenes/{table.scene}/calls", **asked) for _ in range(2))
    answer(table.gm, table, card(table.gm, done), "[[1d20]]", table.player.character)
    hand_over(table, nia, secrets_follow=True)
    assert card(nia, done)["lines"][0]["roll"] == card(table.player, done)["lines"][0]["roll"] is not None
    assert answer(nia, table, card(nia, waiting), "[[1d20]]", table.player.character).status_code == 201


def test_a_new_player_sees_the_reactions_and_edits_of_what_they_inherit(table, nia):
    whisper = table.gm.post(table.scene, "/w Wren A voice.")
    edit(table.gm, whisper, "/w Wren A low voice.")
    table.gm.api("PUT", f"/posts/{whisper['id']}/reactions/wow")
    hand_over(table, nia, secrets_follow=True)
    inherited = seen(nia, whisper)
    assert (inherited["flags"], [each["name"] for each in inherited["reactions"]]) == (["edited"], ["wow"])


def test_a_post_that_left_a_private_scene_follows_with_its_roll(table, nia):
    post = table.player.post(table.open_scene("The crypt", members=[table.player.member]), "She digs. [[Dig: 1d6]]")
    do(table, post, "move", scene=table.scene)
    hand_over(table, nia, secrets_follow=True)
    assert (nia.texts(table.scene), rolls(table, nia)) == (["She digs. [[#2]]"], ["Dig"])
    assert rolls(table, table.second) == []


def test_a_label_leaves_out_somebody_who_has_gone(table):
    whisper = table.gm.post(table.scene, "/w Wren, Tam: A voice.")
    table.gm.api("DELETE", f"{table.path}/members/{table.player.member}")
    assert seen(table.second, whisper)["to"] == "Only Tam Underbough and the GMs"


@pytest.mark.parametrize("name", ["Player", "Moth"])
def test_a_gms_passage_in_its_post_for_the_player_or_their_other_character_stays(table, nia, name):
    table.player.api("POST", f"{table.path}/characters", name="Moth")
    post = table.player.post(table.scene, "She waits. [private=Tam]A wink.[/private]")
    edit(table.gm, post, f"She waits. [private=Tam]A sly wink.[/private] [private={name}]Your dog.[/private]")
    hand_over(table, nia, secrets_follow=True)
    assert readers(table, nia, post, "Your dog") == ["Player"]
    assert readers(table, nia, post, "A sly wink") == ["Player", "Nia", "Second"]


@pytest.mark.parametrize("in_her_post", [True, False])
def test_the_outcome_of_a_roll_for_the_player_by_name_stays(table, nia, in_her_post):
    text = "Rain. [private=Wren]A sign.[/private] [private=Player][[Luck: 1d6]][/private]"
    if in_her_post:
        post = edit(table.gm, table.player.post(table.scene, "Rain."), text)
    else:
        post = table.gm.post(table.scene, text)
    outcome = rule(table, post["rolls"][0], "narrate", text="Your dog.").json
    hand_over(table, nia, secrets_follow=True)
    assert (readers(table, nia, outcome, "Your dog"), rolls(table, nia)) == (["Player"], [])


@pytest.fixture(params=["at once", "late"])
def give_secrets(request, table, nia):
    """Hands Wren to Nia with her past secrets, in one step or in two."""

    def give():
        if request.param == "late":
            hand_over(table, nia)
        hand_over(table, nia, secrets_follow=True)

    return give


@pytest.mark.parametrize("has_posted", [True, False])
@pytest.mark.parametrize(
    "text", ["/w Wren A voice.", "/w Wren, Tam: A voice.", "Rain. [private=Wren]A voice.[/private]"]
)
def test_a_secret_that_left_a_private_scene_follows(table, nia, give_secrets, text, has_posted):
    crypt = table.open_scene("The crypt", members=[table.player.member, table.second.member])
    if has_posted:
        table.player.post(crypt, "She digs.")
    post = table.gm.post(crypt, text)
    do(table, post, "move", scene=table.scene)
    give_secrets()
    assert "Nia" in readers(table, nia, post, "A voice")


def test_a_moved_secret_that_its_player_never_could_read_stays_shut(table, nia, give_secrets):
    crypt = table.open_scene("The crypt", members=[table.player.member, table.second.member])
    post = table.gm.post(crypt, "/w Wren, Tam: A voice.")
    table.gm.api("DELETE", f"/scenes/{crypt}/members/{table.player.member}")
    do(table, post, "move", scene=table.scene)
    give_secrets()
    assert readers(table, nia, post, "A voice") == ["Second"]


@pytest.mark.parametrize(("author", "text"), [("gm", "/w Wren A voice."), ("player", "/w gm She lies.")])
def test_a_reply_to_a_moved_whisper_goes_to_whoever_plays_the_character_now(table, nia, author, text):
    crypt = table.open_scene("The crypt", members=[table.player.member])
    whisper = getattr(table, author).post(crypt, text)
    do(table, whisper, "move", scene=table.scene)
    hand_over(table, nia)
    reply = table.gm.post(table.scene, "Listen.", reply_to=whisper["id"])
    assert readers(table, nia, reply, "Listen") == ["Nia"]


def test_a_reply_to_a_moved_whisper_leaves_out_a_character_that_the_move_shut_out(table, nia):
    crypt = table.open_scene("The crypt", members=[table.player.member, table.second.member])
    whisper = table.gm.post(crypt, "/w Wren, Tam: A voice.")
    table.gm.api("DELETE", f"/scenes/{crypt}/members/{table.player.member}")
    do(table, whisper, "move", scene=table.scene)
    hand_over(table, nia)
    reply = table.gm.post(table.scene, "Listen.", reply_to=whisper["id"])
    assert readers(table, nia, reply, "Listen") == ["Second"]


@pytest.mark.parametrize("narrated", ["before", "between"])
@pytest.mark.parametrize("roll", ["[[secret 1d6]]", "[[blind 1d6]]", "[private][[1d6]][/private]"])
def test_a_reply_to_the_outcome_of_its_private_roll_goes_to_the_new_player(table, nia, roll, narrated):
    post = seen(table.gm, table.player.post(table.scene, f"She hides. {roll}"))
    if narrated == "between":
        hand_over(table, nia)
    outcome = rule(table, post["rolls"][0], "narrate", text="Unseen.").json
    hand_over(table, nia, secrets_follow=True)
    reply = table.gm.post(table.scene, "For now.", reply_to=outcome["id"])
    assert readers(table, nia, outcome, "Unseen") == ["Player", "Nia"]
    assert (reply["to"], readers(table, nia, reply, "For now")) == ("Only Wren and the GMs", ["Nia"])


@pytest.mark.parametrize("secret", ["/w Wren A voice.", "Rain. [private=Wren]A voice.[/private]", "a secret call"])
def test_a_private_scene_where_it_was_only_told_a_secret_follows_from_there(table, nia, give_secrets, secret):
    crypt = table.open_scene("The crypt", members=[table.player.member])
    table.gm.post(crypt, "Before.")
    if secret == "a secret call":
        asked = {"token": "1d20", "characters": [table.player.character], "secrecy": "secret"}
        post = table.gm.api("POST", f"/scenes/{crypt}/calls", **asked)
    else:
        post = table.gm.post(crypt, secret)
    give_secrets()
    assert nia.texts(crypt) == [post["text"]]


def test_a_secret_that_never_reached_the_character_opens_no_scene(table, nia, give_secrets):
    both = [table.player.member, table.second.member]
    nested, left = (table.open_scene(title, members=both) for title in ("The crypt", "The vault"))
    table.gm.post(nested, "/w Tam Psst. [private=Wren]Unheard.[/private]")
    table.gm.post(left, "/w Wren, Tam: A voice.")
    table.gm.api("DELETE", f"/scenes/{left}/members/{table.player.member}")
    give_secrets()
    assert [nia.call("GET", f"/scenes/{scene}").status_code for scene in (nested, left)] == [404, 404]


def test_a_non_player_character_gets_no_seat_from_the_old_player_of_one_named_beside_it(table, nia):
    troll = table.gm.api("POST", f"{table.path}/characters", name="Troll")["id"]
    crypt = table.open_scene("The crypt", members=[table.player.member])
    table.gm.post(crypt, "/w Wren, Troll: A voice.")
    hand_over(table, table.second)
    table.gm.api("POST", f"/characters/{troll}/hand-over", member=nia.member, secrets_follow=True)
    assert nia.call("GET", f"/scenes/{crypt}").status_code == 404
