"""All wordfreq spellings of one language and length, cached on disk."""

import codecs
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from math import log10
from pathlib import Path
from statistics import median
from zipfile import BadZipFile

import numpy as np
import platformdirs

from crowdlens.core.errors import InputError
from crowdlens.core.writing import replacing
from crowdlens.wordle.lexicon.alphabets import get_language, normalize_word

CACHE_VERSION = 2
"""Increment this when ``_build_entries`` changes its output, to invalidate existing caches."""

# Slurs and obscenities, in ROT13. Players know them, but they are never shown or suggested.
_OFFENSIVE = codecs.decode(
    "nefr nffubyr onfgneq ovgpu oybjwbo obare ohyyfuvg puvax pbpx pbba pbbyvr phag qntb qnexl qvpx "
    "qvyqb qlxr snt snttbg shpx shpxrq shpxre shpxvat tbbx tlcfl ubzb ubaxl xvxr arteb "
    "avttn avttre cnxv cvff cevpx chffl encr encrq encre ergneq fuvg fuvggl fyhg fyhggl fcvp fdhnj "
    "gvggl genaal gjng jnax jnaxre juber",
    "rot13",
).split()

FLAG_FIELDS = ("known", "listed", "plural", "past", "verb")


def create_entry_dtype(length: int) -> np.dtype:
    """Return the dtype of a dictionary's records.

    ``zipf`` is the base-10 logarithm of uses per billion words. A ``known`` word is one that
    players may guess, and a ``listed`` one is certainly a word, not a proper noun or a typo.
    """
    return np.dtype(
        [("word", f"U{length}"), ("zipf", "f4"), *((flag, "?") for flag in FLAG_FIELDS)]
    )


@cache
def load_dictionary(language: str, length: int) -> np.ndarray:
    """Return one record for each spelling, sorted by word."""
    get_language(language)
    cache_key = f"{CACHE_VERSION}-{version('wordfreq')}-{version('lemminflect')}"
    path = Path(platformdirs.user_cache_dir("crowdlens"), f"{language}-{length}-{cache_key}.npz")
    with suppress(OSError, ValueError, EOFError, KeyError, BadZipFile), np.load(path) as saved:
        return saved["entries"]

    entries = _build_entries(language, length)
    with suppress(OSError, InputError):  # Without a writable cache, the next run builds again.
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as temporary_path:
            np.savez(temporary_path, entries=entries)
    return entries


def _build_entries(language: str, length: int) -> np.ndarray:
    frequencies = _compute_zipf_frequencies(language, length)
    foreign_frequencies = [
        _compute_zipf_frequencies(code, length)
        for code in ("en", "de", "fr", "es")
        if code != language
    ]
    compute_flags = _create_english_classifier() if language == "en" else _compute_frequency_flags
    records = []
    for word, zipf in sorted(frequencies.items()):
        # Names, brands and codes are about as common in other languages; native words are not.
        zipf_excess = zipf - median(other.get(word, 1.0) for other in foreign_frequencies[:3])
        records.append((word, zipf, *compute_flags(word, zipf, zipf_excess)))
    return np.array(records, create_entry_dtype(length))


def _compute_zipf_frequencies(language: str, length: int) -> dict[str, float]:
    """Return the Zipf frequency of each normalized spelling, summed over its variants."""
    import wordfreq

    letters = set(get_language(language).letters)
    counts: Counter[str] = Counter()
    for centibels, words in enumerate(wordfreq.get_frequency_list(language)):
        for word in words:
            if abs(len(word) - length) <= 1:
                spelling = normalize_word(word, language)
                if len(spelling) == length and letters.issuperset(spelling):
                    counts[spelling] += round(10 ** (12 - centibels / 100))
    return {word: log10(count) - 3 for word, count in counts.items()}


def _compute_frequency_flags(word: str, zipf: float, zipf_excess: float) -> tuple[bool, ...]:
    """Return ``FLAG_FIELDS`` from ``zipf`` and its excess over the median in other languages."""
    return zipf > 2 and zipf_excess > 0.5, zipf >= 3 and zipf_excess > 1.2, False, False, False


def _create_english_classifier() -> Callable[[str, float, float], tuple[bool, ...]]:
    import wordfreq
    from lemminflect import getAllLemmas

    contractions = {
        word.replace("'", "") for word in wordfreq.top_n_list("en", 3000) if "'" in word
    }

    def compute_flags(word: str, zipf: float, zipf_excess: float) -> tuple[bool, ...]:
        lemmas = getAllLemmas(word)
        inflected = bool(lemmas) and not any(word in forms for forms in lemmas.values())
        plural = word.endswith("s") and (
            inflected if lemmas else word[-2] != "s" and bool(getAllLemmas(word[:-1]))
        )
        # The lemma table has nouns, verbs, adjectives and adverbs, but not "which" or "three".
        listed = bool(lemmas) or (zipf > 4.1 and zipf_excess > 1.3 and word not in contractions)
        listed &= word.removesuffix("s") not in _OFFENSIVE and word not in _OFFENSIVE
        likely = _compute_frequency_flags(word, zipf, zipf_excess)[0] and not getAllLemmas(
            word.title(), "PROPN"
        )
        past = inflected and word.endswith("ed")
        return bool(lemmas) or listed or likely, listed, plural, past, "VERB" in lemmas

    return compute_flags
