"""``InputError``, and the argument validation that all commands share."""

import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from importlib.util import find_spec
from typing import Any, Protocol

MAX_DRAWS = 100_000


_REQUEST_PARTS = (("body",), ("query",), ("path",), ("header",))
"""FastAPI starts each location with one of these."""


class SupportsErrors(Protocol):
    """A validation error of pydantic or of FastAPI."""

    def errors(self) -> Sequence[Any]: ...


class InputError(ValueError):
    """Invalid user input. The message names the file, the location and the cause."""


@contextmanager
def prefix_errors(name: str) -> Iterator[None]:
    """Prefix ``name`` to the message of any ``InputError`` that the block raises."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from error


def format_suggestion(name: str, candidates: Iterable[str]) -> str:
    """Return `` Did you mean ...?`` with the ``candidates`` closest to ``name``, or ``""``."""
    by_casefold = {candidate.casefold(): candidate for candidate in candidates}
    matches = [by_casefold[match] for match in get_close_matches(name.casefold(), by_casefold)]
    return f" Did you mean {' or '.join(matches)}?" if matches else ""


def get_choice[T](kind: str, name: str, choices: Mapping[str, T]) -> T:
    """Return ``choices[name]``, or raise ``InputError`` that lists the valid names."""
    if name not in choices:
        raise InputError(
            f"Unknown {kind} {name!r}.{format_suggestion(name, choices)} "
            f"Choose from: {', '.join(choices)}."
        )
    return choices[name]


def check_range(name: str, value: float, low: float, high: float) -> None:
    """Raise ``InputError`` unless ``low <= value <= high``."""
    if not low <= value <= high:
        raise InputError(f"{name} must be from {low:,} to {high:,}, not {value:,}.")


def check_level(level: float) -> None:
    """Raise ``InputError`` unless ``0 < level < 1``."""
    if not 0 < level < 1:
        raise InputError(f"level must be between 0 and 1, such as 0.9, not {level}.")


def require_extra(extra: str, module: str, *, feature: str) -> None:
    """Raise ``InputError`` if ``module``, which the optional ``extra`` installs, is missing."""
    if find_spec(module) is None:
        raise InputError(
            f"{feature} needs the '{extra}' extra. "
            f'In the crowdlens directory, run: pip install ".[{extra}]"'
        )


def describe_validation_error(error: SupportsErrors, known_keys: Iterable[str] = ()) -> str:
    """Return the first of pydantic's errors as ``location is value: cause.``, with items from #1.

    An unknown key gets suggestions from ``known_keys``.
    """
    detail = error.errors()[0]
    parts = detail["loc"][detail["loc"][:1] in _REQUEST_PARTS and len(detail["loc"]) > 1 :]
    location = " ".join(f"#{part + 1}" if isinstance(part, int) else part for part in parts)
    if detail["type"] == "extra_forbidden":
        key = str(parts[-1])
        return f"{location} is not a setting here.{format_suggestion(key, set(known_keys) - {key})}"
    if location and detail["type"] != "missing":
        location += f" is {reprlib.repr(detail['input'])}"
    cause = detail["msg"].removeprefix("Value error, ").rstrip(".")
    return f"{location}: {cause}." if location else f"{cause}."
