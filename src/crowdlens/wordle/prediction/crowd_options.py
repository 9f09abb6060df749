"""Selection of the crowd for a forecast: a new fit, a saved fit or a shipped fit."""

from collections.abc import Sequence
from dataclasses import dataclass

from crowdlens.core.errors import InputError
from crowdlens.core.io.reading import ReadOptions, Source
from crowdlens.core.io.tables import Layout
from crowdlens.wordle import fitting
from crowdlens.wordle.crowd.fitted import FittedCrowd
from crowdlens.wordle.crowd.training import read_lexicon
from crowdlens.wordle.data.results import Results, read_results
from crowdlens.wordle.data.results.corrections import CORRECTIONS_LAYOUT
from crowdlens.wordle.data.results.layout import RESULTS_LAYOUT
from crowdlens.wordle.data.word_lists import WORDS_LAYOUT, WordSource, read_word_list
from crowdlens.wordle.data.word_tables import OPENERS_LAYOUT
from crowdlens.wordle.fitting import FitSource
from crowdlens.wordle.lexicon import find_modal_length
from crowdlens.wordle.schema import Mode
from crowdlens.wordle.shipped import load_shipped_crowd


@dataclass(frozen=True, kw_only=True, eq=False)
class CrowdOptions:
    """The options of ``predict``, ``explain`` and ``rank`` that select the crowd."""

    data: Source | Results | None
    fit: FitSource | None
    mode: Mode | None
    language: str | None
    lexicon: WordSource | None
    corrections: Source | None
    openers: Source | None = None
    length: int | None = None

    def __post_init__(self) -> None:
        if self.data is not None and self.fit is not None:
            raise InputError("Pass --data or --fit, not both.")
        if self.openers is not None and self.data is None:
            raise InputError("--openers is used while fitting, so it needs --data.")
        if self.corrections is not None and self.data is None:
            raise InputError("--corrections applies to a results file, so it needs --data.")
        if self.lexicon is not None and self.fit is not None:
            raise InputError(
                "--words cannot be combined with --fit, which stores its own word list. "
                "Pass --words to `wordle fit` instead."
            )

    @property
    def input_files(self) -> list[tuple[object, Layout]]:
        """Each source that may be read, with its layout, for ``share_read_options``."""
        return [
            (self.data, RESULTS_LAYOUT),
            (self.corrections, CORRECTIONS_LAYOUT),
            (self.lexicon, WORDS_LAYOUT),
            (self.openers, OPENERS_LAYOUT),
        ]

    def read_data(self, reading: ReadOptions) -> Results | None:
        """Return the cleaned results in ``data``, or None if ``data`` is None."""
        if self.data is None:
            return None
        return read_results(
            self.data, mode=self.mode, language=self.language, corrections=self.corrections,
            reading=reading,
        )  # fmt: skip

    def resolve_crowd(
        self, words: Sequence[str], *, seed: int, jobs: int | None, reading: ReadOptions
    ) -> tuple[FittedCrowd, list[str]]:
        """Return the selected crowd, and notes on it.

        Without ``data`` or ``fit``, ``length`` defaults to the most common length of ``words``.
        """
        notes: Sequence[str] = ()
        if results := self.read_data(reading):
            fitted = fitting.fit(
                results, lexicon=self.lexicon, openers=self.openers, seed=seed, jobs=jobs,
                reading=reading,
            )  # fmt: skip
            crowd, notes = fitted.crowd, fitted.input_notes
        elif self.fit is not None:
            crowd = fitting.get_crowd(self.fit)
        else:
            crowd, notes = self._load_shipped(words, jobs, reading)

        for option, requested, actual in (
            ("mode", self.mode, crowd.mode),
            ("language", self.language, crowd.game.lexicon.language),
            ("length", self.length, crowd.game.lexicon.length),
        ):
            if requested not in (None, actual):
                raise InputError(
                    f"--{option} is {requested}, but the fit is for the {option} {actual}."
                )
        return crowd.replace_jobs(jobs), [*notes, crowd.describe()]

    def _load_shipped(
        self, words: Sequence[str], jobs: int | None, reading: ReadOptions
    ) -> tuple[FittedCrowd, list[str]]:
        crowd, language = (
            load_shipped_crowd(self.mode or "all").replace_jobs(jobs),
            self.language or "en",
        )
        word_list = None if self.lexicon is None else read_word_list(self.lexicon, reading=reading)
        sample = words or (word_list.length_sample if word_list else ())
        length = self.length or find_modal_length(sample, language)
        lexicon, notes = read_lexicon(word_list, language, length, reading)
        return crowd if lexicon.game == crowd.game.lexicon.game else crowd.transfer_to(
            lexicon
        ), notes
