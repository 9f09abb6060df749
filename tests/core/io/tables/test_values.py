import numpy as np
import pandas as pd
import pytest

from crowdlens.core.errors import InputError
from crowdlens.core.io.tables import Layout, read_table
from tests.core.io.tables.samples import create_csv_file

LAYOUT = Layout("values", {"value": "", "other": ""})


def create_table(cells, other="x", sep=";"):
    return read_table(
        create_csv_file(pd.DataFrame({"value": cells, "other": other}), sep=sep), LAYOUT
    )


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,5", "1.234", "2.345,6"], [1.5, 1234, 2345.6]),
        (["1.5", "1,234", "12,34,567"], [1.5, 1234, 1234567]),
        (["0,123", "1,234"], [0.123, 1.234]),
        (["1 234", "1'234", "1\N{NARROW NO-BREAK SPACE}234"], [1234] * 3),
        (["17%", "17 %", "１７", "+17", "1.7e1", "'17", '="17"'], [17] * 7),
        (["\N{MINUS SIGN}3", ".5", "5."], [-3, 0.5, 5]),
        (["N/A", "", "-", "#N/A", "null"], [np.nan] * 5),
    ],
)
def test_number_formats(cells, expected):
    np.testing.assert_array_equal(create_table(cells).parse_numbers("value"), expected)


def test_decimal_mark_is_inferred_from_column_then_table_then_delimiter():
    assert list(create_table(["1.234", "20.380"]).parse_numbers("value", integer=True)) == [
        1234,
        20380,
    ]
    assert list(create_table(["1.234"], other="2,5").parse_numbers("value")) == [1234]
    assert list(create_table(["1.234"], other="2.5").parse_numbers("value")) == [1.234]
    assert list(create_table(["1.234"], sep=",").parse_numbers("value")) == [1.234]
    with pytest.raises(InputError, match=r"row 2.*'1.234' could be a decimal or"):
        create_table(["1.234"]).parse_numbers("value")


@pytest.mark.parametrize("cell", ["about 7", "1,2,3", "inf", "1e400", "7/10", "1 2", "2024-01-01"])
def test_invalid_number_raises_or_is_nan(cell):
    with pytest.raises(InputError, match=r"row 3, column 'value': .* is not a number"):
        create_table(["1", cell]).parse_numbers("value")
    assert create_table(["1", cell]).parse_numbers("value", strict=False).count() == 1


@pytest.mark.parametrize(
    "date_format",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%Y年%m月%d日", "%y/%m/%d"),
        *("%m/%d/%Y", "%m/%d/%y", "%d/%m/%Y", "%d.%m.%y", "%d. %m. %Y", "%a %d/%m/%Y"),
        *("%d-%b-%y", "%B %d, %Y", "%A, %d %B %Y"),
        *("%Y-%m-%dT23:30:00-05:00", "%Y-%m-%d 00:00:00", "%m/%d/%Y 12:00 AM"),
    ],
)
def test_date_formats(date_format):
    days = pd.date_range("2024-01-05", periods=40)
    counter = pd.Series(range(40)) if date_format.startswith("%y") else None
    assert list(
        create_table(days.strftime(date_format)).parse_dates("value", counter=counter)
    ) == list(days)


def test_serial_dates():
    assert set(create_table(["44926", "44926.75", "44,926"]).parse_dates("value")) == {
        pd.Timestamp("2022-12-31")
    }


def test_ambiguous_date_order_requires_a_counter_or_day_first():
    table = create_table(["01/02/2024", "02/02/2024", "03/02/2024"])
    with pytest.raises(InputError, match=r"could be 2024-01-02 or 2024-02-01.*--day-first"):
        table.parse_dates("value")
    assert table.parse_dates("value", counter=pd.Series([7, 8, 9])).iloc[0].month == 2
    assert table.parse_dates("value", day_first=True).iloc[0].month == 2
    assert table.parse_dates("value", day_first=False).iloc[0].month == 1


@pytest.mark.parametrize("cell", ["March 2024", "5 March", "2024-02-30", "Total", "7", "Monday"])
def test_incomplete_date_is_nat(cell):
    assert create_table([cell]).parse_dates("value").isna().all()
