import re

import pytest

from pbp import access
from pbp.characters import sheet_store
from pbp.characters.sheets import context
from pbp.locking import writing
from pbp.models import Member, db
from tests.support.cast import Table, field, words
from tests.support.games import watching


@pytest.fixture
def fairyland(app):
    table = Table(app, "fairyland")
    table.player.api("PATCH", path(table), sheet={"vitals": {"will": 2}, "mana": {"current": 5, "max": 5}})
    return table


def path(table):
    return f"/characters/{table.player.character}"


def sheet(table):
    return table.player.api("GET", path(table))["sheet"]


def save(table, step, fields, version=None):
    version = version or field(table.player.page(f"{path(table)}/sheet?step={step}"), "version")
    return table.player.send(f"{path(table)}/sheet", step=step, version=version, **fields)


def history(table):
    return [(each["by"], each["words"]) for each in table.player.api("GET", f"{path(table)}/history")["changes"]]


@pytest.mark.parametrize("rules", ["freeform", "magic-goes-awry", "fairyland"])
def test_a_campaign_starts_with_the_chosen_rules_and_a_new_character_at_the_form(table, rules):
    home = table.outsider.send("/campaigns", name="Another", rules=rules).location
    assert table.outsider.api("GET", "/campaigns")["campaigns"][0]["rules"] == rules
    form = table.outsider.send(f"{home}/characters", name="Moth").location
    steps = set(re.findall(r'name="go" value="(\w+)"', table.outsider.page(form))) - {"here"}
    assert len(steps) >= 4
    for address in (*(f"{form}?step={step}" for step in steps), f"{home}/rules"):
        assert "Save" in table.outsider.page(address)
    assert "Edit the sheet" in table.outsider.page(form.removesuffix("/sheet"))


def test_the_steps_fill_in_a_sheet(app):
    table = Table(app, "magic-goes-awry")
    answer = save(table, "identity", {"focus": "mental", "class": "Mage", "species": "Fairy", "go": "skills"})
    assert answer.location.endswith("step=skills")
    save(table, "skills", {"skills": ["Arcana", "Stealth"]})
    rows = {"abilities.0.name": "", "abilities.0.number": "mind", "abilities.1.name": "Fire Magic"}
    save(table, "abilities", rows | {"abilities.1.magic": "1", "abilities.1.requires": "wand"})
    page = words(table.player.page(path(table)))
    for shown in ("Fairy Mage", "Stealth body 3", "Fire Magic mind 5 · magic · needs wand not carried"):
        assert shown in page
    save(table, "abilities", {"abilities.0.name": "Fire Magic", "abilities.0.remove": "on"})
    assert (sheet(table)["abilities"], sheet(table)["skills"]) == ([], ["Arcana", "Stealth"])


def test_a_class_s_list_is_ticked_and_not_typed(app):
    table = Table(app, "magic-goes-awry")
    row = {"abilities.0.class": "Mage", "abilities.0.name": "Fire Magic", "abilities.0.magic": "1"}
    table.gm.send(f"/c/{table.id}/rules", body_skills="Sailing, Rowing", mind_skills="Arcana\r\n", **row)
    assert table.player.api("GET", f"{table.path}/options")["options"]["body_skills"] == ["Sailing", "Rowing"]
    save(table, "identity", {"class": "Mage"})
    assert field(table.player.page(f"{path(table)}/sheet?step=abilities"), "abilities") == "Fire Magic"
    save(table, "abilities", {"abilities": "Fire Magic"})
    assert sheet(table)["abilities"][0]["magic"] is True


def test_a_refused_step_keeps_its_text_and_marks_the_field(table):
    rows = {"rolls.3.name": "<b>axe", "rolls.3.value": "1d12", "rolls.7.name": "bow", "rolls.7.value": "1d20+DEX"}
    answer = save(table, "rolls", rows)
    assert (answer.status_code, field(answer.text, "rolls.0.name"), sheet(table)["rolls"]) == (422, "<b>axe", {})
    assert re.search(
        r'name="rolls.1.value" aria-invalid[^>]*value="1d20\+DEX"[^>]*>\s*<strong[^>]*>In bow', answer.text
    )


