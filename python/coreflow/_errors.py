"""How bad input is reported."""

from collections.abc import Sequence

from ._native import Error
from ._types import Rejected


class InputError(Error, ValueError):
    """With `strict=True`, some articles were not taken. `rejected` has each with its cause."""

    def __init__(self, message: str, rejected: Sequence[Rejected] = ()) -> None:
        super().__init__(message)
        self.rejected = list(rejected)


class InputWarning(UserWarning):
    """Some input was skipped, as `rejected` lists, or was taken with something missing."""

    def __init__(self, message: str, rejected: Sequence[Rejected] = ()) -> None:
        super().__init__(message)
        self.rejected = list(rejected)
