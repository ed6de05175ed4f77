"""Passages that open to a language or to a roll."""

from pbp import markup
from pbp.markup import Document, Name
from tests.markup.table import html, parse, seen

SPEAKERS = (Name("Wren", "wren", "c-wren", ("Old Élvish",)), Name("Tam", "tam", "c-tam", ("Orcish",)))


def by_gm(text, earlier=None):
    return markup.parse(text, author="me", cast=tuple, earlier=earlier, clue=lambda value: value.partition(" vs")[0])


def test_a_language_is_read_by_its_speakers_and_named_to_the_rest():
    post = parse("She says [Language=“old elvish”]HUSH[/LANGUAGE].", cast=SPEAKERS)
    assert "HUSH" in html(seen(post, "wren"))
    assert seen(post, "tam").source == "She says [something in old elvish]."
    assert "Something in old elvish" in html(seen(post, "tam"))
    assert "Wren" not in html(seen(post, "me"))


def test_learning_a_language_later_opens_nothing_even_through_an_edit():
    post = parse("[language=Orcish]HUSH[/language]", cast=SPEAKERS[:1])
    edited = parse("[language=orcish]HUSH, again[/language]", post, cast=SPEAKERS)
    assert "HUSH" not in seen(edited, "tam").source


def test_a_language_does_not_inherit_from_a_person_of_the_same_name():
    assert parse("[language=Tam]HUSH[/language]", parse("[private=Tam]x[/private]")).audiences == {"me"}


def test_a_clue_hides_its_words_from_those_who_fail_and_its_target_from_all_players():
    post = by_gm("Dust. [clue=perception vs 15]HUSH[/clue]")
    post = Document.from_json(post.solved(post.clues[0].call, "c-wren", "wren").to_json())
    assert seen(post, "tam").source == "Dust. [something to find with perception]"
    assert seen(post, "wren").source == "Dust. [clue=perception]HUSH[/clue]"
    assert "15" not in html(seen(post, "wren"))
    assert "15" in html(post.seen_by(lambda _: True))


def test_a_clue_keeps_its_identity_and_its_readers_when_its_words_or_target_change():
    post = by_gm("[clue=perception vs 15]HUSH[/clue]")
    call = post.clues[0].call
    edited = by_gm("So. [clue=Perception vs 12]HUSH![/clue]", post.solved(call, "c-wren", "wren"))
    assert (edited.clues[0].call, edited.audiences) == (call, {"me", "wren"})


def test_when_it_is_unclear_which_clue_is_which_nobody_is_let_in():
    post = by_gm("[clue=lore vs 5]a[/clue]")
    edited = by_gm("[clue=lore vs 5]b[/clue] [clue=lore vs 25]c[/clue]", post.solved(post.clues[0].call, "c", "wren"))
    assert edited.audiences == {"me"}
    assert len({clue.call for clue in (*post.clues, *edited.clues)}) == 3
