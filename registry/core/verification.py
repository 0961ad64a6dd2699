"""Checking an evidence package with no server. Files are read straight from the zip, and nothing is written."""

import hashlib
import json
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from registry.core import chain
from registry.core.errors import InputError
from registry.core.hashing import checksum, file_checksum
from registry.core.verdict import Record, Verdict

FORMAT = 1
MANIFEST, CHECKPOINT, LEDGER = "manifest.json", "checkpoint.json", "ledger.jsonl"
PLAN_DOCUMENT = "MODEL_EXPERIMENT_PLAN.md"
#: By kind of entry: the file that holds what its `checksum` was taken of.
BOUND = {
    "plan.frozen": "plans/{version}.json",
    "folds.saved": "folds/{version}.json",
    "final-test.scored": "results/{round}.json",
}
FOLD_ASSIGNMENTS = "folds/{version}.parquet"

MOST_FILES = 10_000
MOST_BYTES = 16 * 2**30
#: The most that is read into memory at once: a JSON file, the plans' Markdown, or one line of the ledger.
LARGEST_DOCUMENT = 32 * 2**20
MOST_COMPRESSION = 200

_DAMAGED = (BadZipFile, EOFError, NotImplementedError, OSError, RuntimeError, ValueError, zlib.error)
_VERSION_HEADING = re.compile(rb"^(?=# Model experiment plan, version )", re.MULTILINE)
_decode = chain.Decoder().decode


@dataclass
class Report:
    problems: list[str] = field(default_factory=list)
    #: The public key that signed the manifest.
    key: str = ""
    files: int = 0
    entries: int = 0
    #: Worked out from the package's own ledger, if nothing is wrong.
    verdict: Verdict | None = None


def verify_package(path: Path, *, receipts: Iterable[Any] = (), key: str | None = None) -> Report:
    """Raises InputError if the file is no package at all, or too large to be one."""
    try:
        archive = ZipFile(path)
    except _DAMAGED as error:
        raise InputError(f"{path.name} is not a zip file, or is cut short or corrupt. Download it again.") from error
    with archive:
        _refuse_oversized(archive, path.stat().st_size)
        if not {MANIFEST, CHECKPOINT, LEDGER} & set(archive.namelist()):
            raise InputError(f"{path.name} is not an evidence package: it has no {MANIFEST} or {LEDGER} at its top.")
        return _Inspection(archive).run(list(receipts), key)


def _refuse_oversized(archive: ZipFile, packed: int) -> None:
    """A file never yields more than the size that the zip's directory states, so these limits hold."""
    members = archive.infolist()
    unpacked = sum(member.file_size for member in members)
    if len(members) > MOST_FILES:
        raise InputError(f"This zip holds {len(members):,} files. A package has at most {MOST_FILES:,}.")
    if unpacked > min(MOST_BYTES, max(LARGEST_DOCUMENT, packed * MOST_COMPRESSION)):
        raise InputError(f"This zip would unpack to {unpacked / 2**20:,.0f} MiB, too much for a package of its size.")
    if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
        raise InputError(
            "This zip uses a kind of compression that packages do not. Verify the file as it was downloaded."
        )


