"""Times the post language: an ordinary post, the slowest posts that it accepts, and its refusals.

    python -m bench.markup [POST.md]

Exits with 1 if an accepted post takes more than 250 ms to parse and render, or a refusal more than 50 ms.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import nh3
from markdown_it import MarkdownIt

from pbp import markup
from pbp.errors import Refusal
from pbp.markup import limits
from pbp.markup.formatting import renderer

MAX_ACCEPTED_MS = 250
MAX_REFUSAL_MS = 50
CAST = [markup.Name("Wren", "wren", "c"), *(markup.Name(f"Guard {n} of the Gate", None, f"c{n}") for n in range(300))]

ORDINARY = """\
**Oriel** kneels by the sluice and *waits*. The water has stopped rising, but the smell of the marsh comes up through
the grate, and with it a sound like somebody counting slowly under their breath.

> "Three turns of the wheel," she says. "Any more, and we flood the lower town."

She unfolds the [plan](https://example.org/plan) on her knee and points out the way:

- down the **north** ladder
- along the ledge to the bell

If the wheel sticks she will try `1d20+3`, and trust that nobody on the wall above is awake enough to hear it."""

# Each is repeated for as long as a post of it is accepted.
PATTERNS = {
    "open brackets": "[",
    "closing brackets": "]",
    "nested brackets": "[a[",
    "bracketed words": "[privy to Bob: x] ",
    "bracketed lists": "[to a,b,c,d] ",
    "unknown tags": "[x=Bob] ",
    "open links": "[a](",
    "open titles": '[a](b "c ',
    "links": "[a](http://b.c) ",
    "addresses": "http://a.b ",
    "emphasis": "*a* ",
    "open emphasis": "*a _b ",
    "mixed emphasis": "**a*b~~",
    "one run of stars": "*",
    "backticks": "`a` ",
    "escaped backticks": "\\`` ",
    "fences": "```\na\n```\n",
    "tildes": "~~~a\n",
    "angles": "<a",
    "entities": "&amp;",
    "punctuation": "-:!#$%+=@^{}",
    "slashes": "a /w b c d e f g h ",
    "exclamations": "!a",
    "wide brackets": "［privé to é,ü: x ",
    "different words": "".join(f"[priv{n} " for n in range(1000)),
    "addresses in a link": "[" + "http://a" * 1900 + "](/b)",
    "digits": "1",
    "secret words": "[[" + "secret " * 70 + "1d6]]",
    "asides": "((a",
    "chips in links": "[*a* [[1d6]] " + "*b* " * 15 + "](/c)",
    "quoted code": "> > ```\n> > a\n> > ```\n",
    "commands": "/a b c d e f g h i\n",
    "parentheses": "( ",
    "lines": "a\n",
    "blank lines": "\n",
    "spaces": " ",
    "paragraphs": "a\n\n",
    "headings": "# a\n",
    "bullets": "- a\n",
    "changing bullets": "- a\n+ b\n",
    "deep bullets": "- " * 10 + "a\n",
    "indented bullets": "".join("  " * n + "- a\n" for n in range(10)),
    "deep quotes": ">" * 20 + " a\n\n",
    "lazy quotes": ">" * 20 + " a\n" + "b\n" * 400,
    "broken quotes": "> # a\nb\n",
    "tables": "a|b\n-|-\n\n",
    "wide table": "a|" * 500 + "\n" + "-|" * 500 + "\n" + "a|\n" * 100,
    "long table": "a|b|c|d|e\n-|-|-|-|-\n" + "a|b|c|d|e\n" * 100,
    "sparse table": "a|b|c|d\n-|-|-|-\n" + "a|b\n" * 300,
    "tags": "[b]a[/b] ",
    "tags over lines": "[b]a\n\nb[/b]",
    "nested tags": "[quote]" * 10 + "a" * 1000 + "[/quote]" * 10 + "\n",
    "crossed tags": "[b][i][u][s][quote][spoiler][ooc]((||a\nb[/b]a[/i]a[/u]a[/s]a[/quote]a[/spoiler]a[/ooc]a))a|| ",
    "spoilers": "||a|| ",
    "passages": "[private=Wren]a[/private]\n",
    "nested passages": "[note=Wren]a" * 10 + "b " * 2000 + "[/note]" * 10,
    "names": "[private=" + ",".join(f"Guard {n} of the Gate" for n in range(25)) + "]a[/private]",
    "rolls": "[[1d20]] and ",
    "open rolls": "[[a[b]",
    "open dice tags": "[dice=a]1d6 ",
    "roll lines": "/r 1d6 " + "a " * 200 + "\n",
}
# The slowest of each kind at once.
MIXED = "[b]a\nb[/b]" * 290 + "[note]a[/note]" * 100 + "\n" + "- a\n+ b\n" * 350 + "*a* " * 1400


def parse(text: str) -> markup.Document:
    """Parses a GM's post, in a campaign of 301 characters."""
    return markup.parse(text, author="gm", cast=lambda: CAST)


def show(document: markup.Document) -> str:
    """Renders a document, with the same stand-in for every roll."""
    return markup.render(document, lambda roll: "<b>7</b>")


def post(text: str) -> str:
    """Parses and renders a text, with the renderer's cache emptied."""
    renderer._sanitised.cache_clear()
    return show(parse(text))


def preview(text: str) -> tuple[object, ...]:
    """Does everything that one request can ask of a text."""
    renderer._sanitised.cache_clear()
    document = parse(text)
    return show(document), markup.excerpt(document), document.hints


def is_accepted(text: str) -> bool:
    """Parses a text, and returns whether that went without a refusal."""
    try:
        parse(text)
    except Refusal:
        return False
    return True


def best(action: Callable[[], object], runs: int) -> float:
    """Returns the shortest of several runs, in milliseconds. The others measure the machine's other work."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times) * 1000


def max_repeats(pattern: str) -> int:
    """Returns how many times a pattern can be repeated before the post is refused."""
    low = 0
    high = limits.MAX_LENGTH // len(pattern) + 1
    while high - low > 1:
        middle = (low + high) // 2
        if is_accepted(pattern * middle):
            low = middle
        else:
            high = middle
    return low


def padded(text: str) -> str:
    """Fills a text up with prose, since a scan that starts again at each mark costs most in a long text."""
    longer = text + (" word" * 10_000)[: limits.MAX_LENGTH - len(text)]
    return longer if is_accepted(longer) else text


def time_ordinary(text: str) -> None:
    """Prints the time of each step for an ordinary post, beside the bare Markdown and sanitising libraries."""
    markdown = MarkdownIt("js-default", {"breaks": True})
    cleaner = nh3.Cleaner()
    document = parse(text)
    stored = parse(f"{text} [[1d20]] [private=Wren]It is a trap.[/private]").numbered([[41]]).to_json()
    actions = {
        "markdown-it-py and nh3 alone": lambda: cleaner.clean(markdown.render(text)),
        "parse and render": lambda: post(text),
        "the same with a roll": lambda: post(f"{text} [[1d20+5]]"),
        "excerpt": lambda: markup.excerpt(document),
        "load, filter and render again": lambda: show(markup.Document.from_json(stored).seen_by(lambda _: False)),
    }
    for name, action in actions.items():
        print(f"{name:32}{best(action, 1000) * 1000:7.0f} us")


def time_patterns() -> bool:
    """Prints each pattern's time at its longest, and just past that. Returns whether all goals were met."""
    print(f"\n{'':20}{'repeats':>8}{'accepted':>12}{'refused':>12}")
    met = True
    for name, pattern in (PATTERNS | {"mixed": MIXED}).items():
        repeats = max_repeats(pattern)
        longest = padded(pattern * repeats)
        too_long = pattern * (repeats + 1)
        accepted_ms = best(partial(preview, longest), 3)
        refused_ms = best(partial(is_accepted, too_long), 3)
        if accepted_ms > MAX_ACCEPTED_MS or refused_ms > MAX_REFUSAL_MS:
            met = False
        print(f"{name:20}{repeats:8}{accepted_ms:9.1f} ms{refused_ms:9.1f} ms", flush=True)
    return met


if __name__ == "__main__":
    time_ordinary(Path(sys.argv[1]).read_text() if sys.argv[1:] else ORDINARY)
    sys.exit(0 if time_patterns() else 1)
