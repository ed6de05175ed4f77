from dataclasses import replace

import pytest

from pbp import markup
from pbp.markup import Name
from tests.markup.table import CAST, html, parse, refusal, seen


@pytest.mark.parametrize(
    ("opening", "readers"),
    [
        ("[private=Wren, Tam]", {"wren", "tam"}),
        ("[PRIVATE = “wren ashdown” and 'TAM']", {"wren", "tam"}),
        ('[private="Wren, Tam"]', {"wren", "tam"}),
        ("[Private to @Oriel]", {"oriel"}),
        ("[private=zoe d'arcy; ярослав]", {"zoe", "yar"}),
        ("[private=Salt and Pepper, Brack Fell]", {"salt", "fell"}),
        ("[private]", set()),
        ("[private=the DM]", set()),
        ("[private=Troll]", set()),
    ],
)
def test_a_passage_is_for_those_named_and_its_author(opening, readers):
    assert parse(f"{opening}x[/Private]").passages[0].audience == {"me", *readers}


def test_a_passage_says_who_can_read_it():
    assert html("a [Private to Wren, Tam:b [c]]") == (
        '<p>a <span class="private"><span class="private-label">Only Wren Ashdown, Tam and the GMs</span>'
        " b [c]</span></p>"
    )
    assert html("[private]a\n\nb[/private]") == (
        '<div class="private"><div class="private-label">Only the GMs</div><p>a</p><p>b</p></div>'
    )


@pytest.mark.parametrize(
    ("text", "public"),
    [
        ("a @ b", "a b"),
        ("a @@ @ b", "a b"),
        ("a @.", "a."),
        ("@ a", "a"),
        ("a\n\n@\n", "a"),
        ("a\n@\nb", "a\nb"),
        ("a\n\n@\n\nb", "a\n\nb"),
        ("a @\n\nb", "a\n\nb"),
        ("*a @* b", "*a* b"),
        ("a **@** b", "a b"),
        ("a `@` b", "a b"),
        ("a [@] (( @ )) b", "a b"),
        ("a\n[spoiler=For Wren][b]@[/b][/spoiler]\nb", "a\nb"),
        ("- a\n- @\n- b", "- a\n- b"),
        ("`a @ [[1d6]]` [[1d8]]", "`a [[1d6]]` [[1d8]]"),
        ("[[#1]] @ [[#2]]", "[[#1]] [[#2]]"),
    ],
)
def test_a_private_passage_leaves_no_trace(text, public):
    document = parse(text.replace("@", "[private=Wren]` [b] ((\n```\n[x]: /y[/private]"))
    assert (seen(document).source, html(seen(document))) == (public, html(public))
    assert seen(document, "wren") == document


def test_a_note_shows_only_that_it_was_passed():
    view = seen(parse("a [note=Wren]b[/note]"))
    assert view.source == "a [a note was passed]"
    assert "A note was passed" in html(view)
    assert "wren" not in f"{view.to_json()} {html(view)}".lower()


def test_a_post_of_nothing_but_secrets_is_empty_for_others():
    assert seen(parse("/ooc [private]a[/private]")).empty
    assert seen(parse("/w Wren a")).to_json() == parse("").to_json()
    assert not seen(parse("[note]a[/note]")).empty


def test_passage_numbers_do_not_betray_one_that_is_gone():
    document = parse("[private=Tam]a[/private] [note=Wren]b[/note]")
    assert [(passage.index, passage.kind) for passage in seen(document, "wren").passages] == [(0, "note")]
    assert document.audiences == {"me", "tam", "wren"}


