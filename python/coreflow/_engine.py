"""The live engine."""

import json
import warnings
import weakref
from collections.abc import Iterable, Iterator
from typing import Any, Self, Unpack, cast

from . import _native
from ._errors import InputWarning
from ._read_ahead import batches
from ._types import Event, Line, Options, Path, Row
from ._values import flags


class Engine:
    """Takes the lines that `coreflow run` reads, and gives the same events.

    The work is done on other threads, without the GIL. Ctrl-C interrupts any call, and leaves the
    engine usable.
    """

    def __init__(self, **options: Unpack[Options]) -> None:
        self._native = start(options, with_events=True)
        if options.get("state") is not None:
            # Lines that were pushed are stored even if the engine is never closed.
            weakref.finalize(self, self._native.close, True)

    def push(self, line: Line) -> None:
        """Takes one line. It is resolved at the latest by the next call of `events`."""
        self._native.push((line,))

    def read(self, path: Path) -> None:
        """Takes a file in any format that the command reads, or a folder of them."""
        self._native.read(path)

    def events(self) -> list[Event]:
        """Resolves all that has been taken, and gives the events since the last call."""
        self._native.settle()
        return take_events(self._native)

    def stream(self, lines: Iterable[Line]) -> Iterator[Event]:
        """Takes the lines as they come, and yields each event as soon as it is known.

        An iterable without a length, such as a generator, is read ahead on another thread.
        """
        if isinstance(lines, str | bytes | dict):
            raise TypeError("stream takes many lines; for one, use push")
        for batch, more_ready in batches(lines):
            self._native.push(batch)
            yield from take_events(self._native) if more_ready else self.events()
        yield from self.events()

    def correct(self, action: str, **fields: object) -> dict[str, Any]:
        """Carries out an action of `POST /corrections`, such as `join`, and gives its answer.

        It needs `state`. Its events come with the next call of `events`.
        """
        return dict(json.loads(self._native.correct({"action": action, **fields})))

    def table(self) -> list[Row]:
        """Resolves all that has been taken, and gives every chain with its entity."""
        return rows(self._native.columns())

    def close(self) -> None:
        """Resolves and stores what has been taken, and frees the state folder."""
        self._native.close(True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._native.close(kind is not KeyboardInterrupt)


def start(options: Options, with_events: bool) -> _native.Engine:
    if unknown := options.keys() - Options.__optional_keys__:
        raise TypeError(f"unknown option {min(unknown)!r}")
    return _native.Engine(flags(options), with_events)


def take_events(engine: _native.Engine) -> list[Event]:
    events, messages = engine.take()
    for message in messages:
        warnings.warn(InputWarning(message), stacklevel=3)
    return events


def rows(columns: dict[str, list[Any]]) -> list[Row]:
    cells = zip(*columns.values(), strict=True)
    return cast(list[Row], [dict(zip(columns, row, strict=False)) for row in cells])
