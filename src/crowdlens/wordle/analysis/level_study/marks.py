"""The attributes that distinguish each level (the ``marks`` table), and agreement with labels."""

import numpy as np
import pandas as pd

from crowdlens.core.io.reading import ReadOptions, Source
from crowdlens.core.io.tables import Layout, read_table
from crowdlens.core.stats.intervals import summarize_normal
from crowdlens.wordle.difficulty import LEVELS
from crowdlens.wordle.lexicon.alphabets import normalize_word
from crowdlens.wordle.lexicon.attributes import ATTRIBUTES

LABELS = Layout(
    "a table of labels",
    {"word": "", "level": "label|difficulty"},
    required=("word", "level"),
    headerless_columns=("word", "level"),
)


def compute_attribute_differences(
    words: pd.DataFrame, levels: pd.Series, level: float
) -> pd.DataFrame:
    """Return each level's mean z-score of each attribute, with simultaneous intervals.

    The standard error, ``sqrt(1 / size - 1 / len(words))``, is that of a group sampled without
    replacement from ``words``. Bonferroni's correction gives joint coverage ``level``.
    """
    values = words[list(ATTRIBUTES)]
    groups = ((values - values.mean()) / values.std()).groupby(levels.rename("level"))
    difference = groups.mean().rename_axis(columns="attribute").stack().dropna()
    sizes = groups.size().reindex(difference.index, level="level")
    adjusted_level = 1 - (1 - level) / len(difference)
    standard_error = np.sqrt(1 / sizes - 1 / len(words))
    table = pd.DataFrame(summarize_normal("difference", difference, standard_error, adjusted_level))
    return table.assign(significant=table["difference_low"] * table["difference_high"] > 0)


def describe_differences(table: pd.DataFrame) -> list[str]:
    """Return one sentence per default level that has significant attributes in ``table``."""
    significant = table[table["significant"]].reset_index()
    sentences = []
    for number, rows in significant.groupby("level"):
        clauses = [
            f"{'high' if is_higher else 'low'} on {', '.join(names.map(ATTRIBUTES))}"
            for is_higher, names in rows.groupby(rows["difference"] > 0)["attribute"]
        ]
        sentences.append(f"{LEVELS[number - 1].capitalize()} words are {'; '.join(clauses)}.")
    return sentences


def read_labels(source: Source, language: str, reading: ReadOptions = ReadOptions()) -> pd.Series:
    """Return each word's level, given as 1 to 5 or by name, indexed by word."""
    table = read_table(source, LABELS, reading=reading)
    numbers = {key: n for n, name in enumerate(LEVELS, 1) for key in (name, str(n), f"{n}.0")}
    texts = table.get_text("level")[~table.find_blanks("level")]
    labels = texts.str.casefold().map(numbers)
    for row in labels.index[labels.isna()]:
        cause = f"{texts[row]!r} is not a level. Use 1 to 5, or {', '.join(LEVELS)}."
        raise table.create_error(row, cause, "level")
    words = [normalize_word(word, language) for word in table.get_text("word")[texts.index]]
    return labels.set_axis(words)


def compute_agreement(levels: pd.Series, labels: pd.Series) -> dict[str, float]:
    """Return the fractions of ``labels`` equal to, and within one of, ``levels``.

    Both are indexed by word, and only words in both count.
    """
    distances = (
        (labels - levels.groupby(level=0).last().reindex(labels.index).to_numpy()).dropna().abs()
    )
    return {
        "words": len(distances),
        "match": (distances == 0).mean(),
        "within_one": (distances <= 1).mean(),
    }
