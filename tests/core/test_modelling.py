"""Row identity, the modelling table, typed cells and CSV output."""

import io
from datetime import UTC, datetime

import click
import numpy as np
import pyarrow as pa
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from foldlock.cli.options import table_options
from registry.core.arrays import as_text, codes, flags, numbers
from registry.core.cells import matching, parse_cell, parse_instant, set_cells
from registry.core.errors import InputError
from registry.core.identity import hash_rows, hash_text, observation_ids, shuffle_keys
from registry.core.modelling import as_modelling_table, holdout_parts, infer_task, unknown_flags, unknown_partitions
from registry.core.reading import read_table
from registry.core.roles import Roles
from registry.core.table import EXCLUDED, ID, KEY, SIDE, Kind, unreadable_name
from registry.core.writing import csv_bytes, plain, write_csv

NO_ID = Roles(target="y")
BROKEN = pa.table({"v": [1.0, None, None, -9.0], unreadable_name("v"): [None, "broken", None, None]})


def test_conversions_respect_slices_and_gaps():
    assert flags(pa.array([False] * 9 + [True, None, True]).slice(9)).tolist() == [True, False, True]
    assert np.array_equal(numbers(pa.chunked_array([[1, 2], [None]]).slice(1)), [2, np.nan], equal_nan=True)
    assert as_text(pa.array([1.0, 2.5, 12345678901.0, -0.0, None])).to_pylist() == [
        "1",
        "2.5",
        "12345678901",
        "0",
        None,
    ]


def test_values_of_removed_rows_leave_no_trace_in_levels():
    table = pa.table({"v": pa.array(["sealed", "open", None]).dictionary_encode(), KEY: [1, 2, 3]}).slice(1)
    positions, levels = codes(table["v"])
    assert (positions.tolist(), levels.to_pylist()) == ([0, -1], ["open"])
    assert plain(table).schema == pa.schema({"v": pa.string()})


def test_hashes_never_change():
    table = pa.table({"t": ["a long enough text", None], "y": [1.5, None]})
    assert hash_rows(table, ["t", "y"]).tolist() == [17267817975287109022, 13523160096937542131]
    assert observation_ids(table, NO_ID, b"key")[0].as_py() == "row-cd0ff2d635785f903932"


@settings(derandomize=True, deadline=None)
@given(st.lists(st.none() | st.text(alphabet="ab\0é", max_size=20)))
def test_a_hash_depends_on_its_cell_alone(cells):
    column = pa.array(cells, pa.string())
    hashes = hash_text(column).tolist()
    assert hashes == [hash_text(column.slice(place, 1))[0] for place in range(len(cells))]
    assert hashes == hash_text(column.dictionary_encode()).tolist()
    assert len(set(hashes)) == len(set(cells))


def test_joined_ids_are_unambiguous_and_blank_if_a_part_is():
    table = pa.table({"a": ["x|y", "x", "x"], "b": ["z", "y|z", None]})
    assert observation_ids(table, Roles(id=("a", "b"), target="y")).to_pylist() == ["x\\|y|z", "x|y\\|z", None]


def test_generated_ids_depend_on_the_secret():
    table = pa.table({"y": [1.0]})
    assert observation_ids(table, NO_ID, b"one") != observation_ids(table, NO_ID, b"two")


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=1), st.data())
def test_ids_and_shuffle_keys_are_distinct_and_survive_reordering(rows, data):
    def identities(ordered):
        table = as_modelling_table(pa.table(list(zip(*ordered, strict=True)), names=["x", "y"]), NO_ID)
        return sorted(zip(ordered, table[ID].to_pylist(), shuffle_keys(table, NO_ID).tolist(), strict=True))

    _, ids, keys = zip(*identities(rows), strict=True)
    assert len(set(ids)) == len(set(keys)) == len(rows)
    assert identities(data.draw(st.permutations(rows))) == identities(rows)


@pytest.mark.parametrize("roles", [NO_ID, Roles(id=("id",), target="y")])
def test_shuffle_keys_ignore_the_target(roles):
    table = pa.table({"id": ["a", "a", None, None], "x": [1.0, 2.0, 3.0, 4.0]})
    first, second = (shuffle_keys(table.append_column("y", [y]), roles).tolist() for y in ([0, 1, 0, 1], [7, 3, 9, 2]))
    assert first == second


