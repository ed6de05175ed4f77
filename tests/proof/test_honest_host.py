from itertools import combinations

import pytest

from tests.proof.host import Host


def test_a_campaign_with_no_rolls_is_sound():
    report = Host().verify()
    assert (report.size, report.rolls, report.key_changes) == (1, 0, [])


def test_a_whole_game_is_sound_and_counted():
    host = Host()
    roll = host.post("1d20+5", "4dF", "0", "20d2!", "floor(8d6/2)", "1d20+5")
    host.sealed.add(host.post("1d100", member="gm"))
    host.post("3d6<=3", nonce_by="server")
    host.amend(roll, "2d20kh1+5")
    rekeyed = host.rekey()
    host.amend(roll, "1d6")
    host.amend(roll, "3d20+2d6")
    host.void(roll)
    host.post("1d8")
    report = host.verify()
    assert (report.size, report.head, report.key_changes) == (15, host.head(), [rekeyed])
    assert (report.rolls, report.amendments, report.voids) == (8, 3, 1)
    assert (report.sealed, report.server_nonces, report.opened_texts, report.unchecked) == (1, 1, 8, [])


def test_any_choice_of_rolls_may_be_sealed_along_with_their_rulings():
    host = Host()
    host.post("1d20", "1d6", "1d20", "1d20")
    host.post("1d20", "1d20")
    rulings = {4: {host.amend(4, "2d20"), host.amend(4, "3d20")}, 7: {host.void(7)}}
    for size in range(7):
        for rolls in combinations(range(2, 8), size):
            host.sealed = set(rolls).union(*(rulings.get(roll, ()) for roll in rolls))
            assert host.verify().rolls == 6 - size


def test_rulings_on_a_roll_revealed_during_the_download_are_reported_as_unchecked():
    host = Host()
    roll = host.post("1d20")
    host.sealed = {roll, host.amend(roll, "2d20")}
    second = host.amend(roll, "3d20")
    host.void(roll)
    assert host.verify().unchecked == [second]


def test_two_members_may_pick_the_same_nonce():
    host = Host()
    host.post("1d20", nonce="a" * 32)
    host.post("1d20", nonce="a" * 32, member="gm")
    assert host.verify().rolls == 2


@pytest.mark.parametrize("text", ["a\r\nb\rc", "\ufeff🧗\u2028\x85\x00\x1b", "", "🧗" * 50_000], ids=len)
def test_any_text_opens_its_words(text):
    host = Host()
    host.post("1d20", text=text)
    assert host.verify().opened_texts == 1


@pytest.mark.parametrize("at", ["2016-12-31T23:59:60Z", "1999-01-01t00:00:00.123456789z", "2028-02-29T10:00:00+00:00"])
def test_a_body_may_have_any_utc_time_and_further_fields(at):
    host = Host()
    host[host.post("1d20")].update(at=at, sheet={"STR": 3.5, "notes": [None]})
    assert host.verify().rolls == 1


def test_a_later_file_extends_an_older_one_through_reveals_erasures_and_a_new_key():
    host = Host()
    secret, erased = host.post("1d20"), host.post("1d6")
    host.sealed = {secret}
    older = host.verify()
    assert host.verify(since=older).newly_sealed == []
    host.sealed = {erased}
    host.rekey()
    assert host.verify(since=older).newly_sealed == [erased]
