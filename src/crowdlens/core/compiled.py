"""Decorators that compile kernels with numba.

Kernels are cached on disk and release the GIL, so ``parallel_map`` runs them on threads.
"""

from collections.abc import Callable
from typing import Any, cast

import numba

from crowdlens.core.kernel_cache import create_cache

# These flags allow sums to be reordered and vectorised, and preserve NaN and infinity.
_REORDER_FLAGS = {"reassoc", "contract", "nsz", "arcp"}


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile ``function`` with strict floating-point arithmetic."""
    return _compile_kernel(function)


def vector_kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile ``function``, allowing floating-point sums to be reordered.

    Inlining is forced. Otherwise a call could resolve to either of two copies that round
    differently, and a run that compiles would disagree with one that loads the cache.
    """
    return _compile_kernel(function, fastmath=_REORDER_FLAGS, forceinline=True)


def inner_kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile a non-allocating ``function`` without numba's reference counting (NRT).

    Reference counting dominates the cost of a function that takes nanoseconds. In its body, write
    ``sum(array)`` and ``min(array)``: the array methods may allocate.
    """
    return _compile_kernel(function, _nrt=False, forceinline=True)


def _compile_kernel[F: Callable[..., Any]](function: F, **options: Any) -> F:
    dispatcher: Any = numba.njit(nogil=True, error_model="numpy", **options)(function)
    dispatcher._cache = create_cache(function)
    return cast(F, dispatcher)
