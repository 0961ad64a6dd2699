"""One person's lists do not read other people's experiments."""

import re

from django.db import connection
from django.test.utils import CaptureQueriesContext

from benchmarks.operations import LISTS
from registry.experiments.models import Experiment, Membership
from registry.reviews.models import Proposal
from registry.tables.decisions import KIND

WHOLE_TABLE = re.compile(r"(?:Seq Scan on|SCAN) (experiments_experiment|experiments_membership|reviews_proposal)\b")


def fill(team, *, theirs, total):
    """Past the actions, which would take minutes."""
    experiments = Experiment.objects.bulk_create(Experiment(title="Synthetic") for _ in range(total))
    Membership.objects.bulk_create(
        Membership(experiment=each, user=team.reviewer if place < theirs else team.outsider, role="reviewer")
        for place, each in enumerate(experiments)
    )
    Proposal.objects.bulk_create(
        Proposal(experiment=each, kind=KIND, author=team.outsider, content={}) for each in experiments
    )


def plan_of(sql):
    with connection.cursor() as cursor:
        cursor.execute(f"{connection.ops.explain_query_prefix()} {sql}")
        return str(cursor.fetchall())


def test_lists_and_inboxes_go_through_indexes(team):
    fill(team, theirs=50, total=5_000)
    if connection.vendor == "postgresql":
        connection.cursor().execute("ANALYZE experiments_experiment, experiments_membership, reviews_proposal")
    browser = team.pages("reviewer")
    with CaptureQueriesContext(connection) as captured:
        assert all("Synthetic" in (text := browser.get(path).text) or KIND in text for path in LISTS)
    plans = [plan_of(query["sql"]) for query in captured.captured_queries]
    assert len(plans) > len(LISTS)
    assert [table for plan in plans for table in WHOLE_TABLE.findall(plan)] == []
