from pathlib import Path

import pyarrow as pa

from predictors.models import ServingCheck
from predictors.serving.actions import COMPARE
from predictors.serving.comparing import departures
from registry.core.reading import ReadSettings, read_headers, read_table
from registry.core.roles import HeaderIndex
from registry.core.table import Kind
from registry.experiments.acting import Event
from registry.jobs.registry import job
from registry.jobs.running import Run
from registry.seal import rows
from registry.seal.files import shelf

FINISHED = Event("serving-check.finished", "finished the serving check of “{name}” (departures: {departures})")


@job(COMPARE, queue="audits", time_limit=3600)
def compare_inputs(run: Run, *, check: int) -> None:
    asked = ServingCheck.objects.get(pk=check)
    run.progress(0.1, "Reading the file")
    live = _read(shelf.path(asked.file), asked)
    run.progress(0.5, "Comparing it with the development rows")
    development = rows.development(asked.table_version.file, [wanted["column"] for wanted in asked.expected])
    found = [departure._asdict() for departure in departures(development, live, asked.expected)]
    with run.finishing():
        ServingCheck.objects.filter(pk=check).update(rows=live.num_rows, departures=found)
        FINISHED.record(asked.experiment, None, sha256=asked.file, departures=len(found), private={"name": asked.name})


def _read(path: Path, check: ServingCheck) -> pa.Table:
    """Columns that held text are read as typed, so that the category `007` is not taken for a number."""
    settings = ReadSettings.from_json(check.settings)
    index = HeaderIndex(read_headers(path, settings))
    text = {index.find(name) for name, kind in check.table_version.types.items() if kind == Kind.TEXT}
    return read_table(path, settings, text=set(filter(None, text)))