def test_refused_options_keep_their_text(table):
    answer = table.gm.send(
        f"/c/{table.id}/rules", **{"bands.0.dice": "2d6", "bands.0.up_to": "six", "bands.0.name": "Miss"}
    )
    assert (answer.status_code, field(answer.text, "bands.0.name")) == (422, "Miss")
    assert "Up to must be a whole number" in answer.text


@pytest.mark.parametrize(
    ("typed", "kept"),
    [((5, 5), (3, 5)), ((5, 8), (6, 8)), ((5, 4), (2, 4)), ((4, 5), (4, 5)), ((4, 4), (4, 4)), ((0, 5), (0, 5))],
)
def test_a_stale_form_sets_a_typed_counter_and_leaves_an_untouched_one_spent(fairyland, typed, kept):
    opened = field(fairyland.player.page(f"{path(fairyland)}/sheet?step=health"), "version")
    fairyland.gm.api("POST", f"{path(fairyland)}/counters", counter="mana", delta=-2)
    for _ in range(2):
        save(fairyland, "health", {"mana.current": typed[0], "mana.max": typed[1], "standing_defence": "guts"}, opened)
        assert (sheet(fairyland)["mana"]["current"], sheet(fairyland)["mana"]["max"]) == kept
    assert sheet(fairyland)["standing_defence"] == "guts"


@pytest.mark.parametrize(("was", "typed"), [(10, 17), (16, 11)])
def test_a_typed_number_is_that_number_however_many_save_it(table, was, typed):
    table.player.api("PATCH", path(table), sheet={"counters": {"HP": {"current": was, "max": 30}}})
    opened = field(table.player.page(f"{path(table)}/sheet?step=counters"), "version")
    row = {"counters.0.name": "HP", "counters.0.max": 30, "counters.0.current": typed}
    for person in (table.player, table.player, table.gm):
        assert person.send(f"{path(table)}/sheet", step="counters", version=opened, **row).status_code == 303
        assert sheet(table)["counters"]["HP"]["current"] == typed


def test_a_stale_list_keeps_what_somebody_else_changed(table):
    table.player.api("PATCH", path(table), sheet={"counters": {"HP": 24, "Luck": 3}})
    opened = field(table.player.page(f"{path(table)}/sheet?step=counters"), "version")
    table.gm.api("PATCH", path(table), sheet={"counters": {"HP": {"current": 17, "max": 24}, "Luck": 3, "Doom": 1}})
    rows = {"counters.0.name": "HP", "counters.0.max": 24, "counters.0.current": 24}
    save(table, "counters", rows | {"counters.2.name": "Arrows", "counters.2.max": 20}, opened)
    assert {name: each["current"] for name, each in sheet(table)["counters"].items()} == {
        "HP": 17,
        "Arrows": 20,
        "Doom": 1,
    }


def test_suggested_health_follows_guts_and_size_until_it_is_typed(fairyland):
    save(fairyland, "vitals", {"vitals.guts": "2", "size": "tiny"})
    assert sheet(fairyland)["health"] == {"current": 10, "max": 10}
    save(fairyland, "health", {"health.max": "7", "health.current": "10"})
    save(fairyland, "vitals", {"vitals.guts": "−1", "size": "huge"})
    assert (sheet(fairyland)["health"], sheet(fairyland)["vitals"]["guts"]) == ({"current": 7, "max": 7}, -1)


def test_counters_and_rests_go_into_the_history_in_words(fairyland):
    fairyland.player.send(f"{path(fairyland)}/counters", counter="mana", amount="9", down="1")
    fairyland.gm.send(f"/c/{fairyland.id}/rest")
    fairyland.gm.send(f"/c/{fairyland.id}/rest")
    assert history(fairyland) == [
        ("Keeper", ["Mana: 0/5 → 5/5"]),
        ("Player", ["Mana: 5/5 → 0/5"]),
        ("Player", ["Vitals, Will: 0 → 2", "Mana: 0/0 → 5/5"]),
        ("Player", ["Started the sheet"]),
    ]


