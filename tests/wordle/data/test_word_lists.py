import pandas as pd
import pytest

from crowdlens.core.errors import InputError
from crowdlens.wordle.data.word_lists import read_word_list
from crowdlens.wordle.data.word_tables import read_schedule
from crowdlens.wordle.lexicon import find_modal_length, load_lexicon
from crowdlens.wordle.prediction.ranking import rank
from crowdlens.wordle.prediction.words import predict
from tests.core.io.tables.samples import create_text_file, create_workbook_file

WORDS = ["crane", "words", "false", "total"]


@pytest.mark.parametrize(
    "file",
    [
        create_text_file("crane\nwords\nfalse\ntotal"),
        create_text_file("Word\r\ncrane\r\n\r\n words \r\nfalse\r\ntotal\r\n"),
        create_text_file("words\ncrane\nwords\nfalse\ntotal"),
        create_text_file("# Ideas for May, June\ncrane\nwords\nfalse\ntotal"),
        create_text_file("crane,\nwords,\nfalse,\ntotal,\n"),
        create_text_file("My ideas\nword\ncrane\nwords\nfalse\ntotal"),
        create_text_file("rank;answer\n1;crane\n2;words\n3;false\n4;total"),
        create_workbook_file({"A": pd.DataFrame(WORDS)}, header=False),
        pd.DataFrame({"word": WORDS}),
    ],
)
def test_word_lists(file):
    assert read_word_list(file).words == WORDS


@pytest.mark.parametrize(
    "content",
    [
        "2024-01-01 cloud\n2024-01-02 march",
        "2024-01-01,cloud\n2024-01-02,march",
        "01/02/2024\tcloud\n02/02/2024\tmarch",
        "2024-01-01T00:00:00Z;cloud\n2024-01-02T00:00:00Z;march",
        "Monday, March 4, 2024: cloud\nTuesday, March 5, 2024: march",
        "Fri 1 March cloud\n2nd of April - march",
        "Monday: cloud\nFriday - march",
        "1. cloud\n2. march",
        "1) cloud\n12 march",
        "1201\tcloud\n1202\tmarch",
        "#1201 cloud\nWordle 1,202: march",
        "- cloud\n* march",
        "• **cloud**\n- [x] _march_",
        "“cloud”, ‘march’.",
        '["cloud", "march"]',
        'cloud"\nmarch',
        "cloud march",
        "1. cloud 2. march 3. cloud",
        "cloud;march|",
        "cloud-march",
        "cloud # maybe later\nmarch#again\n# plant",
        "cloud // maybe\nmarch (April 2023, quite tough)",
        "[cloud](https://example.org/words/plant) march www.example.org/about",
        "<ul><li>cloud</li><li>march</li></ul>",
        "CLOUD\u200b\n\u00a0March",
        "date,entry\n2024-01-01,cloud\n2024-01-02,march",
        'date,word,notes\n2024-01-01,"""cloud""",great\n2024-01-02,march # again,tough',
    ],
)
@pytest.mark.parametrize("exhaustive", [False, True])
def test_only_the_words_are_read(content, exhaustive):
    word_list = read_word_list(create_text_file(content), exhaustive=exhaustive)
    assert word_list.select_playable("en", 5)[0] == ["cloud", "march"]
    assert find_modal_length(word_list.length_sample, "en") == 5


@pytest.mark.parametrize("content", ["", "# none yet\n", "1,2\n3,4\n"])
def test_file_without_words_raises(content):
    with pytest.raises(InputError, match="has no words"):
        read_word_list(create_text_file(content))


def test_pasted_text_is_read_like_a_file():
    assert read_word_list(["1201\tcrane\n1202\tslate", "“moose”."]).words == [
        "crane",
        "slate",
        "moose",
    ]


def test_a_remark_counts_where_no_other_word_fits():
    word_list = read_word_list(["Anna (cloud)", "12 march (easy)"])
    assert word_list.select_playable("en", 5)[0] == ["cloud", "march"]


def test_a_phrase_after_a_dash_is_a_remark():
    word_list = read_word_list(["cloud - quite easy", "foyer - plant"])
    words, dropped = word_list.select_playable("en", 5)
    assert (words, [entry.entry for entry in dropped]) == (["cloud", "foyer", "plant"], ["quite"])


def test_remarks_do_not_set_the_length():
    word_list = read_word_list(["crane very hard for some", "slate", "2024", "2025", "2026"])
    assert find_modal_length(word_list.length_sample, "en") == 5


def test_each_dropped_entry_has_its_row_and_reason():
    word_list = read_word_list(
        create_text_file("cloud\nplnt\n],b=[\ncl0ud\nhttps://example.org\nCloud\n")
    )
    assert [entry[1:] for entry in word_list.select_playable("en", 5)[1]] == [
        (2, "plnt", "not 5 letters"),
        (3, "],b=[", "a line with no word"),
        (4, "cl0ud", "not English letters"),
        (5, "https://example.org", "a link"),
        (6, "Cloud", "repeated"),
    ]


@pytest.mark.parametrize(
    "file",
    [
        create_text_file("words\ncloud\nplant"),
        create_text_file("cloud\nanswer\nwords\nplant"),
        create_text_file("cloud,words,plant"),
        create_text_file("cloud\nwords\ndate,word\n2024-01-01,plant"),
        create_text_file("date,word,notes\n2024-01-01,cloud,easy\n2024-01-02 words\nplant"),
        create_text_file("Alice (cloud)\nBob (words)\n# 930 (Jan 6) plant"),
        create_text_file("cloud-easy\nwords-hard\nplant"),
        create_text_file("1,cloud\n2,words\n3,plant"),
        create_text_file("cloud plant\nword\nwords"),
        create_workbook_file(
            {
                "2023": pd.DataFrame({"word": ["cloud"]}),
                "2024": pd.DataFrame({"answer": ["words", "plant"]}),
            }
        ),
    ],
)
def test_every_excluded_word_is_found(file):
    assert rank(["cloud", "words", "plant", "foyer"], exclude=file).words["word"].tolist() == [
        "foyer"
    ]


def test_a_schedule_is_checked_against_a_dated_list():
    schedule = pd.DataFrame({"date": ["2025-03-01", "2025-03-02"], "word": ["cloud", "tears"]})
    reasons = rank(
        schedule=schedule, exclude=create_text_file("2024-01-01 cloud"), base_forms=True
    ).words["reason"]
    assert reasons[0] == "already used"
    assert "not a base form" in reasons[1]


def test_dropped_lexicon_entries_are_noted():
    lines = [
        f"{n}. {word}" for n, word in enumerate(load_lexicon().select_likely_answers(60), start=1)
    ]
    notes = predict("crane", lexicon=create_text_file("\n".join([*lines, "planet"]))).notes
    assert "Dropped from table.csv (not 5 letters): planet." in notes
    assert any("with a list of 60 words" in note for note in notes)


@pytest.mark.parametrize(
    "content",
    [
        "date,word\n2024-03-01,crane\n2024-03-02,\n2024-03-13,null\n",
        "Wort;Tag\ncrane;1.3.2024\nnull;13.3.2024\n",
        "2024-03-01,crane\n2024-03-13,null\n",
    ],
)
def test_schedules(content):
    schedule = read_schedule(create_text_file(content))
    assert list(schedule["date"]) == list(pd.to_datetime(["2024-03-01", "2024-03-13"]))
    assert list(schedule["word"]) == ["crane", "null"]


def test_a_word_needs_a_date():
    with pytest.raises(InputError, match=r"row 3.*'soon' is not a date"):
        read_schedule(create_text_file("date,word\n2024-03-01,crane\nsoon,moist\n"))
