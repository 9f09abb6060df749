"""Free-form word lists, which may contain numbers, dates, bullets, quotes, comments and links."""

from crowdlens.wordle.data.word_lists.entries import WordList, describe_dropped
from crowdlens.wordle.data.word_lists.reader import WORDS_LAYOUT, WordSource, read_word_list

__all__ = ["WORDS_LAYOUT", "WordList", "WordSource", "describe_dropped", "read_word_list"]
