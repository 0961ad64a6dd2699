"""The manual's commands run as they are written, and its links lead somewhere. tests/client runs its Python."""

import re
import shlex
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import httpx
import pandas as pd
import pytest

from benchmarks.site import Site, clean_environment
from tests.team import plots

ROOT = Path(__file__).parents[2]
PAGES = {path.name: path for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]}
#: `serve` never ends, so it has tests of its own, as do the commands that need Docker.
RUNNABLE = re.compile(r"export |(\.venv/bin/)?foldlock (?!serve)")


def commands(page):
    blocks = re.findall(r"^```(?:sh)?\n(.*?)^```", re.sub(r"(?s)```python.*?```", "", page.read_text()), re.M | re.S)
    return [line for block in blocks for line in block.splitlines() if RUNNABLE.match(line)]


def run(script, folder):
    environment = clean_environment() | {"FOLDLOCK_DATA_DIR": str(folder / "data")}
    environment["PATH"] = f"{Path(sys.executable).parent}:{environment['PATH']}"
    done = subprocess.run(["sh", "-e", "-c", script], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The files that the examples name, and an installation that has taken the sample to its end."""
    folder = tmp_path_factory.mktemp("manual")
    table = pd.DataFrame(plots()).drop(columns=["fold", "partition"])
    table.to_csv(folder / "table.csv", index=False)
    table.rename(columns={"target": "height", "group": "plot"}).to_csv(folder / "plots.csv", index=False)
    table.rename(columns={"target": "outcome", "group": "patient"}).to_csv(folder / "visits.csv", index=False)
    known = {"available_at_prediction_time": "yes", "eligibility_status": "eligible", "scientific_rationale": "Growth"}
    pd.DataFrame({"predictor": ["ndvi", "slope", "soil"], **known}).to_excel(folder / "predictors.xlsx", index=False)
    (folder / ".venv").symlink_to(sys.prefix)
    run("foldlock demo --evidence evidence.zip", folder)
    return folder


@pytest.mark.services
@pytest.mark.parametrize("page", [name for name, path in sorted(PAGES.items()) if commands(path)])
def test_a_pages_commands_run(page, folder):
    run("\n".join(commands(PAGES[page])), folder)


@pytest.mark.services
def test_make_demo_serves_the_sample_and_says_how_to_sign_in(tmp_path):
    class Demo(Site):
        def command(self):
            return ["make", "-C", str(ROOT), "demo", f"PORT={self.port}", f"DEMO_DIR={self.data}"]

    with Demo() as site:
        assert "Sign in" in httpx.get(site.url, follow_redirects=True, trust_env=False).text
        assert len(re.findall(r"username demo-\w+ +password \w+", site.log())) == 4


def test_each_benchmark_is_described_with_a_command_that_it_takes():
    described = re.findall(r"python -m (benchmarks\.\w+)([^`\n]*)", PAGES["benchmarks.md"].read_text())
    for module, arguments in described:
        import_module(module).main.make_context(module, shlex.split(arguments))
    programs = {f"benchmarks.{path.stem}" for path in ROOT.glob("benchmarks/*.py") if "@click." in path.read_text()}
    assert programs - {module for module, _ in described} == set()


@pytest.mark.parametrize("page", sorted(PAGES))
def test_links_lead_to_a_file_and_a_heading(page):
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page].read_text()):
        linked = PAGES[page].parent / (target or page)
        assert linked.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", linked.read_text(), re.M)
            assert heading in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
