"""A parsed post, and the one filter that decides what a reader gets of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from pbp.markup import spans, storage
from pbp.markup.hints import Hint, find_hints
from pbp.markup.parts import Address, Audience, Body, Part, Passage, Ref, Token, Trace
from pbp.markup.pictures import Picture, find_pictures
from pbp.markup.seams import rewrite
from pbp.markup.syntax import COMMAND


@dataclass(frozen=True, slots=True)
class Document:
    """A whisper has an `address`, and its `/w Wren ` is the `prefix`."""

    body: Body
    prefix: str = ""
    address: Address | None = None

    @property
    def source(self) -> str:
        return self.prefix + self.body.source

    @property
    def empty(self) -> bool:
        command = COMMAND.match(self.body.text)
        return not self.body.text[command.end() if command else 0 :].strip()

    @property
    def whisper(self) -> Audience | None:
        return self.address.audience if self.address else None

    @property
    def addresses(self) -> tuple[Address, ...]:
        """The whisper's address, then each passage's."""
        passages = (part.address for part in self.body.walk() if isinstance(part, Passage))
        return (self.address, *passages) if self.address else tuple(passages)

    @property
    def ooc(self) -> bool:
        """Passages have no say in this, or the answer would give them away."""
        text = self.body.text
        if any(isinstance(part, Passage | Trace) for part in self.body.parts):
            text = rewrite(self.body, lambda part: [part] if isinstance(part, Token | Ref) else []).text
        command = COMMAND.match(text)
        return bool(command["ooc"]) if command else spans.is_all_ooc(text)

    @property
    def tokens(self) -> tuple[Token, ...]:
        return tuple(part for part in self.body.walk() if isinstance(part, Token))

    @property
    def refs(self) -> tuple[Ref, ...]:
        return tuple(part for part in self.body.walk() if isinstance(part, Ref))

    @property
    def passages(self) -> tuple[Passage, ...]:
        # Numbered on demand: a gap in the numbers would betray a passage that was filtered out.
        found = (part for part in self.body.walk() if isinstance(part, Passage))
        return tuple(replace(passage, index=index) for index, passage in enumerate(found))

    @property
    def clues(self) -> tuple[Passage | Trace, ...]:
        return tuple(part for part in self.body.walk() if isinstance(part, Passage | Trace) and part.call)

    @property
    def pictures(self) -> list[Picture]:
        bodies = [self.body, *(part.body for part in self.body.walk() if isinstance(part, Passage))]
        return [picture for body in bodies for picture in find_pictures(body.text)]

    @property
    def audiences(self) -> Audience:
        return frozenset().union(*(part.audience for part in self.body.walk() if isinstance(part, Passage)))

    @property
    def has_secrets(self) -> bool:
        return any(isinstance(part, Passage) and not part.revealed for part in self.body.walk())

    @property
    def has_traces(self) -> bool:
        """Whether a filtered post shows that a part of it is kept from its reader."""
        return bool(self.clues) or any(isinstance(part, Trace) for part in self.body.walk())

    @property
    def hints(self) -> tuple[Hint, ...]:
        return find_hints(self.body, len(self.prefix))

    def seen_by(
        self, may_read: Callable[[Audience], bool], shows: Callable[[Token | Ref], bool] = lambda _: True
    ) -> "Document":
        """The post without the passages that `may_read` denies and the rolls that `shows` denies."""
        if self.address and not may_read(self.address.audience):
            return Document(Body(""))

        def filtered(part: Part) -> Sequence[Part]:
            if isinstance(part, Passage) and not part.revealed and not may_read(part.audience):
                return [trace] if (trace := part.trace) else []
            # Only the GMs, who alone are in an audience of nobody, know what it takes to pass.
            if isinstance(part, Passage) and part.kind == "clue" and not may_read(frozenset()):
                return [replace(part, opening=f"[clue={part.names[0]}]")]
            return [] if isinstance(part, Token | Ref) and not shows(part) else [part]

        return self._rewritten(filtered)

    def numbered(self, numbers: Sequence[Sequence[int]]) -> "Document":
        """Each token replaced by the ledger numbers of its rolls. One that made no roll stays as it is."""
        made = dict(zip(self.tokens, numbers, strict=True))
        return self._rewritten(
            lambda part: [Ref(number) for number in made[part]] if isinstance(part, Token) and made[part] else [part]
        )

    def revealed(self, index: int) -> "Document":
        """Open one passage to everybody who reads the text around it."""
        if not 0 <= index < len(self.passages):
            raise IndexError(f"This post has no passage {index}.")
        indexes = count()
        return self._rewritten(
            lambda part: [
                replace(part, revealed=True) if isinstance(part, Passage) and next(indexes) == index else part
            ]
        )

    def readdressed(self, change: Callable[[Address], Address]) -> "Document":
        """The post with `change` applied to the address of its whisper and of every passage."""
        document = self._rewritten(
            lambda part: [replace(part, address=change(part.address)) if isinstance(part, Passage) else part]
        )
        return replace(document, address=self.address and change(self.address))

    def labelled(self, name_readers: Callable[[Address], Sequence[str]]) -> "Document":
        """The post with each private passage's names replaced by those of its real readers.

        `name_readers` gets an address whose audience is narrowed by the whisper and the passages around it.
        """
        if not self.has_secrets:
            return self
        return replace(self, body=_labelled(self.body, self.whisper, name_readers))

    def solved(self, call: str, character: str, member: str) -> "Document":
        """Let `member` read a clue that `character` has passed."""

        def opened(part: Part) -> Sequence[Part]:
            if not isinstance(part, Passage) or part.call != call:
                return [part]
            old = part.address
            address = replace(old, characters=old.characters | {character}, audience=old.audience | {member})
            return [replace(part, address=address)]

        return self._rewritten(opened)

    def to_json(self) -> dict[str, Any]:
        return storage.dump(self.body, self.prefix, self.address)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Document":
        return cls(*storage.load(data))

    def _rewritten(self, change: Callable[[Part], Sequence[Part]]) -> "Document":
        """Apply `change` to every part in reading order, inside the passages that it keeps too."""

        def throughout(part: Part) -> Sequence[Part]:
            return [
                replace(new, body=rewrite(new.body, throughout)) if isinstance(new, Passage) and new.body.parts else new
                for new in change(part)
            ]

        return Document(rewrite(self.body, throughout), self.prefix, self.address) if self.body.parts else self


def _labelled(body: Body, around: Audience | None, name_readers: Callable[[Address], Sequence[str]]) -> Body:
    parts: list[Part] = []
    for part in body.parts:
        if isinstance(part, Passage):
            readers = part.readers_within(around)
            address = part.address
            # Who speaks a language, or has passed a clue, is a secret of its own.
            if readers is not None and not part.revealed and part.kind in ("private", "note"):
                address = replace(address, names=tuple(name_readers(replace(address, audience=readers))))
            part = replace(part, address=address, body=_labelled(part.body, readers, name_readers))
        parts.append(part)
    return Body(body.text, tuple(parts))
