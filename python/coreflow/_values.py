"""Values that JSON lacks, and options as the command spells them."""

import dataclasses
import os
from collections.abc import Mapping
from datetime import date, timedelta
from typing import Any


def plain(value: Any) -> object:
    """The nearest that JSON has. The native encoder asks this for every type that it lacks."""
    kind = type(value).__name__
    if kind in ("NAType", "NaTType"):
        return None
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    if kind == "Doc" and hasattr(value, "to_json"):  # spaCy
        return value.to_json()
    if kind != "datetime64" and hasattr(value, "tolist"):  # NumPy
        return value.tolist()
    return str(value)


def flags(options: Mapping[str, object]) -> list[str]:
    """`text_field="body"` is `--text-field=body`, so both are checked by the same code."""
    spelled = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if value is True:
            spelled.append(flag)
        elif isinstance(value, timedelta):
            spelled.append(f"{flag}={int(value.total_seconds())}s")
        elif isinstance(value, os.PathLike):
            spelled.append(f"{flag}={os.fsdecode(value)}")
        elif value is not None and value is not False:
            spelled.append(f"{flag}={plain(value) if isinstance(value, date) else value}")
    return spelled
