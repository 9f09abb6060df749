"""Peak memory of ranking every word of a game with 100,000 words."""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.timing import measure_command
from crowdlens.wordle.lexicon.dictionary import load_dictionary

WORD_COUNT = 100_000


def main() -> None:
    dictionary_words = np.concatenate(
        [load_dictionary(code, 7)["word"] for code in ("en", "de", "fr", "es")]
    )
    words = sorted({word for word in dictionary_words.tolist() if word.isascii()})
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "words.txt")
        path.write_text(
            "\n".join(np.random.default_rng(0).choice(words, WORD_COUNT, replace=False))
        )
        # Memory does not depend on the number of games, so a few keep the run short.
        usage = measure_command("wordle", "rank", "--words", path, "--games", 20, "--format", "csv")
    status = "met" if usage.megabytes < 2000 else "MISSED"
    print(
        f"rank {WORD_COUNT:,} words: {usage.megabytes:.0f} MB (limit 2,000, {status}), "
        f"{usage.seconds:.0f} s at 20 games a word"
    )


if __name__ == "__main__":
    main()
