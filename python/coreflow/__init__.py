"""Finds which names in multilingual news are the same person or organisation.

`resolve` turns articles into a table of entities, `Engine` follows a live feed, and `search`,
`show` and `explain` answer from a state folder.
"""

from ._engine import Engine
from ._errors import InputError, InputWarning
from ._native import Error, __version__
from ._questions import explain, search, show
from ._resolve import resolve
from ._types import Event, Line, Options, Row

__all__ = [
    "Engine",
    "Error",
    "Event",
    "InputError",
    "InputWarning",
    "Line",
    "Options",
    "Row",
    "__version__",
    "explain",
    "resolve",
    "search",
    "show",
]
