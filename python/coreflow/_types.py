"""The shapes of what goes in and comes out. Events are those of `coreflow run`."""

import os
from collections.abc import Mapping
from datetime import timedelta
from typing import Any, Literal, NotRequired, TypeAlias, TypedDict

Path: TypeAlias = str | os.PathLike[str]
Line: TypeAlias = Mapping[str, Any] | str | bytes
"""A document, delete, ruling or known entity: a mapping, or its JSON."""


class Options(TypedDict, total=False):
    """The options of `coreflow run` with the same names."""

    dataflow: Path | None
    workers: int | None
    state: Path | None
    retain: str | timedelta | None
    allow_expiry: bool
    watchlist: Path | None
    alert_at: float | None
    mentions: bool
    input_format: Literal["json", "rss", "atom", "csv", "tsv", "text"] | None
    offsets: Literal["chars", "bytes", "utf16"]
    lang: str | None
    date_order: Literal["dmy", "mdy"] | None
    id_prefix: str | None
    id_field: str | None
    text_field: str | None
    title_field: str | None
    lang_field: str | None
    date_field: str | None
    url_field: str | None
    source_field: str | None
    list_field: str | None


class Row(TypedDict):
    """One chain, which is all that one document calls one person or organisation."""

    doc: str
    chain: str
    entity: str
    type: str
    lang: str
    name: str
    entity_name: str
    confidence: float
    known: str | None
    mentions: NotRequired[list[list[int]]]


class Assign(TypedDict):
    event: Literal["assign"]
    epoch: int
    doc: str
    chain: str
    entity: str
    type: str
    name: str
    confidence: float
    known: NotRequired[str]
    watch: NotRequired[str]
    mentions: NotRequired[list[list[int]]]


class Retract(TypedDict):
    event: Literal["retract"]
    epoch: int
    doc: str
    chain: str


class Entity(TypedDict):
    event: Literal["entity"]
    epoch: int
    entity: str
    type: str
    name: str
    latin: NotRequired[str]
    known: NotRequired[str]
    watch: NotRequired[str]


class Merge(TypedDict):
    event: Literal["merge"]
    epoch: int
    entity: str
    into: str


Split = TypedDict("Split", {"event": Literal["split"], "epoch": int, "entity": str, "from": str})


class Alert(TypedDict):
    event: Literal["alert"]
    epoch: int
    watch: str
    doc: str
    chain: str | None
    entity: str | None
    name: str
    score: float
    matched: str | None
    reason: Literal["name", "entity", "text"]
    sentence: str
    title: str | None
    url: str | None
    source: str | None
    date: str | None
    late: NotRequired[bool]


class Epoch(TypedDict):
    event: Literal["epoch"]
    epoch: int
    lines: int


class Rejected(TypedDict):
    """The line with this number, counting from 1, was not taken."""

    event: Literal["rejected"]
    line: int
    cause: str


Event: TypeAlias = Assign | Retract | Entity | Merge | Split | Alert | Epoch | Rejected