@pytest.mark.parametrize(
    ("text", "readers", "names", "said"),
    [
        ("/w Wren hi", {"wren"}, ("Wren Ashdown",), "hi"),
        ("\n/W wren ashdown: hi", {"wren"}, ("Wren Ashdown",), "hi"),
        ("/whisper “Brack Fell” hi", {"fell"}, ("Brack Fell",), "hi"),
        ("/w Tam, come here", {"tam"}, ("Tam",), "come here"),
        ("/w Tam Oriel lies", {"tam"}, ("Tam",), "Oriel lies"),
        ("/w Tam and Oriel: hi", {"tam", "oriel"}, ("Tam", "Oriel"), "hi"),
        ("/w Tam,Oriel hi", {"tam", "oriel"}, ("Tam", "Oriel"), "hi"),
        ("/w Tam—hi", {"tam"}, ("Tam",), "hi"),
        ("/w Brack Fell[b]hi[/b]", {"fell"}, ("Brack Fell",), "<strong>hi</strong>"),
        ("/w gm\nhi", set(), (), "hi"),
    ],
)
def test_a_whisper_is_for_those_named(text, readers, names, said):
    document = parse(text)
    assert (document.whisper, document.address.names) == ({"me", *readers}, names)
    assert (document.source, html(document)) == (text, f"<p>{said}</p>")


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("a [private=Wren]HUSH", "[private=Wren]"),
        ("HUSH[/note] a", "[/note]"),
        ("[private=Wren]HUSH[/note]", "[/note]"),
        ("[Private to Wren: HUSH [ a]", "[Private to Wren:"),
        ("[Private to Wren: a :] HUSH]", "]"),
        ("[Private to Wren:] HUSH", "[Private to Wren:]"),
        ("[private: Wren] HUSH", "[private: Wren]"),
        ("[private=Tam, Wern]HUSH[/private]", "Wern"),
        ("[private=Brack]HUSH[/private]", "Brack"),
        ("`[private=Wren]HUSH`", "[private=Wren]"),
        ("[privte=Wren]HUSH [[1d6]][/privte]", "[privte=Wren]"),
        ("[privte=Nobody]HUSH", "[privte=Nobody]"),
        ("[pri\u200bvate]HUSH", "[pri\u200bvate]"),
        ("[private Wren]HUSH", "[private Wren]"),
        ("[noet]HUSH[/noet]", "[noet]"),
        ("[secret]HUSH[/SECRET]", "[secret]"),
        ("[To GM: HUSH]", "[To GM: HUSH]"),
        ("[GM only] HUSH", "[GM only]"),
        ("[Note to Wren: HUSH]", "[Note to Wren: HUSH]"),
        ("[psst=Tam]HUSH[/psst]", "[psst=Tam]"),
        ("[Wren]HUSH[/Wren]", "[Wren]"),
        ("<private=Wren>HUSH", "<private=Wren>"),
        ("［private=Wren］HUSH", "［private=Wren］"),
        ("[langauge=Elvish]HUSH[/langauge]", "[langauge=Elvish]"),
        ("[language]HUSH[/language]", "[/language]"),
        ("[language=]HUSH[/language]", "[language=]"),
        ("[clue=perception vs 15]HUSH[/clue]", "[clue=perception vs 15]"),
        ("/tell Wren HUSH", "/tell Wren"),
        ("/wisper Nobody HUSH", "/wisper"),
        ("\\w Wren HUSH", "\\w Wren"),
        ("**/w Wren** HUSH", "/w Wren"),
        ("[Private - HUSH]", "[Private - HUSH]"),
        ("[private=Wren]HUSH[private] a", "[private]"),
        ("/wWren HUSH", "/wWren"),
        ("a\n/w Wren HUSH", "/w Wren"),
        ("I nod. /w gm HUSH", "/w gm"),
        ("/w Wern HUSH", "Wern"),
        ("/w Wren, Tam HUSH", "Wren, Tam"),
    ],
)
def test_a_doubtful_secret_is_refused_and_its_first_fix_keeps_it_secret(text, marked):
    refused = refusal(text)
    assert text[slice(*refused.span)] == marked
    mended = parse(refused.fixes[0].apply(text))
    assert "HUSH" in mended.source
    assert "HUSH" not in seen(mended).source
    assert len(mended.tokens) == text.count("[[")


@pytest.mark.parametrize("text", ["[private=Wren]a", "[privte=Wren]a", "[To GM: a]", "/tell Wren a", "/w Wren a"])
def test_a_backslash_makes_it_plain_text(text):
    assert html(f"\\{text}") == f"<p>{text}</p>"


