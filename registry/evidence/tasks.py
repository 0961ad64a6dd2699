from registry.evidence import packages
from registry.evidence.models import Variant
from registry.evidence.packing import pack
from registry.experiments.models import Experiment, User
from registry.jobs.registry import job
from registry.jobs.running import Run
from registry.seal.files import scratch, shelf


@job(packages.BUILD, queue="audits", time_limit=3600)
def build_package(run: Run, *, variant: str) -> None:
    experiment = Experiment.objects.get(id=run.experiment_id)
    with scratch() as path:
        entry = pack(experiment, Variant(variant), path, run.progress)
        size, file = path.stat().st_size, shelf.keep(path)
    with run.finishing():
        experiment.packages.create(variant=variant, entry=entry, file=file, size=size)
        actor = User.objects.get(id=run.actor_id) if run.actor_id else None
        packages.BUILT.record(experiment, actor, variant=variant, entry=entry, checksum=file)
