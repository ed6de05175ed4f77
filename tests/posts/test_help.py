import re

from pbp.posts.writing.examples import REFUSED, SECTIONS, sections
from tests.support.cast import Browser, words


def test_every_example_on_the_help_page_does_what_it_says(table):
    page = words(Browser(table.app).page("/help"))
    for title, examples in sections().items():
        assert [example.text for example in examples] == list(SECTIONS[title])
        for example in examples:
            assert example.text in page
            response = table.gm.call("POST", f"/scenes/{table.scene}/posts", text=example.text)
            if title == REFUSED:
                assert response.status_code == 422
                assert response.json["message"].startswith(example.refusal)
                continue
            rolls = response.json["rolls"]
            assert [roll["expression"] for roll in rolls] == [roll.expression for roll in example.rolls]
            assert bool(rolls) == (
                bool(re.search(r"(?<!clue=)\dd", example.text)) and "only text" not in example.meaning
            )
            for roll, told in zip(rolls, example.rolls, strict=True):
                assert told.odds.min <= roll["total"] <= (told.odds.max or roll["total"])
            seen = table.spectator.call("GET", f"/posts/{response.json['id']}").json.get("text")
            assert (seen != response.json["text"]) == (title == "Secrets")


def test_the_manual_is_served_and_its_links_lead_somewhere(app):
    reader = Browser(app)
    pages = {path: reader.page(path) for path in re.findall(r'href="(/help/[\w-]+\.md)"', reader.page("/help"))}
    assert "/help/hosting.md" in pages
    for path, html in pages.items():
        for name, anchor in re.findall(r'href="(?=[\w#])([\w-]+\.md)?(?:#([^"]+))?"', html):
            target = pages[f"/help/{name}" if name else path]
            assert not anchor or f'id="{anchor}"' in target, (path, name, anchor)