@pytest.mark.parametrize("text", ["[@[1d20]]", "[pri@vate]a", "[@b]a[/b]", "@/r 1d20", "[[[#1]][#2]]", "@\n/w Tam a"])
def test_a_secret_whose_removal_would_make_a_tag_or_a_roll_is_refused(text):
    assert refusal(text.replace("@", "[private]x[/private]")).span


def test_the_cast_is_fetched_only_when_a_name_needs_it_and_only_once():
    calls = []
    for text, expected in [
        ("[HP=17/24] [b]a[/b] [[1d6]] [private]a[/private] [sic]", 0),
        ("/w Tam [note=Wren]a[/note]", 1),
    ]:
        markup.parse(text, author="me", cast=lambda: calls.append(1) or CAST)
        assert len(calls) == expected


def test_a_revealed_passage_is_for_everyone_but_stays_out_of_excerpts():
    document = parse("a [private=Wren]b [private=Tam]c[/private][/private]").revealed(0)
    assert seen(document).source == "a [private=Wren]b[/private]"
    assert "Revealed" in html(seen(document))
    assert (markup.excerpt(document), markup.quote(document)) == ("a", "> a b")
    assert (document.has_secrets, document.revealed(1).has_secrets) == (True, False)


def test_a_characters_secrets_can_follow_it_to_a_new_player():
    def share(address):
        return replace(address, audience=address.audience | {"new"}) if "c-wren" in address.characters else address

    document = parse("/w Wren, Tam: [private=Wren]a[/private] [note=Tam]b[/note]").readdressed(share)
    assert document.whisper == {"me", "wren", "tam", "new"}
    assert [passage.audience for passage in document.passages] == [{"me", "wren", "new"}, {"me", "tam"}]


@pytest.mark.parametrize("cast", [[Name("Wren Ashdown", "new", "c-wren")], [Name("Robin", "wren", "c-wren")]])
@pytest.mark.parametrize("prefix", ["/w Wren Ashdown ", "/w Wren Ashdown, ", "/w wren: "])
def test_an_edit_keeps_audiences_when_a_character_changes_hands_or_names(cast, prefix):
    earlier = parse(f"{prefix}a [private=Wren]b[/private]")
    edited = parse(f"{prefix}c [private=“wren”]d[/private]", earlier, cast)
    assert edited.whisper == edited.passages[0].audience == {"me", "wren"}


def test_an_edit_can_change_whom_a_whisper_is_for():
    cast = [*CAST, Name("Tam Lin", "lin", "c-lin")]
    assert parse("/w Tam Lin hi", parse("/w Tam hi"), cast).whisper == {"me", "lin"}
    assert parse("/w Tam, Oriel: hi", parse("/w Tam hi"), cast).whisper == {"me", "tam", "oriel"}
    assert parse("/w Tam Lin lies!", parse("/w Tam Lin lies"), cast).whisper == {"me", "tam"}


def test_an_edit_keeps_a_passage_revealed_and_reveals_no_other():
    earlier = parse("[private=Wren]a[/private] [private=Wren]b[/private]").revealed(0)

    def revealed(*words):
        text = " ".join(f"[private=Wren]{word}[/private]" for word in words)
        return [passage.revealed for passage in parse(text, earlier).passages]

    assert revealed("a!", "b") == [True, False]
    assert revealed("new", "b", "a") == [False, False, True]
    assert revealed("b!") == [False]


def test_the_stored_form_does_not_change():
    stored = {
        "v": 1,
        "whisper": {"open": "/w gm ", "to": "gm", "names": [], "characters": [], "audience": ["me"]},
        "body": [
            "a ",
            41,
            {
                "kind": "note",
                "open": "[note=Tam]",
                "body": ["b"],
                "close": "[/note]",
                "revealed": True,
                "to": "tam",
                "names": ["Tam"],
                "characters": ["c-tam"],
                "audience": ["me", "tam"],
            },
        ],
    }
    document = parse("/w gm a [[#41]][note=Tam]b[/note]").revealed(0)
    assert document.to_json() == stored
    assert markup.Document.from_json(stored) == document
