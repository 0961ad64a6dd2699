"""What the reader makes of a column's cells."""

from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from registry.core.arrays import as_text
from registry.core.errors import InputError
from registry.core.reading import ReadSettings, read_table
from registry.core.table import has, kind_of, unreadable_name


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def read_column(cells, *, times=(), delimiter=",", beside="1", **chosen):
        path = tmp_path_factory.getbasetemp() / "column"
        path.write_text(
            "".join([f"id{delimiter}v\n", *(f'"{beside}"{delimiter}"{cell}"\n' for cell in cells)]), "utf-8"
        )
        return read_table(path, ReadSettings(**chosen), times=times)

    return read_column


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1e3", "+2", ".5", "-4.", "NA", ""], [1000, 2, 0.5, -4, None, None]),
        (["1,234.5", "1,234"], [1234.5, 1234]),
        (["1.234,5", "1.234"], [1234.5, 1234]),
        (["1,234,567", "1,234"], [1234567, 1234]),
        (["12,34,567", "8"], [1234567, 8]),
        (["0,125", "1,234"], [0.125, 1.234]),
        (["1\u00a0234,5", "1'000"], [1234.5, 1000]),
        (["−1.5", "(2.5)", "3.5-", "４.５"], [-1.5, -2.5, -3.5, 4.5]),
        (["1.1%", "50 %"], [0.011, 0.5]),
        (["$1,200.50", "-$3"], [1200.5, -3]),
        (["0,48 m", "12 m", ""], [0.48, 12, None]),
        (["($2.5)", "$ 3"], [-2.5, 3]),
        (["1 day", "3 days"], [1, 3]),
        (["1.234", "2.345"], [1.234, 2.345]),
    ],
)
def test_numbers_as_people_write_them(read, cells, expected):
    assert read(cells)["v"].to_pylist() == expected


@pytest.mark.parametrize("stray", ["broken", "inf", "-Infinity", "0x10", "1e999", "2,5", "5%", "(3", "1.2.3", "nan(1)"])
@pytest.mark.parametrize("distinct", [1, 10])
def test_a_stray_cell_is_missing_and_its_text_is_kept(read, stray, distinct):
    table = read([f"{n % distinct}.5" for n in range(10)] + [stray])
    assert table["v"][-1].as_py() is None
    assert table[unreadable_name("v")].to_pylist() == [None] * 10 + [stray]


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["1"] * 9 + ["x"], "text"),
        (["1"] * 10 + ["x"] + ["NA"] * 50, "number"),
        (["0", "1"], "number"),
        (["Y", "n"], "boolean"),
        (["F", "F"], "text"),
        (["yes", "no"] * 20 + ["unknown"], "text"),
        (["a", "b", "1,234"], "text"),
        (["$1", "€2"], "text"),
        (["1 m", "20 cm"], "text"),
        (["20250301", "20250302"], "number"),
        (["1.2.10", "2.11.12"], "text"),
        (["10-20-30", "40-50-60"], "text"),
        (["2025-03-01"] * 10 + ["soon"], "time"),
    ],
)
def test_a_column_is_of_the_kind_of_nearly_all_its_cells(read, cells, kind):
    assert kind_of(read(cells), "v") == kind


@pytest.mark.parametrize(
    ("cell", "more"),
    [("1,234", {}), ("1,234", {"beside": "0.5"}), ("1.234", {"delimiter": ";"}), ("1.234", {"beside": "0,5"})],
)
def test_a_mark_before_three_digits_needs_the_decimal_setting(read, cell, more):
    with pytest.raises(InputError, match=r"“v”.*decimal") as refusal:
        read([cell, "5"], **more)
    assert refusal.value.setting == "decimal"
    assert {read([cell], decimal=mark, **more)["v"][0].as_py() for mark in ".,"} == {1.234, 1234}


def test_a_cell_in_another_unit_is_unreadable(read):
    assert read(["2 m"] * 30 + ["20 cm", "3"])[unreadable_name("v")].drop_null().to_pylist() == ["20 cm", "3"]


