"""A file's rows as register entries, with a note wherever an entry differs from what the file says."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from predictors import eligibility
from predictors.eligibility import Columns
from predictors.importing import cells, spellings
from predictors.vocabulary import EXTRA_PREFIX, GATE_FIELDS, MOST_PREDICTORS, Role, Status
from registry.core.errors import InputError
from registry.core.reading import Limits, ReadSettings, read_table, row_lines
from registry.core.reading.tables import DEFAULTS
from registry.core.table import headers as own_headers

LARGEST_FILE = 10 * 2**20
_LARGEST_UNPACKED = 4 * LARGEST_FILE
MOST_FILE_COLUMNS = 150
NOT_IMPORTED = "The register was not imported, and nothing has changed."


@dataclass(frozen=True)
class Sheet:
    """A file's cells as text."""

    headers: list[str]
    rows: list[list[str]]
    lines: list[int]


@dataclass
class ImportedRow:
    line: int
    #: Only the fields that the file speaks of.
    content: dict[str, Any]
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    #: Its name is blank, or repeats an earlier row's.
    is_misnamed: bool = False

    def keep(self, header: str, text: str) -> None:
        self.content.setdefault("extras", {})[header.removeprefix(EXTRA_PREFIX)] = text

    def settle(self, stored: Mapping[str, Any], columns: Columns) -> None:
        """Lay the row over what is stored, and withdraw any eligibility that cannot stand."""
        if "extras" in self.content:
            self.content["extras"] = stored.get("extras", {}) | self.content["extras"]
        whole = {"eligibility_status": Status.PROPOSED.value, **stored, **self.content}
        status = whole["eligibility_status"]
        if whole.get("lag_of_target") and not columns.is_label(columns.of(whole)):
            self.notes.append("As a lag, its column will be sealed like the target. That cannot be undone.")
        if lowered := eligibility.demotion(whole, columns):
            because = " and ".join(eligibility.obstacles(whole, columns))
            self.notes.append(f"Set to {lowered['eligibility_status']} instead of {status}, because {because}.")
            self.content |= lowered
        elif (
            status != Status.PROPOSED and not eligibility.claims_eligibility(whole) and not whole.get("decision_reason")
        ):
            self.content["decision_reason"] = f"Imported as {status}; the file gave no reason."


@dataclass(frozen=True)
class ImportedRegister:
    #: The field that each of the file's headers was read as; "" where its cells are kept as extras.
    fields: dict[str, str]
    rows: list[ImportedRow]

    @property
    def problems(self) -> list[str]:
        if "predictor" not in self.fields.values():
            return ["No column of the file is read as the predictor's name."]
        return [f"Line {row.line}: {problem}" for row in self.rows for problem in row.problems]

    def refuse_problems(self) -> None:
        if self.problems:
            raise InputError(NOT_IMPORTED, problems=self.problems)


def read_register(path: Path | str, headers: Sequence[str], settings: ReadSettings = DEFAULTS) -> list[dict[str, Any]]:
    """The entries of a register file, matched to a table with these headers."""
    columns = Columns(headers)
    imported = interpret(read_sheet(path, settings))
    imported.refuse_problems()
    for row in imported.rows:
        row.settle({}, columns)
    unstated = {name: cells.blank(name) for name in spellings.FIELDS}
    return [unstated | row.content for row in imported.rows]


def check_size(size: int) -> None:
    if size > LARGEST_FILE:
        message = f"A register file may be {LARGEST_FILE // 2**20} MiB at most. Is this the data table?"
        raise InputError(message, setting="file")


def read_sheet(path: Path | str, settings: ReadSettings = DEFAULTS) -> Sheet:
    if Path(path).is_file():
        check_size(Path(path).stat().st_size)
    table = read_table(path, settings, all_text=True, limits=Limits(max_bytes=_LARGEST_UNPACKED))
    headers = own_headers(table)
    if table.num_rows > MOST_PREDICTORS or len(headers) > MOST_FILE_COLUMNS:
        limits = f"{MOST_PREDICTORS:,} rows, one for each predictor, and {MOST_FILE_COLUMNS} columns"
        raise InputError(f"A register file may have at most {limits}. Is this the data table?")
    columns = [[(cell or "").replace("\r\n", "\n") for cell in table[name].to_pylist()] for name in headers]
    if any("\0" in cell for column in (headers, *columns) for cell in column):
        raise InputError("The file holds null characters, so it is not plain text.", setting="encoding")
    return Sheet(headers, [list(row) for row in zip(*columns, strict=True)], row_lines(path, settings))


