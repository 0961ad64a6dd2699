"""Writing an evidence package. `registry.core.verification` is its reader."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.template.loader import render_to_string

from audit.exports import findings_csv
from predictors import exports as predictors
from registry.core import verification as layout
from registry.evidence.models import Variant
from registry.evidence.registration import Registration
from registry.experiments.acting import locked
from registry.experiments.models import Experiment
from registry.folds.exports import registry_files
from registry.ledger import chain, signing
from registry.plans.documents import as_markdown
from registry.release.calls import write_tally
from registry.release.exports import accesses_csv
from registry.runs.exports import runs_json
from registry.seal.files import scratch, shelf
from registry.tables.exports import write_development

Files = dict[str, bytes]

#: The private values that a package without rows keeps. Comments and the titles of decisions may quote cells.
_WITHOUT_ROWS = {"name", "via", "address", "purpose", "document"}
_CHUNK = 2**20


class _Writer:
    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        self.checksums: dict[str, str] = {}

    def stream(self, name: str, chunks: Iterable[bytes]) -> None:
        digest = hashlib.sha256()
        with self.archive.open(name, "w", force_zip64=True) as member:
            for chunk in chunks:
                digest.update(chunk)
                member.write(chunk)
        self.checksums[name] = digest.hexdigest()

    def add(self, files: Files) -> None:
        for name, content in files.items():
            self.archive.writestr(name, content)
            self.checksums[name] = hashlib.sha256(content).hexdigest()

    def copy(self, name: str, path: Path) -> None:
        with path.open("rb") as file:
            self.stream(name, iter(partial(file.read, _CHUNK), b""))


def pack(experiment: Experiment, variant: Variant, path: Path, progress: Callable[[float, str], None]) -> int:
    """Write the zip, and return the number of its last ledger entry."""
    progress(0.1, "Gathering the records")
    registration, records = _snapshot(experiment, variant)
    checkpoint = signing.checkpoint(experiment.id, number=registration.verdict.entry)
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        writer = _Writer(archive)
        writer.add(records | {layout.CHECKPOINT: _json(checkpoint)})
        progress(0.3, "Writing the ledger")
        writer.stream(layout.LEDGER, _ledger(experiment, variant, registration.verdict.entry))
        progress(0.6, "Writing the folds and the table")
        _add_tables(writer, registration, variant)
        manifest = {"type": "manifest", "format": layout.FORMAT, "variant": variant.value, "files": writer.checksums}
        signed = signing.sign(manifest | {"experiment": str(experiment.id), "head": registration.verdict.hash})
        archive.writestr(layout.MANIFEST, _json(signed))
    return registration.verdict.entry


def _snapshot(experiment: Experiment, variant: Variant) -> tuple[Registration, Files]:
    """The records as of one ledger entry. Writers are held up only if one got in the way of the first try."""
    with locked(experiment):
        write_tally(experiment)
    registration = Registration.of(experiment, anonymous=variant == Variant.ANONYMOUS)
    records = _records(registration, variant)
    if chain.entries(experiment.id).filter(number__gt=registration.verdict.entry).exists():
        with locked(experiment):
            registration = Registration.of(experiment, anonymous=variant == Variant.ANONYMOUS)
            records = _records(registration, variant)
    return registration, records


def _records(registration: Registration, variant: Variant) -> Files:
    experiment, anonymous, plans = registration.experiment, registration.anonymous, registration.plans
    document = "".join(as_markdown(plan, anonymous) for plan in plans) or "No plan has been frozen.\n"
    return {
        "README.txt": render_to_string("evidence/readme.txt").encode(),
        "report.html": render_to_string("evidence/report.html", {"registration": registration}).encode(),
        layout.PLAN_DOCUMENT: document.encode(),
        "modelling_data_audit.csv": findings_csv(experiment, anonymous=variant != Variant.FULL),
        "runs.json": _json(runs_json(experiment, anonymous)),
        "access_log.csv": accesses_csv(experiment, anonymous),
        **_descriptions(registration),
        **{name: _json(value) for name, value in _bound(registration)},
    }


def _descriptions(registration: Registration) -> Files:
    register, table = registration.parts["register"], registration.table
    files = {
        "predictor_hypotheses.csv": predictors.hypotheses_csv(register),
        "FEATURE_SET_DECISION.md": predictors.feature_set_decision(register).encode(),
    }
    if table:
        files["data_dictionary.csv"] = predictors.data_dictionary(register, table, registration.contract)
        files["reconciliation.json"] = _json({"table_version": table.number, **registration.parts["table"]["rows"]})
    return files


def _bound(registration: Registration) -> Iterator[tuple[str, Any]]:
    """The values whose checksums the ledger holds, each with its file's name."""
    for plan in registration.plans:
        yield layout.BOUND["plan.frozen"].format(version=plan.number), plan.content
    for folds in registration.fold_registries:
        yield layout.BOUND["folds.saved"].format(version=folds.number), {"design": folds.design, "file": folds.file}
    for scored in registration.results:
        yield layout.BOUND["final-test.scored"].format(round=scored["result"]["round"]), scored["result"]


def _add_tables(writer: _Writer, registration: Registration, variant: Variant) -> None:
    table, has_rows = registration.table, variant == Variant.FULL
    if table and registration.folds:
        writer.add(registry_files(registration.folds, table, anonymous=not has_rows))
    if table and has_rows:
        for folds in registration.fold_registries:
            writer.copy(layout.FOLD_ASSIGNMENTS.format(version=folds.number), shelf.path(folds.file))
        with scratch() as path:
            with path.open("wb") as sink:
                write_development(table, "parquet", sink)
            writer.copy("model_ready_data.parquet", path)


def _ledger(experiment: Experiment, variant: Variant, last: int) -> Iterator[bytes]:
    for entry in chain.entries(experiment.id).filter(number__lte=last).iterator():
        line = entry.as_json(private=variant != Variant.ANONYMOUS)
        if variant == Variant.NO_ROWS:
            line["private"] = {name: value for name, value in line["private"].items() if name in _WITHOUT_ROWS}
        yield json.dumps(line).encode() + b"\n"


def _json(value: Any) -> bytes:
    return json.dumps(value, indent=2, ensure_ascii=False).encode() + b"\n"
