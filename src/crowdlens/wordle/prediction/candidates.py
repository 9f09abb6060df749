"""Selection of the words to rank: the playable candidates, minus the exclusions."""

from collections.abc import Sequence

from crowdlens.core.errors import InputError
from crowdlens.core.io.findings import format_count, format_list
from crowdlens.core.io.reading import ReadOptions
from crowdlens.core.result import Alert
from crowdlens.wordle.data.word_lists.entries import (
    REASON_REPEATED,
    REASON_USED,
    DroppedEntry,
    WordList,
    describe_dropped,
)
from crowdlens.wordle.data.word_lists.reader import WordSource, read_word_list
from crowdlens.wordle.lexicon import MAX_LEXICON_SIZE, Lexicon, is_word
from crowdlens.wordle.prediction.schedules import describe_unknown_words


def read_exclusions(
    sources: Sequence[WordSource], lexicon: Lexicon, reading: ReadOptions
) -> tuple[set[str], list[DroppedEntry], list[str]]:
    """Return the used words in ``sources``, the unplayable entries, and notes."""
    used: set[str] = set()
    dropped: list[DroppedEntry] = []
    notes: list[str] = []
    for source in sources:
        word_list = read_word_list(source, reading=reading, exhaustive=True)
        words, rejected = word_list.select_playable(lexicon.language, lexicon.length)
        used.update(words)
        dropped += [entry for entry in rejected if entry.reason != REASON_REPEATED]
        notes += word_list.notes
        if unknown := [word for word in words if not is_word(word, lexicon.language)]:
            typos = format_list(unknown)
            notes.append(Alert(f"{word_list.name} may misspell a used word: {typos}."))
    return used, dropped, notes


def select_candidates(
    word_list: WordList | None, lexicon: Lexicon, used: set[str], *, base_forms: bool
) -> tuple[list[str], list[DroppedEntry], list[str]]:
    """Return the sorted words to rank, the dropped entries of ``word_list``, and notes.

    If ``word_list`` is None, the candidates are the listed words of ``lexicon``.
    """
    if word_list is None:
        playable = lexicon.words[lexicon.entries["listed"]].tolist()
    else:
        playable, _ = word_list.select_playable(lexicon.language, lexicon.length)
    inflected = find_inflected_words(playable, lexicon) if base_forms else set()
    if word_list is None:
        notes = [f"Left out {format_count(len(used.intersection(playable)), 'word')} already used."]
        return sorted(set(playable) - used - inflected), [], notes * bool(used)

    excluded = [(REASON_USED, used), ("a plural or a past tense", inflected)]
    words, dropped = word_list.select_playable(lexicon.language, lexicon.length, excluded)
    if not 1 <= len(playable) <= MAX_LEXICON_SIZE:
        message = (
            f"From 1 to {MAX_LEXICON_SIZE:,} words can be ranked, and {word_list.name} has "
            f"{len(playable):,} that fit {lexicon.game}."
        )
        raise InputError(" ".join([message, *describe_dropped(dropped)]))
    return (
        sorted(words),
        dropped,
        [*word_list.notes, *describe_unknown_words(words, lexicon.language)],
    )


def find_inflected_words(words: Sequence[str], lexicon: Lexicon) -> set[str]:
    """Return the subset of ``words`` that are English plurals, or past tenses in -ed."""
    entries = lexicon.get_entries(words)
    return set(entries["word"][entries["plural"] | entries["past"]].tolist())
