"""Questions to a state folder. The answers are those of the command with `--json`."""

import json
from datetime import date
from typing import Any, TypedDict, Unpack

from . import _native
from ._types import Path
from ._values import flags


class Filters(TypedDict, total=False):
    """Which documents count, and which part of a list is given."""

    since: str | date | None
    until: str | date | None
    source: str | None
    text: str | None
    limit: int
    offset: int


def search(
    state: Path,
    name: str = "",
    *,
    type: str | None = None,
    new_since: str | date | None = None,
    rising: bool = False,
    **filters: Unpack[Filters],
) -> list[dict[str, Any]]:
    """The entities with this name in any script, best first, each with its `profile`.

    Without a name, the people and organisations with the most articles, or the `rising` ones.
    """
    words = [name] if name else []
    found = _ask(
        "search", words, state=state, type=type, new_since=new_since, rising=rising, **filters
    )
    return list(found["entities"])


def show(
    state: Path, entity: str, *, lang: str | None = None, **filters: Unpack[Filters]
) -> dict[str, Any]:
    """An entity's profile, names, documents, companions and history, by its id or name."""
    return _ask("show", [entity], state=state, lang=lang, **filters)


def explain(state: Path, doc: str, chain: str, other_doc: str, other_chain: str) -> dict[str, Any]:
    """Why two chains are one entity, or two."""
    return _ask("explain", [doc, chain, other_doc, other_chain], state=state)


def _ask(command: str, words: list[str], **options: object) -> dict[str, Any]:
    # After "--", a name that starts with a dash is still a name.
    args = [command, "--json", *flags(options), "--", *map(str, words)]
    return dict(json.loads(_native.ask(args)))
