import pytest

from pbp import markup
from tests.markup.table import html, parse, refusal, seen

URL = f"/pictures/{'a' * 16}-800x600"


def test_an_uploaded_picture_is_shown_with_its_size_and_any_other_is_a_link():
    image = f'<img src="{URL}" alt="To Tam: a &quot;map&quot;" width="800" height="600" loading="lazy">'
    assert html(f'[b]![To Tam: a "map"]({URL})[/b]') == f"<p><strong>{image}</strong></p>"
    assert "<img" not in html(f"![map](https://example.org{URL}) `![map]({URL})` \\![map]({URL})")


def test_a_picture_goes_with_its_passage_and_is_not_quoted():
    document = parse(f"![map]({URL}) [private=Tam]![trap]({URL})[/private]")
    assert [picture.alt for picture in seen(document).pictures] == ["map"]
    assert [picture.alt for picture in seen(document, "tam").pictures] == ["map", "trap"]
    assert markup.quote(document) == "> (picture: map)"


def test_the_bare_words_keep_passages_and_labels_and_can_leave_out_spoilers():
    document = parse("/me **waves**[private=Tam]a ||b||[/private]c [[#7]] [spoiler]d [[#7]][/spoiler] [e](/f) &amp;")
    assert markup.plain_text(document, {7: "*Jump*"}) == "waves a b c *Jump* d *Jump* e &"
    assert markup.plain_text(document, {7: "Jump"}, spoilers=False) == "waves a (spoiler) c Jump (spoiler) e &"


@pytest.mark.parametrize(
    ("text", "typo", "mended"),
    [
        ("Hi [privte=Tam]x[/private]", "[privte=Tam]", "Hi [private=Tam]x[/private]"),
        ("[note]a[/note] [Privat]x[/ PRIVATE]", "[Privat]", "[note]a[/note] [private]x[/ PRIVATE]"),
        ("/w Tam [ntoe=Tam]x [[1d6]][/note]", "[ntoe=Tam]", "/w Tam [note=Tam]x [[1d6]][/note]"),
        ("[langauge=Elvish]x[/language]", "[langauge=Elvish]", "[language=Elvish]x[/language]"),
    ],
)
def test_a_misspelt_opening_tag_is_blamed_and_not_the_closing_one(text, typo, mended):
    refused = refusal(text)
    assert text[slice(*refused.span)] == typo
    assert refused.fixes[0].apply(text) == mended
    assert parse(mended).has_secrets
