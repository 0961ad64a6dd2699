"""Delimited text, as people save it."""

import csv
import gzip
import io
import subprocess
import sys
from datetime import UTC, datetime

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from registry.core.errors import InputError
from registry.core.reading import ReadSettings, bulk, read_headers, read_table, read_with_roles, row_lines, text
from registry.core.table import SHORT, unreadable_name

CLEAN = "id,site,date,depth,wet,target\n007,Võru,2025-03-13,0.5,true,12\n7,NA,2025-04-01,,false,-3.25\n"
EXPECTED = {
    "id": ["007", "7"],
    "site": ["Võru", "NA"],
    "date": [datetime(2025, 3, 13, tzinfo=UTC), datetime(2025, 4, 1, tzinfo=UTC)],
    "depth": [0.5, None],
    "wet": [True, False],
    "target": [12, -3.25],
}
SAVINGS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "byte-order mark": "\ufeff" + CLEAN.replace("id,", '"id",'),
    "windows": CLEAN.replace("\n", "\r\n") + "\x1a",
    "old mac": CLEAN.replace("\n", "\r"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.rstrip(),
    "title": "Survey, spring\n\n" + CLEAN,
    "title over two lines": '"Survey\nof 2025",,,,,\r\n' + CLEAN,
    "title as wide as the table": "a,b,c,d,e,f\n\n" + CLEAN,
    "export details": "Exported,2025-01-01\nBy,owner\n# a, b, c, d, e, f, g\n" + CLEAN,
    "titles with commas over semicolons": "A, b\nC, d, e\n" + CLEAN.replace(",", ";").replace(".", ","),
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("\n", "\n,,,,,\n  \n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "empty cells added to rows only": CLEAN.replace("12\n", "12,\n").replace("25\n", "25,,\n"),
    "padded": CLEAN.replace(",", " ,\u00a0"),
    "padded quotes": "".join(", ".join(f'"{cell}"' for cell in line.split(",")) + "\n" for line in CLEAN.splitlines()),
    "separate accents": CLEAN.replace("õ", "o\u0303"),
    "other words": CLEAN.replace("true", "YES").replace("false", "0").replace(",,", ",N/A,"),
}


@pytest.fixture
def save(tmp_path):
    def write(content):
        (path := tmp_path / "3f9a").write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.mark.parametrize("packed", [bytes, gzip.compress])
@pytest.mark.parametrize("saving", SAVINGS)
def test_every_saving_gives_the_same_table(save, saving, packed):
    path = save(packed(SAVINGS[saving].encode()))
    assert read_with_roles(path, ReadSettings(), {})[0].to_pydict() == EXPECTED
    assert read_headers(path) == list(EXPECTED)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_is_read_once_it_is_named(save, encoding):
    path = save(CLEAN.encode(encoding))
    with pytest.raises(InputError, match="encoding") as refusal:
        read_table(path)
    assert refusal.value.setting == "encoding"
    assert read_with_roles(path, ReadSettings(encoding=encoding), {})[0].to_pydict() == EXPECTED


MANY = "id,note,target\n" + "1,fine,2.5\n" * 11_000


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (" \n,,\n", "empty"),
        ("id,target\n\n", "no rows"),
        (b"\x89PNG\r\n\x1a\n\0\0", "binary"),
        (b"secret\0\1\2", "binary"),
        ("secret,1.5,3\nB,2.5,4\n", "no header"),
        ("secret,red,big\nB,red,big\nC,blue,small\n", "no header"),
        ("id,target\nsecret,1,2\nB,3,4\n", "line 2"),
        ("name,colour\nsecret,red,big\nB,blue,small\n", "line 2"),
        ("id,height,height\n1,2,3\n", "“height” is repeated on line 1"),
        ("id,foldlock:side\n1,2\n", "foldlock:"),
        ("id,depth,target\n,m,secret\nA,1,2\nB,3,4\n", "line 2, which has units"),
        ("id,depth,target\n,-,-\nA,1,2\nB,3,4\n", "line 2, which has units"),
        ("id,target\nsecret,1\nB,2\nTotal,3\n", "totals"),
        (MANY + "2,secret, more,3\n", "line 11002"),
        (MANY + '2,"secret,3\n3,fine,4\n', "quote in the row on line 11002"),
        (MANY + '2,"secret,3\n3,"fine",4\n', "quote in the row on line 11002"),
        (MANY + '2,fine,"secret', "quote in the row on line 11002"),
        (MANY.encode() + b"2,secret\xe4\n", "encoding"),
        (gzip.compress(MANY.encode())[:-20], "truncated"),
        (gzip.compress(MANY.encode())[:-4], "truncated"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_bad_files_are_refused_by_cause_without_quoting_a_cell(save, capfd, content, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        read_table(save(content))
    assert "secret" not in str(refusal.value)
    assert not capfd.readouterr().err


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match="“gone” cannot be opened"):
        read_table(tmp_path / "gone")


def test_short_rows_stay_in_place_and_are_marked(save):
    table = read_table(save("Title\n\nid,a,b\n1,2,3\n\n4,5\n7,8,9\n10\n"))
    assert table.to_pydict() == {
        "id": [1, 4, 7, 10],
        "a": [2, 5, 8, None],
        "b": [3, None, 9, None],
        SHORT: [False, True, False, True],
    }


@pytest.mark.parametrize("header", ["country,2019,2020", "0,1,2", "id,400,410"])
def test_numbers_can_be_column_names(save, header):
    assert read_table(save(f"{header}\nA,1.5,2.5\nB,3.5,4.5\n")).column_names == header.split(",")


def test_an_unnamed_column_with_cells_is_kept(save):
    assert read_table(save(",a,b\n0,x,1\n1,y,2\n")).column_names == ["column_1", "a", "b"]


def test_semicolons_in_every_row_do_not_outvote_the_header(save):
    assert read_table(save("id,tags\n1,a;b;c\n2,d;e;f\n"))["tags"].to_pylist() == ["a;b;c", "d;e;f"]


def test_lines_count_titles_blanks_and_breaks_within_cells(save):
    assert row_lines(save('Title\nname,why\na,"one\ntwo"\n\nb,5" tall\n')) == [3, 6]


def test_a_late_block_decides_as_much_as_the_first(save, monkeypatch):
    monkeypatch.setattr(bulk, "MAX_ROW_LENGTH", 2**16)
    rows = [f"{n},{n}.5,01/02/2025,plain" for n in range(20_000)] + ['x,broken,13/02/2025,"two\nlines"']
    table = read_table(save("\n".join(["id,depth,day,note", *rows])), text=["id"])
    assert table[unreadable_name("depth")].drop_null().to_pylist() == ["broken"]
    assert (table["day"][0].as_py().month, table["note"][-1].as_py()) == (2, "two\nlines")
    assert pa.types.is_dictionary(table["note"].type)


def test_reading_loads_neither_pandas_nor_django(save):
    script = (
        "import sys, pathlib; from foldlock.cli.options import *; from registry.core.identity import shuffle_keys\n"
        "local = LocalFile(pathlib.Path(sys.argv[1]), ReadSettings(), {'id': []}, given_cutoff='3 May 2025')\n"
        "shuffle_keys(local.table, local.roles), local.cutoff\n"
        "print({'pandas', 'django', 'sklearn'} & set(sys.modules))"
    )
    path = save(SAVINGS["decimal commas"] + "8;x;soon;5%\n" * 2)
    assert subprocess.check_output([sys.executable, "-c", script, path], text=True).strip() == "set()"


CELLS = st.text(alphabet='ab1 ,;\t"\n\rä', max_size=6)


@settings(derandomize=True, deadline=None, max_examples=120)
@given(
    rows=st.lists(st.lists(CELLS, min_size=0, max_size=2), min_size=1, max_size=6),
    delimiter=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_any_cells_come_back_in_their_places(tmp_path_factory, rows, delimiter, quoting):
    rows = [[f"r{number}", "1", *cells] for number, cells in enumerate(rows)]
    csv.writer(out := io.StringIO(), delimiter=delimiter, quoting=quoting).writerows([["id", "n", "x", "y"], *rows])
    (path := tmp_path_factory.getbasetemp() / "cells").write_bytes(out.getvalue().encode())
    table = read_table(path, all_text=True).select(["id", "n", "x", "y"])
    expected = [[cell.strip() or None for cell in [*row, "", ""][:4]] for row in rows]
    assert [list(row.values()) for row in table.to_pylist()] == expected


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.text(alphabet='a1., "\n\r', max_size=30))
def test_both_parsers_agree_on_anything(tmp_path_factory, tail):
    (path := tmp_path_factory.getbasetemp() / "anything").write_bytes(f"id,x,y\n1,2,3\n{tail}".encode())

    def outcome():
        try:
            return read_table(path, all_text=True).to_pydict()
        except InputError as error:
            return error.message

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "_BLOCK_BYTES", 3)
        in_bulk = outcome()
        patch.setattr(bulk, "_is_well_formed", lambda *_: False)
        assert outcome() == in_bulk
