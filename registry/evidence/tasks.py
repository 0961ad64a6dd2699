from registry.evidence import packages
from registry.evidence.models import Variant
from registry.evidence.packing import pack
from registry.experiments.jobs import actor_of, experiment_of
from registry.jobs.registry import job
from registry.jobs.running import Run
from registry.seal.files import scratch, shelf


@job(packages.BUILD, queue="audits", time_limit=3600)
def build_package(run: Run, *, variant: str) -> None:
    experiment = experiment_of(run)
    with scratch() as path:
        entry = pack(experiment, Variant(variant), path, run.progress)
        size, file = path.stat().st_size, shelf.keep(path)
    with run.finishing():
        experiment.packages.create(variant=variant, entry=entry, file=file, size=size)
        actor = actor_of(run) if run.actor_id else None
        packages.BUILT.record(experiment, actor, variant=variant, entry=entry, checksum=file)
