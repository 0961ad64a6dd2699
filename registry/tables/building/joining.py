"""Joins and late labels, done so that no sealed row's value lands on another row."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from registry.core.arrays import as_text, blank_out, codes, from_numpy, missing, numbers
from registry.core.errors import InputError
from registry.core.identity import joined_text
from registry.core.joins import NO_MATCH, Joined, JoinSpec, join
from registry.core.roles import HeaderIndex, loosely
from registry.core.table import ID, has, headers, unreadable_name, with_column
from registry.seal.columns import Marks
from registry.tables.building.reading import Reader, agreeing
from registry.tables.layout import Layout, Part


def bring(table: pa.Table, part: Part, layout: Layout, *, reader: Reader, marks: Marks, sealed: np.ndarray) -> Joined:
    spec, roles = JoinSpec.from_json(part.join), layout.roles
    times = [*roles.time_columns, *filter(None, [spec.right_time])]
    times += [right for left, right in zip(spec.left_keys, spec.right_keys, strict=True) if left in roles.time_columns]
    lookup = reader.read(part, text=[*spec.right_keys, *roles.text_columns], times=times)
    joined = join(table, lookup, spec, decision_time=roles.date)
    borrowed = _takes_record_of_another_sealed_row(table, lookup, joined.right_rows, roles.id, sealed)
    doubtful = np.isin(joined.right_rows, joined.right_rows[sealed])
    if (brought := labels_brought(joined.columns, layout, marks)) and _ids_in(lookup, roles.id) is None:
        doubtful |= _may_take_a_sealed_rows_record(table, lookup, joined.right_rows, spec, roles.date, sealed)
    table = joined.table
    for name in joined.columns.values():
        hidden = borrowed | doubtful & ~sealed if name in brought else borrowed
        for column in (name, unreadable_name(name)):
            if has(table, column):
                table = with_column(table, column, blank_out(table[column], hidden))
    return Joined(table, joined.report, joined.right_rows, joined.columns)


def labels_brought(columns: dict[str, str], layout: Layout, marks: Marks) -> list[str]:
    """Those of a join's columns that hold labels, under their own name or the one that they have in the table."""
    labels = set(map(loosely, layout.label_columns)) | marks.labels
    return [name for source_name, name in columns.items() if {loosely(source_name), loosely(name)} & labels]


def fill(
    table: pa.Table, part: Part, layout: Layout, *, reader: Reader, in_test: np.ndarray
) -> tuple[pa.Table, np.ndarray]:
    """Put supplied labels in the test's blank cells, and nowhere else. Also returns the rows that took one."""
    supplied = reader.read(part, text=["observation_id", *layout.roles.id], times=layout.roles.time_columns)
    index = HeaderIndex(headers(supplied))
    ids = _ids_in(supplied, layout.roles.id) or _ids_in(supplied, ("observation_id",))
    columns = {name: found for name in layout.label_columns if has(table, name) and (found := index.find(name))}
    if ids is None or not columns:
        raise InputError(f"A file of labels needs each row's ID, and the column “{layout.label_columns[-1]}”.")
    if len(codes(ids)[1]) < len(ids):
        raise InputError("A file of labels lists each ID once, and leaves none blank.")
    record = pc.index_in(table[ID], value_set=ids)
    filled = np.zeros(table.num_rows, bool)
    for name, found in columns.items():
        if has(supplied, unreadable_name(found)):
            raise InputError(f"Some cells of “{found}” cannot be read. Repair them in the file, and upload it again.")
        table, offered = agreeing(table, pa.table({name: supplied[found].take(record)}), name)
        takes = in_test & _is_blank(table, name) & ~missing(offered[name])
        ours, theirs = (as_text(t[name]) if pa.types.is_dictionary(t[name].type) else t[name] for t in (table, offered))
        table, filled = with_column(table, name, pc.if_else(from_numpy(takes), theirs, ours)), filled | takes
    return table, filled


def _takes_record_of_another_sealed_row(
    table: pa.Table, lookup: pa.Table, taken: np.ndarray, id_columns: tuple[str, ...], sealed: np.ndarray
) -> np.ndarray:
    """A record that carries the ID of a sealed row is that row's, whichever keys the join used."""
    owners = _ids_in(lookup, id_columns)
    if owners is None:
        return np.zeros(table.num_rows, bool)
    owner = owners.take(from_numpy(taken, taken == NO_MATCH))
    is_sealed = ~missing(
        pc.index_in(owner, value_set=table[ID].filter(from_numpy(sealed)).drop_null().combine_chunks())
    )
    return is_sealed & ~pc.fill_null(pc.equal(owner, table[ID]), False).to_numpy(zero_copy_only=False)


def _may_take_a_sealed_rows_record(
    table: pa.Table, lookup: pa.Table, taken: np.ndarray, spec: JoinSpec, date: str | None, sealed: np.ndarray
) -> np.ndarray:
    """With no ID, a record may be that of any sealed row that has its keys and, if it is dated, is not later."""
    theirs = _ids_in(lookup, spec.right_keys)
    ours = _ids_in(table, spec.right_keys) or joined_text(table, spec.left_keys)
    owners, levels = codes(ours)
    times = numbers(table[date]) if spec.right_time and date else np.full(table.num_rows, -np.inf)
    earliest = np.full(len(levels) + 1, np.inf)
    np.fmin.at(earliest, owners[sealed & (owners >= 0)], times[sealed & (owners >= 0)])
    record = np.nan_to_num(numbers(pc.index_in(theirs, value_set=as_text(levels))), nan=-1).astype(np.int64)
    noted = numbers(lookup[HeaderIndex(headers(lookup)).find(spec.right_time)]) if spec.right_time else 0
    return np.isin(taken, np.flatnonzero(earliest[record] <= noted))


def _ids_in(table: pa.Table, id_columns: tuple[str, ...]) -> pa.Array | None:
    found = [HeaderIndex(headers(table)).find(name) for name in id_columns]
    return joined_text(table, map(str, found)) if found and all(found) else None


def _is_blank(table: pa.Table, name: str) -> np.ndarray:
    companion = unreadable_name(name)
    return missing(table[name]) & missing(table[companion]) if has(table, companion) else missing(table[name])
