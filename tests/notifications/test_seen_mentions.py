from tests.campaigns.test_unread import unread
from tests.notifications.test_mentions import moves
from tests.posts.test_read_marks import see


def test_a_mention_is_settled_by_seeing_its_own_post_and_waits_again_once_marked_unread(table, clock):
    skipped = table.second.post(table.scene, "@Wren, the rope!")["id"]
    tapped = table.gm.post(table.scene, "@Wren, the bell!")["id"]
    clock.passes()
    see(table.player, [tapped])
    assert moves(table.player) == ["Tam Underbough mentioned you"]
    assert unread(table, table.player, table.scene) == 2
    see(table.player, [skipped, tapped])
    assert moves(table.player) == []
    table.player.api("POST", f"/posts/{tapped}/unread")
    assert moves(table.player) == ["Narrator mentioned you"]