class _Inspection:
    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        self.report = Report()
        self.names = Counter(it.filename for it in archive.infolist() if it.file_size or not it.filename.endswith("/"))
        self.digests = {name: self._digest(name) for name in self.names}
        self.record = Record()
        #: The ledger's entries that vouch for a file.
        self.vouching: list[chain.Json] = []

    def run(self, receipts: list[Any], key: str | None) -> Report:
        manifest = self._manifest(key)
        if manifest:
            self.report.problems += self._file_problems(manifest["files"])
        if self._has(LEDGER) and self._check_ledger(manifest, receipts, key or self.report.key or None):
            self._check_bindings(has_rows=bool(manifest and manifest["variant"] == "full"))
        self.report.problems = list(dict.fromkeys(self.report.problems))
        self.report.files = len(self.names)
        if not self.report.problems:
            self._work_out_verdict()
        return self.report

    def _work_out_verdict(self) -> None:
        try:
            self.report.verdict = self.record.verdict()
        except chain.MALFORMED:
            self._fault("The ledger is signed, but its entries lack facts that Foldlock always records.")

    def _manifest(self, key: str | None) -> chain.Json | None:
        if (document := self._json(MANIFEST)) is None:
            return None
        if problem := chain.signature_problem(document, key):
            self._fault(f"{MANIFEST} {problem}.")
        match document:
            case {"key": str(signer), "statement": {"type": "manifest", "format": int(version)} as statement}:
                self.report.key = signer
                return self._understood(statement, version, is_signed=not problem)
        self._fault(f"{MANIFEST} is not a manifest.")
        return None

    def _understood(self, statement: chain.Json, version: int, *, is_signed: bool) -> chain.Json | None:
        if version != FORMAT and is_signed:
            raise InputError(
                f"This package is in format {version}, and this Foldlock reads format {FORMAT}. Upgrade it."
            )
        match statement:
            case {"files": dict(), "variant": str(), "head": str(), "experiment": str()}:
                return statement
        self._fault(f"{MANIFEST} is not a manifest.")
        return None

    def _file_problems(self, listed: dict[str, Any]) -> Iterator[str]:
        for name, expected in listed.items():
            if self._has(name) and self.digests[name] != expected:
                yield f"{name} was changed: it does not match its checksum in the manifest."
        for name, count in self.names.items():
            if name not in listed and name != MANIFEST:
                yield f"{name} was added: the manifest does not list it."
            if count > 1:
                yield f"{name} is in the zip {count} times, so a reader might be shown another copy."

    def _check_ledger(self, manifest: chain.Json | None, receipts: list[Any], key: str | None) -> bool:
        found = chain.verify(self._entries(), checkpoint=self._json(CHECKPOINT), receipts=receipts, key=key)
        self.report.entries = found.entries
        self.report.problems += found.problems
        if (
            manifest
            and not found.problems
            and (manifest["experiment"], manifest["head"]) != (found.experiment, found.head)
        ):
            self._fault("The manifest was signed for another ledger than the one in this package.")
        return not found.problems

    def _entries(self) -> Iterator[Any]:
        with self.archive.open(LEDGER) as file:
            while line := file.readline(LARGEST_DOCUMENT):
                try:
                    entry = _decode(line.decode())
                    self.record.add(entry["number"], entry["hash"], entry["kind"], entry["facts"])
                except chain.MALFORMED:
                    entry = None
                if entry and entry["kind"] in BOUND:
                    self.vouching.append(entry)
                yield entry

    def _check_bindings(self, *, has_rows: bool) -> None:
        try:
            bound = {name for entry in self.vouching for name in self._check_bound(entry, has_rows=has_rows)}
            self._check_plan_document([entry for entry in self.vouching if entry["kind"] == "plan.frozen"])
        except chain.MALFORMED:
            self._fault("A plan, result or fold file, or its ledger entry, is not in the form that a package has.")
            return
        folders = tuple(name.partition("{")[0] for name in BOUND.values())
        for name in sorted(self.names.keys() - bound):
            if name.startswith(folders):
                self._fault(f"{name} has no entry in the ledger.")

    def _check_bound(self, entry: chain.Json, *, has_rows: bool) -> Iterator[str]:
        """Check the files that an entry vouches for, and yield their names."""
        facts, number = entry["facts"], entry["number"]
        name = BOUND[entry["kind"]].format_map(facts)
        yield name
        if (value := self._json(name)) is None:
            return
        if checksum(value) != facts["checksum"]:
            self._fault(f"{name} is not what entry {number} of the ledger recorded.")
        elif entry["kind"] == "folds.saved" and has_rows:
            name = FOLD_ASSIGNMENTS.format_map(facts)
            yield name
            if self._has(name) and self.digests[name] != value["file"]:
                self._fault(f"{name} is not what entry {number} of the ledger recorded.")

    def _check_plan_document(self, freezes: list[chain.Json]) -> None:
        if not freezes or (text := self._read(PLAN_DOCUMENT)) is None:
            return
        before, *versions = _VERSION_HEADING.split(text)
        if before or len(versions) != len(freezes):
            self._fault(f"{PLAN_DOCUMENT} does not hold exactly the {len(freezes)} versions that the ledger records.")
            return
        for version, entry in zip(versions, freezes, strict=True):
            named = entry.get("private", {}).get("document", {}).get("value")
            if hashlib.sha256(version).hexdigest() != (named or entry["facts"]["document"]):
                self._fault(f"{PLAN_DOCUMENT} is not what entry {entry['number']} of the ledger recorded.")

    def _json(self, name: str) -> Any:
        if (content := self._read(name)) is None:
            return None
        try:
            value = json.loads(content, cls=chain.Decoder)
        except chain.MALFORMED:
            value = None
        if value is None:
            self._fault(f"{name} cannot be read as a JSON document.")
        return value

    def _read(self, name: str) -> bytes | None:
        if not self._has(name):
            return None
        if self.archive.getinfo(name).file_size > LARGEST_DOCUMENT:
            raise InputError(f"{name} is larger than {LARGEST_DOCUMENT // 2**20} MiB, which no package's is.")
        return self.archive.read(name)

    def _has(self, name: str) -> bool:
        """Whether the file is there and can be read. If not, that is reported."""
        if name not in self.names:
            self._fault(f"{name} is missing.")
        return bool(self.digests.get(name))

    def _digest(self, name: str) -> str | None:
        try:
            with self.archive.open(name) as file:
                return file_checksum(file)
        except _DAMAGED:
            self._fault(f"{name} is damaged, and cannot be unpacked.")
            return None

    def _fault(self, problem: str) -> None:
        self.report.problems.append(problem)
