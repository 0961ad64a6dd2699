"""What identifies a row, whatever its place in the file.

Saved folds and reservations rest on these hashes, so their values must never change.
"""

import hashlib
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
lazy from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from registry.core.arrays import Column, as_text, codes, from_numpy, missing, numbers, scalar, text_bytes, whole
from registry.core.roles import Roles
from registry.core.table import ID, Kind, has, headers, kind_of, unreadable_name

ID_SEPARATOR = "|"
GENERATED_PREFIX = b"row-"
_GENERATED_BYTES = 10

_STEP = np.uint64(0x9E3779B97F4A7C15)
_MISSING = np.uint64(0x6A09E667F3BCC908)
_KEEP_BYTES = np.array([2 ** (8 * count) - 1 for count in range(9)], np.uint64)
#: Few enough cells that the intermediate arrays stay in the processor's cache.
_BATCH = 16_384


def hash_text(column: Column) -> np.ndarray:
    """A 64-bit hash of each cell's text. All missing cells share one."""
    array = whole(column)
    if pa.types.is_dictionary(array.type):
        positions, levels = codes(array)
        return np.append(hash_text(levels), _MISSING)[positions]
    array = as_text(array)
    hashes = np.empty(len(array), np.uint64)
    for start in range(0, len(array), _BATCH):
        hashes[start : start + _BATCH] = _hash_bytes(*text_bytes(array.slice(start, _BATCH)))
    if array.null_count:
        hashes[missing(array)] = _MISSING
    return hashes


def hash_rows(table: pa.Table, columns: Iterable[str]) -> np.ndarray:
    """A 64-bit hash of each row's cells in these columns, in this order. Unreadable cells count by their text."""
    hashes = np.zeros(table.num_rows, np.uint64)
    for name in columns:
        hashes += _STEP
        hashes ^= _cell_bits(table, name)
        mix(hashes)
    return hashes


def mix(values: np.ndarray) -> np.ndarray:
    """Scramble 64-bit integers in place, one to one (the finaliser of SplitMix64)."""
    values ^= values >> np.uint64(30)
    values *= np.uint64(0xBF58476D1CE4E5B9)
    values ^= values >> np.uint64(27)
    values *= np.uint64(0x94D049BB133111EB)
    values ^= values >> np.uint64(31)
    return values


def observation_ids(table: pa.Table, roles: Roles, secret: bytes = b"") -> pa.Array:
    """The ID columns as one text, null if any part is blank; or generated IDs, if no column has the role."""
    return joined_text(table, roles.id) if roles.id else _generated_ids(table, secret)


def joined_text(table: pa.Table, columns: Iterable[str]) -> pa.Array:
    """Several columns as one text that no other combination of cells gives. Null if any part is."""
    parts = [as_text(table[name]) for name in columns]
    if len(parts) == 1:
        return parts[0]
    escaped = [pc.replace_substring(pc.replace_substring(part, "\\", "\\\\"), "|", "\\|") for part in parts]
    return pc.binary_join_element_wise(*escaped, scalar(ID_SEPARATOR))


def shuffle_keys(table: pa.Table, roles: Roles) -> np.ndarray:
    """A distinct key for each row, which neither its position nor its label can be told from."""
    keys = hash_text(observation_ids(table, roles)) if roles.id else _hash_without_labels(table, roles)
    tied = _repeated(keys)
    if tied.any():
        rows = table.filter(from_numpy(tied))
        keys[tied] += mix(_occurrences(keys[tied], _tie_breakers(rows, roles)))
    return keys


def _tie_breakers(rows: pa.Table, roles: Roles) -> np.ndarray:
    if roles.id:
        return _hash_without_labels(rows, roles)
    return hash_text(rows[ID] if has(rows, ID) else observation_ids(rows, roles))


def _hash_without_labels(table: pa.Table, roles: Roles) -> np.ndarray:
    return hash_rows(table, sorted(set(headers(table)) - set(roles.columns("target", "label_time"))))


def _generated_ids(table: pa.Table, secret: bytes) -> pa.Array:
    blocks = np.zeros((table.num_rows, 2), "<u8")
    blocks[:, 0] = hashes = hash_rows(table, sorted(headers(table)))
    twins = _repeated(hashes)
    blocks[twins, 1] = _occurrences(hashes[twins])
    # Without a key, anyone could try values for a sealed cell until the ID matched. No two blocks are
    # equal, so ECB is simply a keyed permutation here.
    cipher = Cipher(algorithms.AES(hashlib.sha256(secret).digest()), modes.ECB())
    scrambled = np.frombuffer(cipher.encryptor().update(blocks.tobytes()), np.uint8).reshape(-1, 16)
    digits = scrambled[:, :_GENERATED_BYTES].tobytes().hex().encode()
    ids = pa.Array.from_buffers(pa.binary(2 * _GENERATED_BYTES), table.num_rows, [None, pa.py_buffer(digits)])
    return pc.binary_replace_slice(ids.cast(pa.binary()), 0, 0, GENERATED_PREFIX).cast(pa.string())


def _repeated(hashes: np.ndarray) -> np.ndarray:
    ordered = np.sort(hashes)
    repeats = ordered[1:][ordered[1:] == ordered[:-1]]
    if not len(repeats):
        return np.zeros(len(hashes), bool)
    return repeats[np.searchsorted(repeats, hashes).clip(max=len(repeats) - 1)] == hashes


def _occurrences(hashes: np.ndarray, *tie_breakers: np.ndarray) -> np.ndarray:
    """How many equal hashes come before each one."""
    order = np.lexsort((*tie_breakers, hashes))
    ordered = hashes[order]
    counts = np.empty(len(hashes), np.uint64)
    counts[order] = np.arange(len(hashes)) - np.searchsorted(ordered, ordered)
    return counts


def _cell_bits(table: pa.Table, name: str) -> np.ndarray:
    if kind_of(table, name) is Kind.TEXT:
        return hash_text(table[name])
    values = numbers(table[name]) + 0.0  # Negative zero becomes zero.
    blank = np.isnan(values)
    bits = values.view(np.uint64)
    if has(table, unreadable_name(name)):
        return np.where(blank, hash_text(table[unreadable_name(name)]), bits)
    bits[blank] = _MISSING
    return bits


def _hash_bytes(data: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Cut every cell into eight-byte words, scramble each word with its place, and add them up by cell."""
    padded = np.concatenate([data, np.zeros(8, np.uint8)])
    word_at = np.ndarray(len(data) + 1, "<u8", padded, strides=(1,))
    lengths = np.diff(offsets).astype(np.intp)
    counts = (lengths >> 3) + 1
    ends = np.cumsum(counts)
    places = np.arange(ends[-1]) - np.repeat(ends - counts, counts)
    words = word_at[np.repeat(offsets[:-1], counts) + 8 * places].astype(np.uint64, copy=False)
    words[ends - 1] &= _KEEP_BYTES[lengths & 7]
    words += (places.astype(np.uint64) + np.uint64(1)) * _STEP
    sums = np.diff(np.cumsum(mix(words))[ends - 1], prepend=np.uint64(0))
    return mix(sums + lengths.astype(np.uint64))
