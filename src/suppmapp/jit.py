"""Numba's decorator, as every compiled function here uses it."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar, cast

from numba import njit
from numba.core.runtime.nrt import rtsys

_Function = TypeVar("_Function", bound=Callable[..., Any])


def jit(**options: Any) -> Callable[[_Function], _Function]:
    """`njit(cache=True, **options)`, with a first call that is half a second quicker.

    Before Numba loads cached code it imports its whole compiler, and `scipy.linalg`. The code needs
    only the runtime. Should Numba's insides change, it loads in its usual way.
    """

    def decorate(function: _Function) -> _Function:
        compiled: Any = njit(cache=True, **options)(function)
        cache: Any = getattr(compiled, "_cache", None)
        if hasattr(cache, "_load_overload"):
            cache.load_overload = partial(_load, cache)
        return cast(_Function, compiled)

    return decorate


def _load(cache: Any, signature: Any, context: Any) -> Any:
    rtsys.initialize(context)
    with suppress(PermissionError):  # on Windows, while another process writes
        return cache._load_overload(signature, context)
