"""numba's disk cache, keyed on all kernel sources and tolerant of damaged files.

numba keys a kernel on its own file only, although the machine code also contains every kernel
and constant that it uses from other files.
"""

import pickle
import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile, NullCache

_PACKAGE_DIRECTORY = Path(__file__).parents[1]
_KERNEL_IMPORT = b"from crowdlens.core.compiled import"
_CONSTANT_IMPORT = re.compile(
    rb"^from crowdlens\.([\w.]+) import (?:\([^)]*|.*)\b[A-Z][A-Z_\d]+\b", re.MULTILINE
)


@cache
def read_kernel_sources() -> dict[Path, bytes]:
    """Return the files that define kernels, their compiler options or imported constants."""
    sources = {path: path.read_bytes() for path in sorted(_PACKAGE_DIRECTORY.rglob("*.py"))}
    kernel_paths = {path for path, source in sources.items() if _KERNEL_IMPORT in source}
    modules = {b"core.compiled"}.union(
        *(_CONSTANT_IMPORT.findall(sources[p]) for p in kernel_paths)
    )
    stems = {_PACKAGE_DIRECTORY.joinpath(*module.decode().split(".")) for module in modules}
    paths = kernel_paths.union(*({stem.with_suffix(".py"), stem / "__init__.py"} for stem in stems))
    return {path: source for path, source in sources.items() if path in paths}


@cache
def hash_kernel_sources() -> bytes:
    """Return the SHA-256 digest of all kernel sources."""
    return sha256(b"\0".join(read_kernel_sources().values())).digest()


def create_cache(function: Callable[..., Any]) -> FunctionCache | NullCache:
    """Return the disk cache of ``function``, or a null cache if no directory is writable."""
    try:
        return _KernelCache(function)
    except RuntimeError:
        return NullCache()


class _KernelCache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _VerifiedCacheFile(
            self.cache_path, self._impl.filename_base, hash_kernel_sources()
        )

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)


class _VerifiedCacheFile(IndexDataCacheFile):
    """An entry that is damaged, stale or stored under another key is a cache miss.

    numba writes the index before the data, so after a failed or concurrent write the index can
    point at other data. Each entry therefore repeats its source digest and key, and zlib adds a
    checksum. Unpickling damaged bytes can raise any exception.
    """

    def save(self, key: Any, data: Any) -> None:
        super().save(key, zlib.compress(self._dump((self._source_stamp, key, data)), level=0))

    def load(self, key: Any) -> Any:
        with suppress(Exception):
            source_digest, stored_key, data = pickle.loads(zlib.decompress(super().load(key)))
            if (source_digest, stored_key) == (self._source_stamp, key):
                return data
        return None

    def _load_index(self) -> dict[Any, str]:
        with suppress(Exception):
            return super()._load_index()
        return {}
