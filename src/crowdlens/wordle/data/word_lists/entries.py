"""The entries of a word list, and the selection of those that are valid in a game."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from crowdlens.core.io.findings import format_list
from crowdlens.core.result import Alert
from crowdlens.wordle.lexicon.alphabets import get_language, normalize_word

REASON_REPEATED, REASON_USED, REASON_REMARK = "repeated", "already used", "part of a remark"

_MAX_LISTED_PER_REASON = 50
_MAX_TEXT_LENGTH = 80


class Entry(NamedTuple):
    """One token of a list, before normalization.

    Attributes
    ----------
    is_uniform
        Whether all words of its line have one length, which is rare in prose.
    drop_reason
        Why the token is invalid in every game, or ``""``.
    """

    token: str
    row: int
    is_uniform: bool = False
    drop_reason: str = ""


class DroppedEntry(NamedTuple):
    """An entry that was not used."""

    source: str
    row: int
    entry: str
    reason: str


@dataclass(frozen=True)
class WordList:
    """The ``entries`` of the file called ``name``, in its order."""

    name: str
    entries: Sequence[Entry]
    notes: tuple[str, ...] = ()

    @property
    def words(self) -> list[str]:
        """The entries that may be words."""
        return [entry.token for entry in self.entries if not entry.drop_reason]

    @property
    def length_sample(self) -> list[str]:
        """The words from which the game's length is inferred: those of uniform lines, if any."""
        uniform = [e.token for e in self.entries if e.is_uniform and not e.drop_reason]
        return [word for word in uniform if word.isalpha()] or self.words

    def select_playable(
        self, language: str, length: int, excluded: Collection[tuple[str, Collection[str]]] = ()
    ) -> tuple[list[str], list[DroppedEntry]]:
        """Return the distinct words that are valid in a game, normalized, and the rest.

        ``excluded`` pairs a reason with the words to drop for it.
        """
        alphabet = get_language(language)
        letters = set(alphabet.letters)
        words: dict[str, None] = {}
        dropped = []
        last_valid_row = None
        for entry in self.entries:
            word = normalize_word(entry.token, language)
            is_valid = len(word) == length and letters.issuperset(word)
            if entry.drop_reason == REASON_REMARK and not is_valid:
                continue
            if entry.drop_reason and (
                entry.drop_reason != REASON_REMARK or entry.row == last_valid_row
            ):
                reason = entry.drop_reason
            elif not letters.issuperset(word):
                reason = f"not {alphabet.name} letters"
            elif len(word) != length:
                reason = f"not {length} letters"
            else:
                reasons = (reason for reason, group in excluded if word in group)
                reason = next(reasons, REASON_REPEATED if word in words else "")
            last_valid_row = entry.row if is_valid and not entry.drop_reason else last_valid_row
            if reason:
                dropped.append(
                    DroppedEntry(self.name, entry.row, entry.token[:_MAX_TEXT_LENGTH], reason)
                )
            else:
                words[word] = None
        return list(words), dropped


def describe_dropped(dropped: Sequence[DroppedEntry]) -> Iterator[str]:
    """Yield a note for each source and reason, which names the entries."""
    groups: dict[tuple[str, str], list[str]] = {}
    for source, _, entry, reason in dropped:
        groups.setdefault((source, reason), []).append(entry)
    for (source, reason), entries in groups.items():
        note = f"Dropped from {source} ({reason}): {format_list(entries, _MAX_LISTED_PER_REASON)}."
        yield note if reason == REASON_USED else Alert(note)


def tabulate_dropped(dropped: Sequence[DroppedEntry]) -> pd.DataFrame:
    """Return ``source, row, entry, reason``."""
    return pd.DataFrame(dropped, columns=DroppedEntry._fields)