def test_partitions_and_flags_are_read_in_any_spelling():
    table = pa.table(
        {"y": [1.0] * 5, "p": ["Final Test", "TRAIN", "val", "later", None], "e": ["Yes", "0", None, "?", "-1"]}
    )
    roles = Roles(target="y", partition="p", excluded="e")
    modelling = as_modelling_table(table, roles)
    assert (modelling[SIDE].to_pylist(), flags(modelling[EXCLUDED]).nonzero()[0].tolist()) == ([2, 1, 1, 0, 0], [0])
    assert (
        np.flatnonzero(unknown_partitions(table, roles)).tolist(),
        np.flatnonzero(unknown_flags(table, roles)).tolist(),
    ) == ([3], [3, 4])
    assert holdout_parts(table, roles).to_pylist() == [None, "train", "validation", None, None]


@pytest.mark.parametrize(
    ("values", "task"),
    [
        ([0.0, 1.0, None], "binary"),
        ([True], "binary"),
        (["a", "b", "c"], "multiclass"),
        ([1.0, 2.0, 3.0], "regression"),
    ],
)
def test_the_task_follows_from_the_target(values, task):
    assert infer_task(pa.array(values)) == task


def test_typed_values_read_as_they_would_in_a_file():
    assert [parse_cell(text, Kind.NUMBER) for text in (" 2,5", "1.234", "NA", "")] == [2.5, 1.234, None, None]
    assert parse_cell("13/03/2025", Kind.TIME) == datetime(2025, 3, 13, tzinfo=UTC)
    assert (parse_instant("1970-01-01T01:00:01+01:00"), parse_instant("2020.5")) == (1e6, 2020.5)


@pytest.mark.parametrize(
    ("text", "kind"), [("1,234", "number"), ("inf", "number"), ("05/03/2025", "time"), ("2", "boolean")]
)
def test_a_typed_value_that_is_unclear_is_refused(text, kind):
    with pytest.raises(InputError, match=text):
        parse_cell(text, Kind(kind))


def test_correcting_the_last_unreadable_cell_removes_its_text():
    assert set_cells(BROKEN, "v", np.array([1]), "2").to_pydict() == {"v": [1, 2, None, -9]}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("broken", "0", [1, 0, None, -9]),
        ("-9.0", "", [1, None, None, None]),
        ("", "5", [1, None, 5, -9]),
        ("absent", "5", [1, None, None, -9]),
    ],
)
def test_a_recode_matches_values_unreadable_text_or_blanks(old, new, expected):
    assert set_cells(BROKEN, "v", matching(BROKEN, "v", old), new)["v"].to_pylist() == expected


def test_a_bad_recode_fails_whether_or_not_a_cell_matches():
    with pytest.raises(InputError, match="“many” is not a number"):
        set_cells(BROKEN, "v", matching(BROKEN, "v", "absent"), "many")


def test_formulas_stay_text_and_import_back_unchanged(tmp_path):
    table = pa.table({"=name": ["=1+1", "'=2", "@a", "-3", "-x", "it's"], "n": [-1.0, 2, 3, 4, 5, 12345678901]})
    write_csv(plain(table), written := io.BytesIO(), for_people=True)
    for content in (written.getvalue(), csv_bytes(table.column_names, [row.values() for row in table.to_pylist()])):
        assert content.replace(b'"', b"").startswith(b"'=name,n\n'=1+1,-1")
        (tmp_path / "export").write_bytes(content)
        assert read_table(tmp_path / "export").to_pydict() == table.to_pydict()


def test_midnight_is_written_as_a_date():
    write_csv(pa.table({"d": [datetime(2025, 3, 1, tzinfo=UTC)]}), written := io.BytesIO(), for_people=False)
    assert written.getvalue() == b'd\n"2025-03-01"\n'


@click.command()
@table_options
@click.option("--extra")
def show(local, extra):
    click.echo((local.roles.predictors, local.claim.value, local.cutoff, local.table.num_rows, extra))


def test_a_command_receives_the_file_with_its_roles(tmp_path):
    (path := tmp_path / "t.csv").write_text("Plot,date,a,b,y\nA,01/02/1970,1,2,3\n")
    options = [
        "--target",
        "Y",
        "--group",
        "plot",
        "--predictors",
        "a,b",
        "--day-first",
        "--cutoff",
        "1970-01-02",
        "--extra",
        "1",
    ]
    assert (
        CliRunner().invoke(show, [str(path), *options]).output == "(('a', 'b'), 'new-group', 86400000000.0, 1, '1')\n"
    )