def interpret(sheet: Sheet, fields: Mapping[str, str] = {}, matches: Mapping[str, str] = {}) -> ImportedRegister:
    """`fields` overrules how a header is read, and `matches` gives named predictors a table column."""
    chosen = _chosen_fields(sheet.headers, fields)
    if "predictor" not in chosen.values():
        return ImportedRegister(chosen, [])
    rows = [_row(line, chosen, texts) for line, texts in zip(sheet.lines, sheet.rows, strict=True)]
    named: dict[str, ImportedRow] = {}
    for row in rows:
        name = row.content["predictor"]
        if (first := named.setdefault(name, row)) is not row or not name:
            row.is_misnamed = True
            row.problems.append(f"“{name}” is also on line {first.line}." if name else "The predictor has no name.")
        if name in matches:
            row.content["column"] = matches[name]
    return ImportedRegister(chosen, rows)


def _chosen_fields(headers: Sequence[str], given: Mapping[str, str]) -> dict[str, str]:
    for header, name in given.items():
        if header not in headers or name not in ("", *spellings.FIELDS):
            raise InputError(f"The file has no column “{header}”, or the register has no field “{name}”.")
    taken = [name for name in given.values() if name]
    if repeated := [name for name in taken if taken.count(name) > 1]:
        raise InputError(f"Two columns of the file are read as “{repeated[0]}”. Choose one.")
    suggested = spellings.suggest_fields(headers)
    return {header: given.get(header, "" if name in taken else name) for header, name in suggested.items()}


def _row(line: int, fields: Mapping[str, str], texts: Sequence[str]) -> ImportedRow:
    row = ImportedRow(line, {})
    by_header = dict(zip(fields, texts, strict=True))
    for header, text in by_header.items():
        if spellings.words(f"{header} {text}") == "suspected issue none" and fields[header] != "predictor":
            continue
        if fields[header]:
            _read_cell(row, header, fields[header], text)
        elif text:
            row.keep(header, text)
    _heed_suspicions(row, by_header)
    return row


def _read_cell(row: ImportedRow, header: str, name: str, text: str) -> None:
    try:
        row.content[name] = cells.value_of(name, text)
    except ValueError as error:
        row.problems.append(f"“{text[:80]}” under “{header}” {error}.")
    except cells.UnknownSpellingError:
        if name in GATE_FIELDS.values() or name == "lag_of_target":
            # Reading either as unanswered could let a barred predictor through.
            answers = "yes or no" if name == "lag_of_target" else "pass, fail, not applicable or not assessed"
            row.problems.append(f"“{text[:80]}” under “{header}” must be {answers}.")
            return
        row.content[name] = cells.blank(name)
        row.keep(f"{header} as imported", text)
        row.notes.append(f"“{text[:80]}” under “{header}” is not a known answer, so it is kept as a note.")


def _heed_suspicions(row: ImportedRow, by_header: Mapping[str, str]) -> None:
    """A file may voice its suspicion of leakage in a column of its own, and still call the predictor eligible."""
    for header, text in by_header.items():
        if header.startswith(EXTRA_PREFIX) or not eligibility.claims_eligibility(row.content):
            continue
        heading = spellings.words(header)
        as_issue = heading in ("suspected issue", "issue", "issues") and spellings.suspects_leakage(text)
        as_flag = heading in ("leakage", "suspected leakage") and spellings.ANSWERS.get(spellings.words(text))
        if (as_issue or as_flag) and row.content.get("role") != Role.LEAKAGE:
            if row.content.get("role"):
                row.keep("role as imported", row.content["role"])
            row.content["role"] = Role.LEAKAGE.value
