import pytest

from pbp import markup
from tests.markup.table import html, parse, refusal


@pytest.mark.parametrize(
    ("post", "most", "named"),
    [
        (lambda n: "a" * n, 50_000, "50,000 characters"),
        (lambda n: "[[1d6]]" * n, 100, "100 rolls"),
        (lambda n: f"[[{'1' * n}]]", 500, "500 characters"),
        (lambda n: "[[#1]]" * n + "[[1d6]]", 200, "200 earlier rolls"),
        (lambda n: "[private]a[/private]" * n, 100, "100 private passages"),
        (lambda n: "[private=" + ",".join(["Tam"] * n) + "]a[/private]", 30, "30 names"),
        (lambda n: "[quote]" * n + "a" + "[/quote]" * n, 10, "10 deep"),
        (lambda n: "[note]" * n + "a" + "[/note]" * n, 10, "10 deep"),
        (lambda n: "[b]" * 5 + "[note]" * n + "a" + "[/note]" * n + "[/b]" * 5, 5, "10 deep"),
        (lambda n: "[b]a[/b]" * n, 300, "600 formatting tags"),
        (lambda n: "a\n\n" * n, 1_000, "1,000 lines"),
        (lambda n: "> - a\n" * n, 500, "1,000 lines"),
        (lambda n: "[" * n, 4_000, "4,000 brackets"),
        (lambda n: "a|b\n-|-\n" + "a|b|" * n, 1_999, "4,000 brackets"),
    ],
)
def test_a_post_at_a_limit_renders_and_one_past_it_is_told_which(post, most, named):
    assert html(post(most))
    assert named in refusal(post(most + 1)).message


@pytest.mark.parametrize("token", ["/r 100#d2", "[[100#d2]]"])
def test_a_post_at_the_limits_can_still_be_edited_once_its_rolls_are_numbered(token):
    start = f"{token}\n" + "[[#9]]," * 200 + "[" * 3_990
    text = start + "a" * (markup.MAX_LENGTH - len(start))
    stored = parse(text).numbered([range(2_000_000_000, 2_000_000_100)])
    assert parse(stored.source, stored) == stored
