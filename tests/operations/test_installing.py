"""Foldlock as people install it: outside the checkout, with none of the development packages."""

import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from benchmarks.site import Site

ROOT = Path(__file__).parents[2]


def wheel(folder):
    subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def git_url(folder):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.install
@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_foldlock_serves_the_demo_and_writes_evidence(source, tmp_path, running, monkeypatch):
    venv = tmp_path / "venv"
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    install = [venv / "bin/pip", "install", "-q", "--no-compile", "-c", ROOT / "constraints.txt", source(tmp_path)]
    subprocess.run(install, check=True)
    monkeypatch.setattr("benchmarks.site.FOLDLOCK", [str(venv / "bin/foldlock")])
    monkeypatch.chdir(tmp_path)

    site = running(Site("--demo"))
    for path in ["/accounts/login/", "/static/foldlock/site.css", "/api/v1/schema/", "/api/v1/docs/"]:
        assert httpx.get(site.url + path, trust_env=False).status_code == 200
    assert "reviewer" in site.log()
    site.run("demo", "--evidence", "evidence.zip")
    site.run("verify", "evidence.zip")
