"""Schemathesis against a real server on loopback: no call gets a 500, and every answer is as the API describes it."""

import json
import re
from contextlib import suppress
from unittest import SkipTest
from urllib.parse import parse_qsl, urlsplit

import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from hypothesis.errors import Unsatisfiable
from schemathesis.checks import not_a_server_error
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi import checks

from benchmarks.site import Site
from tests.proofs.isolation import EFFORT

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
#: Runs in the site's own installation before it serves, and prints the API's addresses.
POPULATE = """
import json
from django.conf import settings
from tests.proofs.routes import addresses
from tests.proofs.scenes import Scene
from tests.team import Team

settings.ALLOWED_HOSTS.append("testserver")
found = addresses(Scene(Team.gather()).scored())
print(json.dumps([[address.url, address.arguments] for address in found if address.route.is_api], default=str))
"""
CRASHED_JOBS = """
from registry.jobs.models import Job

for job in Job.objects.filter(error__contains="unexpected error"):
    print(job.name, job.arguments, job.error)
"""


class Fuzzer:
    def __init__(self, site, addresses):
        self.site, self.addresses, self.faults = site, addresses, {}
        self.session = requests.Session()
        self.session.trust_env = False
        self.session.headers["Authorization"] = f"Bearer {site.token('owner')}"

    def operations(self):
        """Reads first, and last whatever takes away what the others need."""
        described = schemathesis.openapi.from_dict(self.site.api("owner").get("schema/").json())
        found = [result.ok() for result in described.get_all_operations()]
        return sorted(found, key=lambda it: (it.method != "get", it.method == "delete" or "withdraw" in it.path))

    def exercise(self, operation):
        """Each real address as it is, and then with made-up requests, valid and not."""
        pattern = re.sub(r"{\w+}", "[^/?]+", operation.path) + r"(\?.*)?"
        names = set(re.findall(r"{(\w+)}", operation.path))
        real = [(url, args) for url, args in self.addresses if re.fullmatch(pattern, url) and set(args) == names]
        assert real, operation.label
        for url, arguments in real * (operation.method == "get"):
            self.send(operation.Case(path_parameters=arguments, query=dict(parse_qsl(urlsplit(url).query))))
        for mode in schemathesis.GenerationMode:
            self._make_up(operation.as_strategy(generation_mode=mode), [arguments for _, arguments in real])

    def send(self, case):
        answer = case.call(base_url=self.site.url, session=self.session, allow_redirects=False, timeout=120)
        try:
            case.validate_response(answer, checks=CHECKS)
        except FailureGroup as group:
            for failure in group.exceptions:
                said = f"{answer.request.url} {str(case.body)[:300]}\n{failure.message[:600]}\n{answer.text[:200]}"
                self.faults.setdefault(f"{case.operation.label}: {failure.title} ({answer.status_code})", said)

    def _make_up(self, cases, real):
        @settings(max_examples=6 * EFFORT, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
        @given(cases, st.sampled_from(real), st.integers(0, 4))
        def send_each(case, arguments, chance):
            kept = {name: value for name, value in arguments.items() if chance < 4 or name == "experiment_id"}
            case.path_parameters = (case.path_parameters or {}) | kept
            self.send(case)

        # An operation that takes no input has no invalid request.
        with suppress(Unsatisfiable, SkipTest):
            send_each()


@pytest.mark.services
def test_every_answer_is_as_described_and_none_is_a_server_error():
    site = Site()
    site.token("owner")
    addresses = json.loads(site.shell(POPULATE).splitlines()[-1])
    with site:
        fuzzer = Fuzzer(site, addresses)
        for operation in fuzzer.operations():
            fuzzer.exercise(operation)
        crashed = site.shell(CRASHED_JOBS)
    assert not fuzzer.faults, "\n\n".join(f"{fault}\n{said}" for fault, said in fuzzer.faults.items())
    assert not crashed
