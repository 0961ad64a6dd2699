import json
import os
import re
import runpy
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from zipfile import ZipFile

import pytest
from jupyter_client import KernelManager

from foldlock import Client
from registry.experiments.actions import configure
from registry.release.models import FinalResult
from tests.stages.plans import freeze
from tests.team import as_file, plots

ROOT = Path(__file__).parents[2]


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)


@pytest.fixture
def notebook(sign_in, background_jobs, tmp_path):
    """`notebook(cell)` runs code in a real Jupyter kernel, and gives what the cell shows by kind of output."""
    sign_in("owner")
    kept = ("observation_id", "group", "ndvi", "slope", "soil", "target")
    (tmp_path / "plots.csv").write_bytes(as_file([{name: row[name] for name in kept} for row in plots()]).read())
    manager = KernelManager(transport="ipc", ip=str(tmp_path / "kernel"))
    manager.start_kernel(cwd=tmp_path, env=os.environ | {"IPYTHONDIR": str(tmp_path)})
    kernel = manager.blocking_client()
    kernel.start_channels()
    kernel.wait_for_ready(120)

    def run(cell):
        shown = defaultdict(str)

        def note(message):
            content = message["content"]
            kind = content.get("name", message["msg_type"])
            shown[kind] += content.get("text") or content.get("data", {}).get("text/html", "")
            shown[kind] += "\n".join(content.get("traceback", ()))

        kernel.execute_interactive(cell, output_hook=note, timeout=120)
        return {kind: text for kind, text in shown.items() if text}

    yield run
    kernel.stop_channels()
    manager.shutdown_kernel(now=True)


def test_the_manuals_notebook_runs_twice_from_a_file_to_one_score(team, notebook, tmp_path):
    start, *cells = blocks("python")
    outputs = [notebook(cell) for cell in (start, *cells, *cells)]
    assert [shown for shown in outputs if shown.keys() & {"error", "stderr"}] == []
    scored = FinalResult.objects.get()
    assert (scored.plan.experiment.runs.count(), scored.plan.experiment.plans.count()) == (1, 1)
    assert all(said in outputs[-2]["execute_result"] for said in ("scored once", "Self-review was used", "<td>MAE"))
    assert "423 ['The labels need an approved request" in outputs[-1]["stdout"]
    assert "report.html" in ZipFile(tmp_path / "evidence.zip").namelist()
    assert notebook("experiment.test_labels()")["error"].startswith("LockedError: The final test is locked.")

    slow = "import time\nwith client.api._bar('Fitting', total=2) as bar:\n    time.sleep(1.2); bar.update()"
    assert notebook(slow) == {"display_data": '<label><progress value="0.500"></progress> Fitting</label>'}

    environment = os.environ | {"EXPERIMENT": str(team.experiment.id)}
    accepted = json.loads(subprocess.check_output(*blocks("sh"), shell=True, env=environment, cwd=tmp_path))
    assert accepted["sha256"] == scored.plan.experiment.sources.get().sha256
    assert Client(progress=False).api.finish(accepted)["state"] == "done"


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
