import pyarrow as pa
import pytest

from registry.core.claims import Task
from registry.core.errors import InputError
from registry.core.scoring import Target
from registry.core.scoring.files import read_predictions

NUMBER = Target(task=Task.REGRESSION)
BINARY = Target(task=Task.BINARY, classes=("no", "yes"))
THREE = Target(task=Task.MULTICLASS, classes=("a", "b", "c"))


@pytest.fixture
def read(tmp_path):
    def read(text, target=NUMBER, **more):
        (tmp_path / "p.csv").write_text(text)
        return read_predictions(tmp_path / "p.csv", target, pa.array(["007", "8"]), **more)

    return read


def test_predictions_come_back_in_the_expected_order_from_a_spreadsheet_export(read):
    assert read("\ufeffObservation ID;Prediction\r\n8;2,5\r\n 007 ;-1\r\n").values.tolist() == [-1, 2.5]


def test_one_probability_serves_a_binary_target(read):
    predictions = read("observation_id,prediction,probability\n007,TRUE,0.75\n8,0.0,0\n", BINARY)
    assert (predictions.values.tolist(), predictions.probabilities.tolist()) == ([1, 0], [[0.25, 0.75], [1, 0]])


def test_probabilities_follow_their_headers_and_may_be_rounded(read):
    predictions = read("id,prediction,p_c,p_a,p_b\n007,c,0.8,0.2,0\n8,a,0.33,0.33,0.33\n", THREE)
    assert predictions.probabilities.ravel() == pytest.approx([0.2, 0, 0.8, 1 / 3, 1 / 3, 1 / 3])


@pytest.mark.parametrize(
    ("text", "target", "message"),
    [
        ("id,guess\n007,1\n8,1\n", NUMBER, "needs the columns observation_id and prediction"),
        ("id,prediction\n007,1\n", NUMBER, "no prediction for 1 of the 2 expected IDs"),
        ("id,prediction\n007,1\n8,1\n8,2\n", NUMBER, "repeated on data rows 2, 3"),
        ("id,prediction\n7,1\n8,1\n", NUMBER, "not among those to be predicted on data row 1"),
        ("id,prediction\n007,1\n8,1\n9,1\n", NUMBER, "is sealed on data row 3. Remove"),
        ("id,prediction\n007,1\n8,1\n,1\n", NUMBER, "ID is blank on data row 3"),
        ("id,prediction\n007,inf\n8,1\n", NUMBER, "infinite on data row 1\\."),
        ("id,prediction\n007,1\n8,oops\n", NUMBER, "infinite on data row 2\\."),
        ("id,prediction,outer_fold\n007,1,1\n8,1,1\n", NUMBER, "not the saved one on data row 2"),
        ("id,prediction\n007,0.7\n8,no\n", BINARY, "probabilities go in probability_yes"),
        ("id,prediction\n007,no\n8,no\n", BINARY, "need probabilities"),
        ("id,prediction,probability\n007,yes,75\n8,no,0\n", BINARY, "not from 0 to 1 on data row 1"),
        ("id,prediction,p_no,p_yes\n007,yes,0.5,0.7\n8,no,1,0\n", BINARY, "do not add up to 1"),
        ("id,prediction,probability_maybe\n007,yes,1\n8,no,0\n", BINARY, "names no class"),
        ("id,prediction,probability_a\n007,a,1\n8,a,1\n", THREE, "Only some classes"),
    ],
)
def test_a_bad_file_is_refused_with_the_reason(read, text, target, message):
    checks = {"refused_ids": {"is sealed": pa.array(["9"])}, "expected_folds": pa.array(["1", "2"])}
    with pytest.raises(InputError, match=message):
        read(text, target, needs_probabilities=target is not NUMBER, **checks)
