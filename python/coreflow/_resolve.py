"""From a collection of articles to the table, in one call."""

import os
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Protocol, TypeVar, Unpack, overload

from . import _native
from ._engine import rows, start, take_events
from ._errors import InputError, InputWarning
from ._types import Line, Options, Path, Rejected, Row

_CAUSES_SHOWN = 5


class _DataFrame(Protocol):
    """What pandas and Polars have in common. Neither need be installed."""

    @property
    def columns(self) -> Any: ...
    @property
    def shape(self) -> tuple[int, int]: ...


Frame = TypeVar("Frame", bound=_DataFrame)


@overload
def resolve(articles: Frame, *, strict: bool = False, **options: Unpack[Options]) -> Frame: ...
@overload
def resolve(
    articles: Iterable[Line] | Path, *, strict: bool = False, **options: Unpack[Options]
) -> list[Row]: ...
def resolve(articles: Any, *, strict: bool = False, **options: Unpack[Options]) -> Any:
    """Finds the names in the articles, and says which are the same person or organisation.

    `articles` is a pandas or Polars DataFrame, an iterable of dicts or of texts, or the path of a
    file or folder. The table has a row for each chain. It is a DataFrame if `articles` is one,
    and else a list of dicts. With `state`, it also holds what the folder held before.

    Bad articles are skipped with an `InputWarning`; with `strict`, they raise `InputError`.
    """
    library = _library_of(articles)
    engine = start(options, with_events=False)
    is_stored = options.get("state") is not None
    try:
        if isinstance(articles, str | os.PathLike):
            engine.read(articles)
        elif library is not None:
            engine.push(_rows_of(articles, engine))
        elif isinstance(articles, Mapping):
            engine.push((articles,))
        else:
            engine.push(map(_as_line, articles))
        columns = engine.columns()
        rejected = [event for event in take_events(engine) if event["event"] == "rejected"]
    except BaseException as failure:
        engine.close(is_stored and not isinstance(failure, KeyboardInterrupt))
        raise
    engine.close(is_stored)
    if rejected and strict:
        raise InputError(_describe(rejected), rejected)
    if rejected:
        warnings.warn(InputWarning(_describe(rejected), rejected), stacklevel=2)
    return rows(columns) if library is None else library.DataFrame(columns)


def _library_of(articles: object) -> Any:
    libraries = [sys.modules[name] for name in ("pandas", "polars") if sys.modules.get(name)]
    return next((found for found in libraries if isinstance(articles, found.DataFrame)), None)


def _rows_of(frame: Any, engine: _native.Engine) -> Iterator[dict[str, object]]:
    index = getattr(frame, "index", None)
    if index is not None and index.name is not None and index.name not in frame.columns:
        frame = frame.reset_index()
    names = engine.fields_of([str(name) for name in frame.columns])
    columns = (frame[name].to_list() for name in frame.columns)
    return (dict(zip(names, row, strict=False)) for row in zip(*columns, strict=True))


def _as_line(article: object) -> object:
    is_text = isinstance(article, str) and article.strip() and not article.lstrip().startswith("{")
    return {"text": article} if is_text else article


def _describe(rejected: list[Rejected]) -> str:
    causes = [f"  line {bad['line']}: {bad['cause']}" for bad in rejected[:_CAUSES_SHOWN]]
    return "\n".join([f"{len(rejected)} of the input's lines could not be taken:", *causes])
