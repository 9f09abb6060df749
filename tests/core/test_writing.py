import errno

import pandas as pd
import pytest

from crowdlens.core.errors import InputError
from crowdlens.core.writing import check_output, replacing, to_csv, to_json


@pytest.fixture
def existing_path(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("old")
    return path


def test_replacement_is_atomic_and_keeps_the_file_mode(existing_path):
    existing_path.chmod(0o600)
    with replacing(existing_path) as temporary_path:
        temporary_path.write_text("new")
        assert existing_path.read_text() == "old"
    assert (existing_path.read_text(), existing_path.stat().st_mode & 0o777) == ("new", 0o600)


@pytest.mark.parametrize(
    ("failure", "expected_error"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "Disk full"), InputError)],
)
def test_failure_keeps_the_existing_file_and_removes_temporary_files(
    existing_path, failure, expected_error
):
    def write_partially():
        with replacing(existing_path) as temporary_path:
            temporary_path.write_text("ha")
            raise failure

    with pytest.raises(expected_error):
        write_partially()
    assert existing_path.read_text() == "old"
    assert list(existing_path.parent.iterdir()) == [existing_path]


def test_symlink_to_an_input_is_rejected_as_output(existing_path):
    link = existing_path.with_name("link.csv")
    link.symlink_to(existing_path)
    with pytest.raises(InputError, match="is an input"):
        check_output(link, [None, pd.DataFrame(), str(existing_path)])


def test_output_must_be_a_regular_file_in_an_existing_directory(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        check_output(tmp_path / "missing" / "out.csv")
    with pytest.raises(InputError, match="not a regular file"):
        check_output(tmp_path)


@pytest.mark.parametrize("dtype", ["str", object, "category"])
def test_formulas_are_escaped_and_numbers_are_not(dtype):
    names = pd.Series(["=1+1", "+a", "-b", "@c", "'=d", "'e", None], dtype=dtype)
    frame = pd.DataFrame({"=name": names, "change": -1.5})
    cells = ["'=1+1", "'+a", "'-b", "'@c", "''=d", "'e", ""]
    assert to_csv(frame).splitlines() == ["'=name,change", *(f"{cell},-1.5" for cell in cells)]
    assert to_json(frame[:1]) == '[{"=name":"=1+1","change":-1.5}]'


def test_numbers_in_an_object_column_are_not_escaped():
    frame = pd.DataFrame({"value": pd.Series([3, None, -2], dtype=object), "n": 1})
    assert to_csv(frame) == "value,n\n3,1\n,1\n-2,1\n"
