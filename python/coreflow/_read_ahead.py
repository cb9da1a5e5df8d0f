"""Batches of whatever lines are ready, from an iterable that may block."""

import threading
from collections.abc import Iterable, Iterator, Sized
from itertools import islice
from typing import Generic, TypeVar

Item = TypeVar("Item")

_BATCH = 4096


def batches(items: Iterable[Item]) -> Iterator[tuple[list[Item], bool]]:
    """Each batch comes with whether more is ready."""
    if isinstance(items, Sized):
        rest = iter(items)
        while batch := list(islice(rest, _BATCH)):
            yield batch, True
        return
    reader = _Reader(items)
    try:
        while batch := reader.take():
            yield batch, reader.has_ready()
    finally:
        reader.stop()


class _Reader(Generic[Item]):
    """Runs the iterable on a thread, so that its silence does not hold back the last results."""

    def __init__(self, items: Iterable[Item]) -> None:
        self._ready: list[Item] = []
        self._ended = self._stopped = False
        self._failure: BaseException | None = None
        self._changed = threading.Condition()
        threading.Thread(target=self._run, args=(items,), daemon=True).start()

    def _run(self, items: Iterable[Item]) -> None:
        try:
            for item in items:
                with self._changed:
                    self._ready.append(item)
                    self._changed.notify()
                    while len(self._ready) >= _BATCH and not self._stopped:
                        self._changed.wait()
                    if self._stopped:
                        return
        except BaseException as failure:  # noqa: BLE001 (`take` raises it)
            self._failure = failure
        finally:
            with self._changed:
                self._ended = True
                self._changed.notify()

    def take(self) -> list[Item]:
        """Waits for an item. At the end it gives none, or raises what the iterable raised."""
        with self._changed:
            self._changed.wait_for(lambda: self._ready or self._ended)
            batch, self._ready = self._ready, []
            self._changed.notify()
        if not batch and self._failure is not None:
            raise self._failure
        return batch

    def has_ready(self) -> bool:
        return bool(self._ready)

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify()