def test_other_columns_confirm_a_decimal_mark(read):
    assert read(["1,234"], delimiter=";", beside="0,5")["v"].to_pylist() == [1.234]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        *((cell, "2025-03-13") for cell in ("2025/3/13", "13.03.2025", "3/13/25", "13-Mar-25", "20250313")),
        *((cell, "2025-03-13") for cell in ("13th March 2025", "Thursday, March 13, 2025", "13MAR2025")),
        *((cell, "2025-03-01") for cell in ("2025-03", "Mar 2025", "03/2025")),
        ("3/13/2025 12:05 AM", "2025-03-13T00:05:00Z"),
        ("13/03/2025 1:05:09 pm", "2025-03-13T13:05:09Z"),
        ("2025-03-13 10:00:00.123456789", "2025-03-13T10:00:00.123456Z"),
        ("2025-03-13 10:00:00 +0530", "2025-03-13T04:30:00Z"),
        ("Thu, 13 Mar 2025 10:00:00 GMT", "2025-03-13T10:00:00Z"),
        ("2025.25", "2025.25"),
    ],
)
def test_the_usual_spellings_of_a_date(read, cell, expected):
    assert as_text(read([cell], times=["v"])["v"]).to_pylist() == [expected]


@pytest.mark.parametrize(
    "bad", ["2023-02-29", "2025-13-01", "2025-01-01T25:00Z", "2025-01-01T10:00", "13/03/2025", "7"]
)
def test_a_date_that_does_not_fit_its_column_is_unreadable(read, bad):
    table = read(["2025-01-01T10:00:00+01:00", "2024-02-29", bad], times=["v"])
    assert as_text(table["v"]).to_pylist() == ["2025-01-01T09:00:00Z", "2024-02-29", None]
    assert table[unreadable_name("v")].to_pylist() == [None, None, bad]


def test_day_or_month_first_is_asked_when_no_cell_tells(read):
    with pytest.raises(InputError, match=r"“v”.*day-first or month-first") as refusal:
        read(["05/03/2025", "01/04/2025"])
    assert refusal.value.setting == "day_first"
    assert [read(["05/03/2025"], day_first=choice)["v"][0].as_py().month for choice in (True, False)] == [3, 5]


def test_a_chosen_order_holds_even_where_a_cell_disagrees(read):
    assert has(read(["05/03/2025", "13/03/2025"], times=["v"], day_first=False), unreadable_name("v"))


@pytest.mark.parametrize(
    "chosen", [{"encoding": "klingon"}, {"encoding": "hex"}, {"decimal": ";"}, {"day_first": "yes"}]
)
def test_an_impossible_setting_is_named(chosen):
    with pytest.raises(InputError) as refusal:
        ReadSettings.from_json(chosen)
    assert [refusal.value.setting] == list(chosen)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), max_size=8), st.sampled_from(".,"))
def test_every_float_comes_back_exactly(read, values, mark):
    assert read([repr(value).replace(".", mark) for value in [0.5, *values]])["v"].to_pylist() == [0.5, *values]


@settings(derandomize=True, deadline=None, max_examples=50)
@given(
    st.lists(st.datetimes(datetime.fromisoformat("1700-01-01"), timezones=st.just(UTC)), max_size=5),
    st.sampled_from(["%Y-%m-%dT%H:%M:%S.%fZ", "%d/%m/%Y %H:%M:%S.%f", "%m/%d/%Y %I:%M:%S.%f %p", "%d %B %Y %X.%f"]),
)
def test_every_time_comes_back_exactly(read, moments, spelling):
    moments = [datetime(2025, 3, 13, tzinfo=UTC), *moments]
    assert read([moment.strftime(spelling) for moment in moments])["v"].to_pylist() == moments


@settings(derandomize=True, deadline=None, max_examples=50)
@given(
    st.lists(st.sampled_from(["1", "1.5", "2,5", "1,234", "x", "", "yes", "13/01/2025", "01/02/2025"]), min_size=1),
    st.data(),
)
def test_row_order_decides_nothing(read, cells, data):
    def outcome(column):
        try:
            return sorted(zip(column, map(str, read(column)["v"].to_pylist()), strict=True))
        except InputError as error:
            return error.message

    cells += [cells[0]] * data.draw(st.sampled_from([0, 100]))
    assert outcome(data.draw(st.permutations(cells))) == outcome(cells)
