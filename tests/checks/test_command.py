import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from audit.checks import CHECKS, profile_column, run_audit
from audit.reports.manual import as_markdown
from benchmarks.tables import write_csv
from foldlock.cli import main
from registry.core.claims import Task
from tests.checks.helpers import planted


@pytest.fixture
def audit(tmp_path):
    def run(text, *options):
        (tmp_path / "table.csv").write_text(text)
        return CliRunner().invoke(
            main, ["audit", str(tmp_path / "table.csv"), *map(str, options)], catch_exceptions=False
        )

    return run


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("id,target\na,1.5\nb,2.5\n", 0),
        ("site,target\na,1.5\nA,2.5\n", 0),
        ("id,target\na,1.5\na,2.5\n", 1),
        ("id,x\na,1\n", 2),
    ],
)
def test_only_errors_and_unusable_input_fail(audit, text, status):
    assert audit(text).exit_code == status


def test_text_says_what_was_seen_where_and_what_to_do(audit):
    text = " ".join(audit("id,target\na,1.5\nb,\n").stdout.split())
    assert "1 row has no value for the target “target”. Rows: 2" in text
    assert CHECKS["missing-target"].repair in text
    assert "too-close needs coordinates and a buffer" in text


def test_only_runs_one_family(audit):
    report = json.loads(audit("id,target\na,1.5\nb,\n", "--only", "structure", "--format", "json").stdout)
    names = report["passed"] + [entry["check"] for entry in report["findings"] + report["not_checked"]]
    assert set(names) == {name for name, check in CHECKS.items() if check.family == "structure"}


def test_a_header_stays_text_in_html_and_in_a_terminal(audit):
    header = "<img src=x>\x1b]0;title\x07"
    table = f"{header},target\n" + "".join(f"{n * n},{n * n + 0.5}\n" for n in range(30))
    page = audit(table, "--format", "html").stdout
    assert ("<img" in page, "&lt;img" in page, "<svg" in page) == (False, True, True)
    assert "\x1b]" not in audit(table).stdout


def test_a_register_bars_what_it_does_not_make_eligible(audit, tmp_path):
    register = tmp_path / "register.csv"
    register.write_text(
        "predictor,available_at_prediction_time,eligibility_status,decision_reason\nage,yes,eligible,Known\nweight,no,eligible,Late\n"
    )
    result = audit("age,weight,shoe,target\n1,2,3,1.5\n4,5,6,2.5\n", "--register", register, "--format", "json")
    found = [(each["check"], each["columns"]) for each in json.loads(result.stdout)["findings"]]
    assert found == [("ineligible-predictor", ["weight"]), ("unregistered-predictor", ["shoe"])]


def test_the_command_loads_no_heavy_library(tmp_path):
    path = write_csv(planted("site_without_the_instrument")[0].table, tmp_path / "table.csv")
    script = "import sys; from foldlock.cli import main\ntry: main(sys.argv[1:])\nfinally: print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script, "audit", path], capture_output=True, text=True
    ).stdout.split()
    assert "audit.checks.engine" in loaded
    assert not {"django", "pandas", "sklearn", "scipy", "matplotlib"} & set(loaded)


def test_progress_rises_to_the_whole():
    shares = []
    run_audit(*planted("blank_id")[0].read(), progress=lambda share, step: shares.append(share))
    assert (shares, shares[-1]) == (sorted(set(shares)), 1)


def test_missingness_is_tabulated_by_site_period_and_fold(audit_text):
    report = audit_text("site,date,fold,p,target a,2001,1,,1.5 a,2001,2,1,2.5 b,2002,1,2,3.5 b,2002,2,3,4.5")
    assert [(each["column_name"], each["values"]) for each in report.missingness] == [
        (by, [[0.5, 0]]) for by in ("site", "period", "fold")
    ]


def test_a_profile_describes_numbers_categories_and_times():
    trial, _ = planted("target_measured_again")
    table, _ = trial.read()
    number, text, time = (profile_column(table, name, "target", Task.REGRESSION) for name in ("again", "k0", "date"))
    assert (number["quantiles"]["max"], sum(number["histogram"]["counts"])) == (trial.table.again.max(), 400)
    assert number["strength"] > 0.9 > 0.1 > text["strength"]
    assert text["categories"][0]["count"] == trial.table.k0.value_counts().max()
    assert time["quantiles"]["min"] == trial.table.date.min()


def test_the_manual_is_current():
    assert (Path(__file__).parents[2] / "docs" / "checks.md").read_text(encoding="utf-8") == as_markdown()
