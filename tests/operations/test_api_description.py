"""Schemathesis, signed in, against a real server that holds an audited table."""

import subprocess
import sys
from pathlib import Path

import pytest

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"

#: With these the run would revoke its own token, leave the experiment or withdraw it, and then only be refused.
LOCKING_OUT = r"/(tokens|members)/\{|/withdrawal/$"


@pytest.mark.services
def test_no_call_crashes_and_every_answer_matches_the_description(embedded, tmp_path):
    embedded.finish(embedded.upload())
    embedded.finish(embedded.post("final-test/reserve/", json={"strategy": "imported"}))
    experiment_id = embedded.experiment.removeprefix("experiments/")
    (tmp_path / "schemathesis.toml").write_text(f'[parameters]\nexperiment_id = "{experiment_id}"\n')
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{embedded.site.url}/api/v1/schema/"]
    command += ["--header", f"Authorization: Bearer {embedded.site.token('owner')}", "--checks", CHECKS]
    command += ["--phases", "fuzzing", "--max-examples", "10", "--seed", "1", "--suppress-health-check", "all"]
    command += ["--exclude-path-regex", LOCKING_OUT, "--max-redirects", "0"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    crashes = [line for line in embedded.site.log().splitlines() if '"django.request"' in line]
    assert run.returncode == 0, "\n".join([run.stdout, *crashes[:5]])
    assert embedded.api.get(f"{embedded.experiment}/").is_success
