"""Parquet, Excel, and files past the limits."""

import gzip
import uuid
import zipfile
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from registry.core.arrays import as_text
from registry.core.errors import InputError
from registry.core.reading import ReadSettings, read_table, read_with_roles, row_lines, sheet_names
from registry.core.table import kind_of, unreadable_name


@pytest.fixture
def path(tmp_path):
    return tmp_path / "3f9a"


def save_workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize(
    ("column", "kind", "text"),
    [
        (pa.array([3], pa.uint8()), "number", "3"),
        (pa.array([0.1], pa.float32()), "number", "0.1"),
        (pa.array([0.5], pa.float16()), "number", "0.5"),
        (pa.array([float("nan")]), "number", None),
        (pa.array([Decimal("1.234")]), "number", "1.234"),
        (pa.array([True]), "boolean", "true"),
        (pa.array([date(2025, 3, 1)]), "time", "2025-03-01"),
        (pa.array([1_000_000_001], pa.timestamp("ns", "Europe/Tallinn")), "time", "1970-01-01T00:00:01Z"),
        (pa.array([timedelta(minutes=1)]), "number", "60"),
        (pa.array([time(9, 30)]), "text", "09:30:00.000000"),
        (pa.array([" fen "], pa.large_string()), "text", "fen"),
        (pa.array(["fen"], pa.string_view()), "text", "fen"),
        (pa.array(["fen"]).dictionary_encode(), "text", "fen"),
        (pa.array(["2.5"]), "number", "2.5"),
        (pa.array([b"\xff\xab"]), "text", "ffab"),
        (pa.array([uuid.UUID(int=10).bytes], pa.uuid()), "text", str(uuid.UUID(int=10))),
        (pa.array([[1, 2]]), "text", "[1, 2]"),
        (pa.array([{"a": date(2025, 3, 1)}]), "text", '{"a": "2025-03-01"}'),
        (pa.nulls(1), "number", None),
    ],
    ids=lambda value: str(getattr(value, "type", "")),
)
def test_any_parquet_type_becomes_one_of_the_four_kinds(path, column, kind, text):
    pq.write_table(pa.table({"v": pa.concat_arrays([column, pa.nulls(1, column.type)])}), path)
    table = read_table(path, ReadSettings(decimal="," if pa.types.is_decimal(column.type) else None))
    assert (kind_of(table, "v"), as_text(table["v"]).to_pylist()) == (kind, [text, None])


def test_parquet_columns_take_their_roles(path):
    columns = {"id": [2**53 + 1, None], "fold": [1.0, float("nan")], "date": [20250301, 20250302], "target": [1e999, 2]}
    pq.write_table(pa.table(columns), path, row_group_size=1)
    table, _ = read_with_roles(path, ReadSettings(), {})
    assert (table["id"].to_pylist(), table["fold"].to_pylist()) == ([str(2**53 + 1), None], ["1", None])
    assert (kind_of(table, "date"), table[unreadable_name("target")].to_pylist()) == ("time", ["inf", None])


def test_a_parquet_file_without_rows_says_so(path):
    pq.write_table(pa.table({"v": pa.array([], pa.string())}), path)
    with pytest.raises(InputError, match="no rows"):
        read_table(path)


def test_a_workbook_reads_like_its_csv(path):
    rows = [
        [],
        [None, "Survey"],
        [],
        [None, "id", "date", "wet", "target"],
        [None, "007", date(2025, 3, 1), True, 1.234],
    ]
    save_workbook(path, data=[*rows, [], [None, 12345678901, datetime.fromisoformat("2025-03-02T09:30")]], blank=[])
    assert read_with_roles(path, ReadSettings(decimal=","), {})[0].to_pydict() == {
        "id": ["007", "12345678901"],
        "date": [datetime(2025, 3, 1, tzinfo=UTC), datetime(2025, 3, 2, 9, 30, tzinfo=UTC)],
        "wet": [True, None],
        "target": [1.234, None],
    }
    assert row_lines(path) == [5, 7]


@pytest.mark.parametrize("sheet", [None, "third"])
def test_one_of_several_sheets_must_be_named(path, sheet):
    save_workbook(path, First=[["a"], [1]], Second=[["b"], [2]])
    with pytest.raises(InputError, match="“First”, “Second”") as refusal:
        read_table(path, ReadSettings(sheet=sheet))
    assert (refusal.value.setting, sheet_names(path)) == ("sheet", ["First", "Second"])
    assert read_table(path, ReadSettings(sheet="second")).to_pydict() == {"b": [2]}


@pytest.mark.parametrize(
    "save", [lambda path: pq.write_table(pa.table({"a": [1]}), path), lambda path: save_workbook(path, s=[["a"], [1]])]
)
@pytest.mark.parametrize("kept", [8, -30])
def test_a_truncated_file_says_so(path, save, kept):
    save(path)
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(InputError, match="truncated"):
        read_table(path)


def test_a_zip_of_something_else_says_so(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("table.csv", "a\n1\n")
    with pytest.raises(InputError, match="zip archive"):
        read_table(path)


def save_shared_text(path):
    save_workbook(seed := path.with_name("seed"), s=[["a"]])
    cells = "".join(f'<row r="{n}"><c r="A{n}" t="s"><v>0</v></c></row>' for n in range(1, 200))
    parts = {
        "xl/sharedStrings.xml": f"<sst><si><t>{'x' * 10_000}</t></si></sst>",
        "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{cells}</sheetData></worksheet>",
    }
    with zipfile.ZipFile(seed) as source, zipfile.ZipFile(path, "w") as archive:
        for name, content in ({name: source.read(name) for name in source.namelist()} | parts).items():
            archive.writestr(name, content)


BOMBS = {
    "plain": lambda path: path.write_text("a\n" + "1\n" * 60_000),
    "gzip": lambda path: path.write_bytes(gzip.compress(b"a\n" + b"1\n" * 60_000)),
    "repeated number": lambda path: pq.write_table(pa.table({"a": [1] * 60_000}), path),
    "repeated text": lambda path: pq.write_table(pa.table({"a": ["x" * 10_000] * 200}), path),
    "large sheet": lambda path: save_workbook(path, s=[[f"{n}" * 10_000] for n in range(20)]),
    "far corner": lambda path: save_workbook(path, s=[["a"], *[[]] * 200, {200: 1}]),
    "shared text": save_shared_text,
}


@pytest.mark.parametrize("bomb", BOMBS)
def test_a_file_past_the_size_limit_is_refused_packed_or_not(path, monkeypatch, bomb):
    BOMBS[bomb](path)
    monkeypatch.setenv("FOLDLOCK_MAX_FILE_BYTES", "100000")
    with pytest.raises(InputError, match="limit of 100,000 bytes"):
        read_table(path)


def test_a_gzip_bomb_is_refused_long_before_the_limit_of_size(path):
    path.write_bytes(gzip.compress(b"a\n") + gzip.compress(b"1\n" * 2**22) * 40)
    with pytest.raises(InputError, match="over 200 times its size"):
        read_table(path)


def test_too_many_columns_are_refused(path):
    path.write_text(",".join(f"c{n}" for n in range(5001)) + "\n" + "1," * 5000 + "1\n")
    with pytest.raises(InputError, match="5,000 columns"):
        read_table(path)
