from django.urls import reverse

from registry.experiments.models import Experiment
from registry.experiments.steps import Blocker, Move, Step
from registry.release.models import Scope
from registry.release.standing import Standing
from registry.seal.models import State


def release_step(experiment: Experiment) -> Step:
    standing, url = Standing(experiment), reverse("release:final-test", args=[experiment.id])
    return Step(
        title="Release the final test",
        url=url,
        summary=_summary(standing),
        blockers=[] if standing.result else _blockers(standing, url),
        needs="" if standing.plan else "a frozen plan",
    )


def _summary(standing: Standing) -> str:
    if standing.result:
        return standing.result.content["conclusion"]
    if standing.round.state in (State.OPENED, State.SPENT):
        return f"The test is {standing.round.state}, and has no score."
    return "The release is approved." if standing.approvals(Scope.SCORE) else ""


def _blockers(standing: Standing, url: str) -> list[Blocker]:
    if obstacles := standing.obstacles(Scope.SCORE):
        return obstacles
    if standing.job is None:
        return [Blocker("Take the one score.", url)]
    if not standing.job.ended:
        return [Blocker("The test is being scored.", url, Move.FOLDLOCK)]
    return [Blocker(text, url) for text in standing.waiting_for or ["Scoring did not finish. Try it again."]]
