"""What the repr of `UncertainData` shows."""

import numpy as np

from .._text import Overview, counted
from .._types import Floats
from .pdfs import Continuous, Pdfs
from .schema import Schema

_SHOWN_COLUMNS = 20


def _share(count: int, total: int) -> str:
    return f"{count:,} ({count / total:.1%})" if count else "0"


def _notes(pdfs: Pdfs, schema: Schema) -> list[str]:
    notes = []
    if schema.n_features > _SHOWN_COLUMNS:
        notes.append(f"and {counted(schema.n_features - _SHOWN_COLUMNS, 'more column')}")
    if isinstance(pdfs, Continuous):
        if pairs := schema.correlated_pairs:
            possible = schema.n_features * (schema.n_features - 1) // 2
            notes.append(f"correlations: {pairs:,} of {counted(possible, 'pair')} of columns")
        elif pdfs.factors is not None:
            notes.append("errors are correlated")
    elif not pdfs.precise:
        sizes = np.diff(pdfs.offsets)
        span = f"{sizes.min():,}" + (f" to {sizes.max():,}" if sizes.max() > sizes.min() else "")
        notes.append(f"samples per object: {span}{'' if pdfs.weights is None else ', weighted'}")
    if pdfs.presence is not None and len(pdfs.presence):
        notes.append(f"chance of being present: {pdfs.presence.mean():.3g} on average")
    if schema.standardized:
        notes.append("standardized")
    if schema.id_columns:
        notes.append(f"ids: {', '.join(schema.id_columns)}")
    return notes


def overview(pdfs: Pdfs, schema: Schema, std: Floats) -> Overview:
    n, d = std.shape
    heading = f"UncertainData({counted(n, 'object')}, {counted(d, 'column')}, {pdfs.kind})"
    if pdfs.kind == "distances":
        return Overview(heading, {})
    medians, missing = [], []
    for column in std.T[:_SHOWN_COLUMNS]:
        known = column[~np.isnan(column)]
        medians.append(np.median(known, overwrite_input=True) if len(known) else np.nan)
        missing.append(_share(n - len(known), n))
    columns: dict[str, list[object]] = {"column": list(schema.feature_names[:_SHOWN_COLUMNS])}
    if any(schema.column_units):
        columns["unit"] = [unit or "" for unit in schema.column_units[:_SHOWN_COLUMNS]]
    if schema.periods:
        columns["period"] = [f"{x:g}" if x else "" for x in schema.periods.lengths[:_SHOWN_COLUMNS]]
    if schema.sources:
        columns["uncertainty"] = list(schema.sources[:_SHOWN_COLUMNS])
    if pdfs.kind != "points":
        columns["median std"] = list(medians)
    if isinstance(pdfs, Continuous) and pdfs.limits is not None:
        for title, side in (("upper limits", -1), ("lower limits", 1)):
            if (counts := np.count_nonzero(pdfs.limits == side, axis=0)).any():
                columns[title] = [_share(count, n) for count in counts[:_SHOWN_COLUMNS]]
    columns["missing"] = list(missing)
    return Overview(heading, columns, _notes(pdfs, schema))
