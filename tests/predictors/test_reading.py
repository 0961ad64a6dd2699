import openpyxl
import pytest

from predictors.declaring import declarations
from predictors.eligibility import Columns
from predictors.importing import read_register
from predictors.matching import Suggester
from predictors.wording import causal_hint, sentence
from registry.core.errors import InputError


@pytest.fixture
def read(tmp_path):
    def read_text(text, headers=()):
        (path := tmp_path / "register.csv").write_text(text)
        return read_register(path, headers)

    return read_text


def test_headers_and_answers_are_read_as_people_spell_them(read):
    (entry,) = read(
        "Feature;Why;Available;Review Status;Role;Min;Owner\n"
        "ndvi;green;YES;Eligible_with-conditions;Surrogate;-0,5;lab\n"
    )
    assert (entry["predictor"], entry["eligibility_status"], entry["role"]) == (
        "ndvi",
        "eligible with conditions",
        "proxy",
    )
    assert (entry["available_at_prediction_time"], entry["minimum"], entry["extras"]) == (True, -0.5, {"Owner": "lab"})


@pytest.mark.parametrize(
    ("row", "status"),
    [
        ("eligible,true,proxy,pass,none", "eligible"),
        ("eligible,true,proxy,n/a,no leakage seen", "eligible"),
        ("eligible,false,proxy,pass,", "blocked"),
        ("eligible,true,Target Leakage,pass,", "blocked"),
        ("eligible,true,proxy,FAILED,", "blocked"),
        ("eligible,true,proxy,pass,may leak the target", "blocked"),
        ("eligible,,proxy,pass,", "proposed"),
        ("eligible,after the visit,proxy,pass,", "proposed"),
        ("eligible,yes?,proxy,pass,", "proposed"),
        ("probably eligible,true,proxy,pass,", "proposed"),
        (",true,proxy,pass,", "proposed"),
        ("not eligible,true,proxy,pass,", "rejected"),
    ],
)
def test_no_predictor_is_guessed_into_eligibility(read, row, status):
    (entry,) = read(f"predictor,rationale,status,available,role,quality gate,suspected issue\nndvi,green,{row}\n")
    assert entry["eligibility_status"] == status


def test_an_unknown_answer_is_kept(read):
    (entry,) = read("predictor,role\nelevation,context\n")
    assert (entry["role"], entry["extras"]) == ("", {"role as imported": "context"})


def test_every_problem_is_listed_by_its_line(read):
    with pytest.raises(InputError) as refusal:
        read('predictor,minimum,leakage_gate,why\na,low,pass,"two\nlines"\n\n,1,pass,x\na,"1,234",dubious,x\n')
    assert [problem[:7] for problem in refusal.value.problems] == [
        "Line 2:",
        "Line 5:",
        "Line 6:",
        "Line 6:",
        "Line 6:",
    ]


def test_a_file_without_names_is_refused(read):
    with pytest.raises(InputError, match="predictor's name"):
        read("height,width\n1,2\n")


def test_a_name_with_its_unit_matches_a_column_but_a_likeness_does_not(read):
    headers = ["height_m", "birth_weight_kg"]
    entries = read(
        "predictor,unit,status,available,why\nHeight,m,eligible,yes,x\nbirth_weight,,eligible,yes,x\n", headers
    )
    assert list(declarations(entries, Columns(headers))["register"]) == ["height_m", "birth_weight"]


def test_two_entries_for_one_column_bar_it(read):
    entries = read("predictor,column,status,available,why\nlate,w,rejected,no,x\nsize,W,eligible,yes,x\n", ["w"])
    assert not declarations(entries, Columns(["w"]))["register"]["w"]["eligible"]


def test_a_likely_column_is_suggested():
    suggest = Suggester(["birth_weight_kg", "sentinel2_ndvi", "elevation"])
    assert [*map(suggest, ["Birth weight", "elevaton", "sentinel2_rededge_median"])] == [
        "birth_weight_kg",
        "elevation",
        "",
    ]


def test_an_entry_is_read_back_as_one_sentence():
    content = {
        "predictor": "ndvi",
        "scientific_rationale": "Green swards are tall.",
        "known_limitation": "NDVI saturates",
    }
    assert sentence(content, "height") == (
        "We expect ndvi to tell us about height, on the grounds that green swards are tall; "
        "its known limit is NDVI saturates."
    )


@pytest.mark.parametrize(
    ("rationale", "hinted"),
    [
        ("Rain causes growth", True),
        ("Salt drives height", True),
        ("Because it is green", False),
        ("It does not cause it", False),
    ],
)
def test_causal_wording_gets_a_hint(rationale, hinted):
    assert bool(causal_hint(rationale)) == hinted


def test_a_workbook_is_read_like_a_text_file(read, tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["Our predictors"],
        [],
        ["name", "available", "status", "why", "max"],
        ["ndvi", True, "Eligible", "green", 0.5],
    ):
        book.active.append(row)
    book.save(tmp_path / "register.xlsx")
    expected = read("name,available,status,why,max\nndvi,yes,eligible,green,0.5\n")
    assert read_register(tmp_path / "register.xlsx", []) == expected
