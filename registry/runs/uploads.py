"""Out-of-fold predictions from a model that was fitted elsewhere."""

import numpy as np
from django.core.files import File

from registry.core import arrays
from registry.core.learning.evaluation import FittedFold
from registry.core.reading import ReadSettings
from registry.core.scoring import METRICS, Predictions
from registry.core.scoring.files import read_predictions
from registry.core.splitting import Split
from registry.core.table import ID, SIDE, Side
from registry.experiments.refusals import Blocked
from registry.runs.basis import Basis
from registry.runs.loading import load_study, saved_splits
from registry.seal import rows
from registry.seal.files import checksum_of, on_disk, shelf


def keep_checked(basis: Basis, file: File[bytes], settings: ReadSettings | None) -> tuple[str, str]:
    """The checksums of the predictions, stored fold after fold, and of the file as it came."""
    assert basis.registry
    study = load_study(basis.version, basis.terms)
    splits = saved_splits(basis.registry, study, first_repeat=True)
    ids = study.table[ID].take(np.concatenate([split.validation for split in splits]))
    if len(ids.unique().drop_null()) < len(ids):
        raise Blocked("Some development rows have a blank or repeated ID, so predictions cannot be matched to them.")
    fold_of_row = np.repeat(np.arange(len(splits)), [len(split.validation) for split in splits])
    with on_disk(file) as path:
        predictions = read_predictions(
            path,
            study.target,
            ids,
            settings=settings,
            refused_ids=_other_ids(basis),
            expected_folds=arrays.texts([split.name for split in splits]).take(fold_of_row),
            needs_probabilities=METRICS[basis.terms.metric].needs_probabilities,
        )
        return shelf.keep_table(predictions.as_table()), checksum_of(path)


def by_fold(stored: str, splits: list[Split]) -> list[FittedFold]:
    predictions = Predictions.from_table(shelf.read_table(stored))
    ends = np.cumsum([len(split.validation) for split in splits])
    return [FittedFold(predictions.take(slice(start, end)), {}) for start, end in zip([0, *ends], ends, strict=False)]


def _other_ids(basis: Basis) -> dict[str, arrays.Column]:
    table = rows.open_cells(basis.experiment, basis.version.file)
    return {
        "belongs to a sealed row, which no development run may use,": table[ID].filter(
            arrays.numbers(table[SIDE]) != Side.DEVELOPMENT
        ),
        "belongs to a row that is excluded, or that no saved fold validates,": table[ID],
    }
