"""A synthetic experiment to try Foldlock on."""

from foldlock.sample.cast import Cast
from foldlock.sample.story import TITLE, begin
from registry.experiments.models import Experiment


def load() -> list[str]:
    """Make sure that the sample is here, stopped part-way, and say how to sign in."""
    cast = Cast.gather()
    if not Experiment.objects.visible_to(cast.owner).exists():
        begin(cast)
    return [f"To try “{TITLE}”, sign in as any of these:", *cast.sign_in_lines()]