def test_a_counter_changed_beside_one_scene_wakes_every_scene_for_its_keepers_alone(fairyland):
    table, elsewhere = fairyland, fairyland.open_scene("Elsewhere")
    pages = [watching(person, elsewhere) for person in (table.player, table.gm, table.second)]
    changed = table.player.send(f"{path(table)}/counters", counter="mana", down="1", scene=table.scene)
    assert "Mana 4 of 5" in words(table.player.page(changed.location))
    assert changed.location == f"/s/{table.scene}/sheet/{table.player.character}"
    assert [woken() for woken in pages] == [True, True, False]


def test_an_archived_campaign_shows_sheets_and_rolls_with_no_form_to_change_them(fairyland):
    table = fairyland
    table.player.post(table.scene, "[[essay muscle]]")
    table.gm.send(f"/c/{table.id}/archive", archived="1")
    for page in (path(table), f"/c/{table.id}/characters", f"/c/{table.id}/rolls/2"):
        assert not re.search(r'<form method="post" action="/(c|characters)/', table.gm.page(page))
    assert "History" in table.player.page(path(table))


def test_the_history_is_paged_without_a_gap(table, monkeypatch):
    monkeypatch.setattr("pbp.characters.sheets.HISTORY_PAGE", 2)
    for strength in (1, 0):
        table.player.api("PATCH", path(table), sheet={"numbers": {"STR": strength}})
    first = table.player.api("GET", f"{path(table)}/history")
    second = table.player.api("GET", f"{path(table)}/history?before={first['older']}")
    told = [each["words"] for each in first["changes"] + second["changes"]]
    assert (told, second["older"]) == ([["STR: 1 → 0"], ["Numbers: added STR (1)"], ["Started the sheet"]], None)


def test_a_sheet_is_private_until_it_is_opened(table):
    table.player.api("PATCH", path(table), sheet={"notes": "A changeling."})

    def seen(person):
        answers = (
            person.api("GET", path(table)),
            person.api("GET", f"{table.path}/characters"),
            person.page(path(table)),
        )
        return {"A changeling." in str(answer) for answer in answers}

    assert [seen(each) for each in (table.gm, table.player, table.second, table.spectator)] == [{True}] * 2 + [
        {False}
    ] * 2
    assert table.second.api("GET", path(table))["sheet"] is None
    table.player.send(f"{path(table)}/sheet/readers", open="1")
    assert seen(table.second) == {True}


def test_a_roll_can_spend_twice_in_one_tick_and_the_earlier_sheet_is_still_known(fairyland):
    fairyland.gm.api("POST", f"{fairyland.path}/characters", name="Troll")
    with fairyland.app.app_context():
        user = db.session.get_one(Member, fairyland.player.member).user_id
        reader, wren = access.character(user, fairyland.player.character)
        with writing(reader) as clock:
            assert [sheet_store.adjust_counter(reader, wren, "mana", -3) for _ in range(2)] == [-3, -2]
        assert [context(reader, wren, at).actor.sheet["mana"]["current"] for at in (clock, clock + 1, None)] == [
            5,
            0,
            0,
        ]
        assert "Troll" not in [each.name for each in context(reader, None).others()]
    assert history(fairyland)[0] == ("Player", ["Mana: 5/5 → 0/5"])


def test_an_extra_vital_reaches_old_sheets_and_outlives_its_option(fairyland):
    fairyland.gm.api("PATCH", f"{fairyland.path}/options", options={"vitals": ["Charm"]})
    assert save(fairyland, "vitals", {"vitals.charm": "4"}).status_code == 303
    fairyland.gm.api("PATCH", f"{fairyland.path}/options", options={"vitals": []})
    save(fairyland, "notes", {"languages": "Elvish, Troll"})
    assert (sheet(fairyland)["vitals"]["charm"], sheet(fairyland)["languages"]) == (4, ["Elvish", "Troll"])
