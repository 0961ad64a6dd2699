"""The one action that lets anything of the final test out.

Each scope has the same three parts. What will leave is prepared outside any transaction. Then, under the lock, the
permit is checked again and the access entry is committed. Only after that is anything handed to the caller.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
from django.core.files import File
from django.http import FileResponse

from registry.core.errors import InputError
from registry.core.hashing import checksum, file_checksum
from registry.core.reading import ReadSettings
from registry.experiments.models import Experiment
from registry.experiments.permissions import May, authorise
from registry.experiments.refusals import Blocked, Locked
from registry.jobs.models import Job
from registry.ledger.models import Entry
from registry.release import queueing, scoring
from registry.release.calls import Call
from registry.release.held import HeldRows
from registry.release.models import FinalResult, Opening, Scope, Submission
from registry.release.standing import WAY_ON, Standing
from registry.seal import rounds
from registry.seal.files import checksum_of, on_disk, shelf
from registry.seal.models import State
from registry.tables.exports import as_response


@dataclass(frozen=True)
class Released:
    """The committed entry, and one of: rows, the stored result, or the job that will store it."""

    entry: Entry
    download: FileResponse | None = None
    result: FinalResult | None = None
    job: Job | None = None


def release(
    *,
    call: Call,
    experiment: Experiment,
    format: str = "parquet",
    predictions: File[bytes] | None = None,
    read_settings: ReadSettings | None = None,
    without_pending: bool = False,
) -> Released:
    """Grant what the call asks for, or raise. Whoever made the `Call` passes any error to its `refuse`."""
    if predictions is None:
        grant = _Grant(call, experiment)
        return grant.score(None, None, without_pending) if call.scope == Scope.SCORE else grant.rows(format)
    with on_disk(predictions) as path:
        call.received = checksum_of(path)
        grant = _Grant(call, experiment)
        if call.scope != Scope.SCORE:
            raise InputError("A prediction file goes with the scope “score”.", setting="scope")
        return grant.score(path, read_settings, without_pending)


class _Grant:
    def __init__(self, call: Call, experiment: Experiment) -> None:
        assert call.caller.user
        self.call, self.experiment, self.actor = call, experiment, call.caller.user
        self._check_permit()
        assert self.standing.fixed_plan
        self.held = HeldRows(self.standing.fixed_plan, self.standing.opening)

    def rows(self, format: str) -> Released:
        spends = self.call.scope == Scope.LABELS
        table = self.held.labels() if spends else self.held.predictors(self.approval.workflow["features"])
        download, sent = _as_download(table, format, f"test_{self.call.scope}")
        with self._committing():
            entry = self.call.grant(self.experiment, self.approval, sent=sent, rows=table.num_rows, format=format)
            if self._advance(State.SPENT if spends else State.OPENED):
                queueing.queue_reuse_detection(self.experiment.id)
        return Released(entry, download=download)

    def score(self, path: Path | None, read_settings: ReadSettings | None, without_pending: bool) -> Released:
        submitted = self.call.received or checksum(self.approval.workflow)
        self._refuse_another(submitted)
        stored = "" if self.standing.submission else self._checked(path, read_settings)
        with self._committing():
            self._refuse_another(submitted)
            round, result = self.standing.round, self.standing.result
            sent = result.checksum if result else None
            entry = self.call.grant(self.experiment, self.approval, sent=sent, refit=not path)
            if result:
                return Released(entry, result=result)
            self._advance(State.OPENED)
            details = {"author": self.actor, "checksum": submitted, "file": stored}
            submission, _ = Submission.objects.get_or_create(round=round, defaults=details)
            return Released(entry, job=queueing.queue_scoring(submission, without_pending=without_pending))

    def _check_permit(self) -> None:
        authorise(self.actor, self.experiment, May.WRITE)
        self.standing = Standing(self.experiment)
        self.approval = self.standing.permit(self.actor, self.call.scope)

    @contextmanager
    def _committing(self) -> Iterator[None]:
        """Holds the lock, with the permit checked afresh and the test's rows fixed."""
        prepared_under, file = self.approval, self.held.keep()
        with self.call.committing(self.experiment):
            self._check_permit()
            opening = self.standing.opening
            rows_moved = opening.file != file if opening else self.held.is_outdated()
            if self.approval != prepared_under or rows_moved:
                raise Blocked("The approval or the test's rows changed while this was being prepared. Ask again.")
            if not opening:
                rows = self.held.table.num_rows
                Opening.objects.create(round=self.standing.round, approval=self.approval, file=file, rows=rows)
            yield

    def _advance(self, to: State) -> bool:
        moves = to in rounds.NEXT[self.standing.round.state]
        if moves:
            rounds.advance(actor=self.actor, round=self.standing.round, to=to)
        return moves

    def _refuse_another(self, submitted: str) -> None:
        first = self.standing.submission
        if first and first.checksum != submitted:
            again = f"Send the same file again ({first.checksum[:12]})" if first.file else "Ask again with no file"
            message = "A final test is scored once, and other predictions are committed to this one."
            raise Locked(message, reasons=[f"{again} to get their result.", WAY_ON])

    def _checked(self, path: Path | None, read_settings: ReadSettings | None) -> str:
        """Keep the file's predictions if they can be scored. A refit has none yet."""
        if path:
            return shelf.keep_table(scoring.read_file(self.held, path, read_settings).as_table())
        if not self.approval.workflow["built_in"]:
            message = "The approved model was fitted elsewhere, so Foldlock cannot refit it. Send its predictions."
            raise InputError(message, setting="predictions")
        return ""


def _as_download(table: pa.Table, format: str, name: str) -> tuple[FileResponse, str]:
    """The response, and the checksum of the very bytes that it will send."""
    download = as_response(table, format, name)
    file: Any = download.file_to_stream
    download["Foldlock-Checksum"] = sent = file_checksum(file)
    download["Cache-Control"] = "no-store"
    file.seek(0)
    return download, sent
