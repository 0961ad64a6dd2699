import csv
from collections import Counter

import pytest
from click.testing import CliRunner

from foldlock.cli import main

HEADER = "observation_id,target,group,x,y,partition,excluded"
LINES = [f"{n:03},{n % 2},g{n // 4},{n // 4},0,{'test' if n >= 32 else 'dev'},{n == 0}" for n in range(40)]


@pytest.fixture
def split(tmp_path):
    def run(*options, lines=LINES, out="folds.csv"):
        (tmp_path / "table.csv").write_text("\n".join([HEADER, *lines]))
        return CliRunner().invoke(main, ["split", str(tmp_path / "table.csv"), "--out", str(tmp_path / out), *options])

    return run


def read(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_the_registry_lists_included_rows_and_gives_test_rows_no_fold(split, tmp_path):
    result = split("--strategy", "group", "--folds", "4", "--seed", "7")
    rows = read(tmp_path / "folds.csv")
    assert [row["observation_id"] for row in rows] == [f"{n:03}" for n in range(1, 40)]
    assert list(rows[-1].values()) == ["039", "test", "", "g9", "", "group", "1"]
    assert sorted(Counter(row["outer_fold"] for row in rows[:31]).values()) == [7, 8, 8, 8]
    assert "31 development rows and 8 test rows" in result.output
    assert not (tmp_path / "folds_companion.csv").exists()


def test_the_companion_lists_what_a_buffer_drops(split, tmp_path):
    split("--strategy", "block", "--x", "x", "--y", "y", "--block-size", "4", "--buffer", "1")
    fold = {row["observation_id"]: row["outer_fold"] for row in read(tmp_path / "folds.csv")}
    dropped = read(tmp_path / "folds_companion.csv")
    assert sorted(row["observation_id"] for row in dropped) == [f"{n:03}" for n in range(12, 20)]
    assert all(
        row["status"] == "dropped_buffer" and row["outer_fold"] != fold[row["observation_id"]] for row in dropped
    )
    assert {row["spatial_block"] for row in read(tmp_path / "folds.csv")[:31]} == {"E0N0", "E1N0"}


def test_the_companion_holds_inner_folds_and_later_repeats(split, tmp_path):
    split("--folds", "2", "--inner-folds", "2", "--repeats", "2")
    counts = Counter((row["repeat"], bool(row["inner_fold"])) for row in read(tmp_path / "folds_companion.csv"))
    assert counts == {("1", True): 31, ("2", False): 31, ("2", True): 31}


def test_a_replaced_registry_does_not_keep_its_old_companion(split, tmp_path):
    split("--repeats", "2")
    split()
    assert not (tmp_path / "folds_companion.csv").exists()


def test_folds_that_miss_the_claim_say_so(split):
    assert "do not test the new-group claim" in split("--strategy", "random").output
    assert "do not test" not in split().output


@pytest.mark.parametrize(
    ("options", "keywords", "words"),
    [
        (["--folds", "9"], {}, "at most 8 folds"),
        ([], {"lines": [*LINES, LINES[1]]}, "blank or repeated"),
        ([], {"out": "table.csv"}, "overwrite the table"),
        ([], {"out": "absent/folds.csv"}, "cannot be written"),
    ],
)
def test_an_unusable_request_exits_with_its_reason_and_writes_nothing(split, tmp_path, options, keywords, words):
    result = split(*options, **keywords)
    assert (result.exit_code, words in result.output) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["table.csv"]
