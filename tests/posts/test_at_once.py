"""Against the production server, with two worker processes."""

from contextlib import ExitStack

from tests.support.cast import nonce
from tests.support.remote import at_once, wake_ups


def test_one_nonce_from_twenty_clients_rolls_once(table, server):
    call = (table.player, "POST", f"/scenes/{table.scene}/posts", {"text": "[[1d20]] [[3d6]]", "nonce": nonce()})
    answers = at_once(server, [call] * 20)
    assert answers == [(201, answers[0][1])] * 20
    assert len(table.gm.posts(table.scene)) == 1
    assert table.verified().rolls == 2


def test_one_nonce_with_twenty_texts_lets_one_through(table, server):
    once, path = nonce(), f"/scenes/{table.scene}/posts"
    answers = at_once(
        server, [(table.player, "POST", path, {"text": f"[[1d20+{n}]]", "nonce": once}) for n in range(20)]
    )
    assert sorted(status for status, _ in answers) == [201] + [409] * 19
    assert table.verified().rolls == 1


def test_one_edit_from_twenty_clients_rolls_once(table, server):
    post = table.player.post(table.scene, "[[1d20]]")
    call = (table.player, "PATCH", f"/posts/{post['id']}", {"text": "[[#2]] [[2d6]]", "nonce": nonce()})
    answers = at_once(server, [call] * 20)
    assert answers == [(200, answers[0][1])] * 20
    assert table.verified().rolls == 2


def test_twenty_different_posts_lose_nothing_and_leave_no_gap(table, server):
    people, path = [table.gm, table.player, table.second, table.player] * 5, f"/scenes/{table.scene}/posts"
    answers = at_once(server, [(person, "POST", path, {"text": "[[2#1d20]]"}) for person in people])
    assert sorted(roll["seq"] for _, post in answers for roll in post["rolls"]) == list(range(2, 42))
    assert {post["id"] for post in table.gm.posts(table.scene)} == {post["id"] for _, post in answers}
    assert table.verified().rolls == 40


def test_another_process_s_post_wakes_forty_streams_that_hold_no_connection(table, server):
    with ExitStack() as stack:
        streams = [stack.enter_context(wake_ups(server, table.second, table.scene)) for _ in range(40)]
        assert all(next(stream) for stream in streams)
        table.player.post(table.scene, "Wake up.")
        assert all(next(stream) for stream in streams)
