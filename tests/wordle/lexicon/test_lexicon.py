from importlib import import_module

import numpy as np
import pytest

from crowdlens.core.errors import InputError
from crowdlens.wordle.lexicon import find_modal_length, is_word, load_lexicon, validate_word
from crowdlens.wordle.lexicon.alphabets import LANGUAGES, normalize_word
from crowdlens.wordle.lexicon.dictionary import create_entry_dtype, load_dictionary


@pytest.mark.parametrize(
    ("word", "language", "expected"),
    [
        (" Naïve ", "en", "naive"),
        ("nai\u0308ve", "en", "naive"),
        ("CAÑÓN", "es", "cañon"),
        ("Größe", "de", "grösse"),
        ("cœur", "fr", "coeur"),
        ("Kære", "da", "kære"),
        ("IŞIK", "tr", "ışık"),
        ("İyi", "tr", "iyi"),
        ("Ёжик", "ru", "ежик"),
        ("λόγος", "el", "λογοσ"),
        ("việt", "vi", "viêt"),
        ("ｃｒａｎｅ", "en", "crane"),
    ],
)
def test_word_normalization(word, language, expected):
    assert normalize_word(word, language) == expected


@pytest.mark.parametrize("code", LANGUAGES)
def test_alphabet_is_normalized_and_fits_a_64_bit_set(code):
    letters = LANGUAGES[code].letters
    assert normalize_word(letters, code) == letters
    assert len(set(letters)) == len(letters) <= 64


def test_every_original_answer_is_a_word(real_data):
    answers = (real_data / "wordle/answers_original_2315.txt").read_text().split()
    assert all(map(is_word, answers))
    assert np.isin(answers, load_lexicon().words).mean() > 0.97


@pytest.mark.parametrize("typo", ["marxh", "rprobe", "", "a1b2c"])
def test_typos_are_not_words(typo):
    assert not is_word(typo)


def test_proper_nouns_are_excluded_and_inflections_flagged():
    lexicon = load_lexicon()
    assert not np.isin(["james", "https", "paris"], lexicon.words).any()
    assert not lexicon.get_entries(["obama"])["listed"].item()
    entries = lexicon.get_entries(["books", "glass", "baked", "bleed", "which", "didnt"])
    assert entries["plural"].tolist() == [True, False, False, False, False, False]
    assert entries["past"].tolist() == [False, False, True, False, False, False]
    assert entries["listed"].tolist() == [True, True, True, True, True, False]


def test_neighbours_and_typicality():
    lexicon = load_lexicon()
    family = [w for w in lexicon.words[lexicon.entries["listed"]] if w.endswith("ight")]
    assert lexicon.count_neighbours(["light", "zight", "qqqqq"]) == [
        len(family) - 1,
        len(family),
        0,
    ]
    typical, atypical = lexicon.compute_typicality(["stare", "fjord"])
    assert typical > atypical


def test_custom_lexicon_keeps_valid_words_and_has_a_minimum_size():
    words = load_lexicon().select_likely_answers(60)
    custom = load_lexicon(words=[*words, words[0].upper(), "don't", "toolong", "Zzyzx"])
    assert custom.words.tolist() == sorted([*words, "zzyzx"])
    with pytest.raises(InputError, match="has 10 of 5 English letters"):
        load_lexicon(words=words[:10])


def test_modal_length():
    assert find_modal_length(["Straße", "fliegen", "haus"], "de") == 7
    assert find_modal_length([], "en") == 5


@pytest.mark.parametrize(
    ("word", "cause"), [("ab", "2 letters"), ("cr4ne", "'4'"), ("слово", "--language")]
)
def test_invalid_words_raise(word, cause):
    with pytest.raises(InputError, match=cause):
        validate_word(word)


class TestCache:
    load_entries = staticmethod(load_dictionary.__wrapped__)

    @pytest.fixture(autouse=True)
    def cache_directory(self, tmp_path, monkeypatch):
        self.builds = []
        entries = np.ones(3, create_entry_dtype(5))
        module = import_module("crowdlens.wordle.lexicon.dictionary")
        monkeypatch.setattr(
            module, "_build_entries", lambda *key: self.builds.append(key) or entries
        )
        monkeypatch.setattr("platformdirs.user_cache_dir", lambda _: tmp_path / "cache")
        return tmp_path / "cache"

    def test_is_built_once(self):
        assert np.array_equal(self.load_entries("en", 5), self.load_entries("en", 5))
        assert len(self.builds) == 1

    @pytest.mark.parametrize("kept_bytes", [0, 40, -30])
    def test_is_rebuilt_when_corrupt(self, cache_directory, kept_bytes):
        self.load_entries("en", 5)
        (path,) = cache_directory.iterdir()
        path.write_bytes(path.read_bytes()[:kept_bytes])
        assert len(self.load_entries("en", 5)) == 3
        assert len(self.builds) == 2

    def test_may_be_unwritable(self, cache_directory):
        cache_directory.write_text("a file where the directory should be")
        assert len(self.load_entries("en", 5)) == 3
