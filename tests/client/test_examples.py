import json
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

from registry.experiments.actions import configure
from registry.release.models import FinalResult
from tests.stages.plans import freeze
from tests.team import as_file, plots

ROOT = Path(__file__).parents[2]


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)


def test_the_manuals_examples_run_from_a_file_to_a_package(
    team, sign_in, background_jobs, tmp_path, monkeypatch, capsys
):
    sign_in("owner")
    monkeypatch.chdir(tmp_path)
    kept = ("observation_id", "group", "ndvi", "slope", "soil", "target")
    Path("plots.csv").write_bytes(as_file([{name: row[name] for name in kept} for row in plots()]).read())
    exec("\n".join(blocks("python")), names := {})
    assert names["result"]["checksum"] == FinalResult.objects.get().checksum
    assert "report.html" in ZipFile("evidence.zip").namelist()
    assert "423 ['The labels need an approved request" in capsys.readouterr().out

    environment = os.environ | {"EXPERIMENT": str(team.experiment.id)}
    accepted = json.loads(subprocess.check_output(*blocks("sh"), shell=True, env=environment))
    assert names["client"].api.finish(accepted)["state"] == "done"
    assert (
        team.experiment.sources.get().sha256
        == names["client"].api.get(f"{names['experiment'].path}datasets/")["results"][0]["sha256"]
    )


def test_xgboost_goes_from_the_table_to_a_score_in_ten_lines(team, sign_in, request, monkeypatch, capsys):
    freeze(team, candidates=["XGBoost"])
    configure(**team.by("owner"), self_review=True)
    sign_in("owner")
    request.getfixturevalue("background_jobs")
    monkeypatch.setattr(sys, "argv", ["fit_xgboost.py", str(team.experiment.id)])
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    example = ROOT / "examples/fit_xgboost.py"
    runpy.run_path(str(example))
    run, result = team.experiment.runs.get(), FinalResult.objects.get().content
    assert {"xgboost", "python"} <= run.provenance["libraries"].keys()
    assert (run.exploratory, result["metrics"][0]["gain"]["value"] > 0) == (False, True)
    assert result["conclusion"] in capsys.readouterr().out
    assert len(example.read_text().partition("table = ")[2].splitlines()) <= 10
