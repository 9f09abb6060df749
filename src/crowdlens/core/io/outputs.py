"""Which existing files an output may replace, and which suffixes its name may have."""

import os
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from mimetypes import MimeTypes
from pathlib import Path

from crowdlens.core.errors import InputError
from crowdlens.core.io.reading import read_standard_input
from crowdlens.core.writing import check_output, replacing

_DATA_SUFFIXES = {".toml", ".xlsx", ".xlsm", ".xls", ".ods", ".nc", ".npz", ".parquet", ".pkl"}


@dataclass(frozen=True, kw_only=True)
class OutputFormat:
    """One kind of file that a command writes.

    Attributes
    ----------
    description
        What such a file is, for messages: "a saved vote fit".
    suffixes
        Its suffixes, the usual one first. A suffix of no known format is accepted too.
    recognize
        Whether the file at a path is of this kind. Raising ``OSError``, ``ValueError`` or
        ``LookupError`` counts as false.
    """

    description: str
    suffixes: tuple[str, ...]
    recognize: Callable[[Path], bool]

    def validate_path(
        self, path: str | os.PathLike[str], inputs: Iterable[object] = (), *, force: bool = False
    ) -> None:
        """Raise ``InputError`` unless ``path`` may be written. Call it before long work.

        ``force`` allows an existing file of another kind to be replaced, but never an input.
        """
        target, inputs = Path(path), list(inputs)
        check_output(target, inputs)
        reads_stdin = any(isinstance(source, str) and source == "-" for source in inputs)
        if reads_stdin and _has_content(target, read_standard_input(sys.stdin.buffer).content):
            raise InputError(f"{target} is an input: standard input. Name another file to write.")
        suffix = target.suffix.lower()
        if suffix not in self.suffixes and _is_known_suffix(suffix):
            raise InputError(
                f"{target}: {suffix} is the suffix of another format than {self.description}. "
                f"End the name in {self.suffixes[0]}."
            )
        if not (force or self._is_replaceable(target)):
            raise InputError(
                f"{target} exists already, and is not {self.description}. "
                "Name another file, or pass --force to replace it."
            )

    def write_file(
        self,
        path: str | os.PathLike[str],
        content: bytes | memoryview,
        inputs: Iterable[object] = (),
        *,
        force: bool = False,
    ) -> None:
        """Validate ``path``, and write ``content`` to it atomically."""
        self.validate_path(path, inputs, force=force)
        with replacing(path) as temporary_path:
            temporary_path.write_bytes(content)

    def _is_replaceable(self, path: Path) -> bool:
        if not path.exists() or path.stat().st_size == 0:
            return True
        with suppress(OSError, ValueError, LookupError):
            return self.recognize(path)
        return False


def read_prefix(path: Path, byte_count: int) -> bytes:
    """Return the first ``byte_count`` bytes of a file."""
    with path.open("rb") as file:
        return file.read(byte_count)


def create_csv_format(content: bytes) -> OutputFormat:
    """Return the format of the CSV files that have the same header line as ``content``."""
    header = content.partition(b"\n")[0] + b"\n"
    return OutputFormat(
        description="a table with the same columns",
        suffixes=(".csv",),
        recognize=lambda path: read_prefix(path, len(header)) == header,
    )


def _has_content(path: Path, content: bytes) -> bool:
    return path.exists() and read_prefix(path, len(content) + 1) == content


def _is_known_suffix(suffix: str) -> bool:
    known = MimeTypes()
    return suffix in _DATA_SUFFIXES.union(known.encodings_map, *known.types_map)
