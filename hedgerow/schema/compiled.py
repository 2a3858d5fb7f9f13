"""The one way in which hot loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Compile with numba, cached on disk and without the GIL, keeping the function's type."""
    return cast(
        Callable[[Function], Function],
        njit(cache=True, nogil=True, error_model="numpy", **options),
    )
