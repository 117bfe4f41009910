"""Results as data frames."""

from collections.abc import Mapping
from typing import Any

from ._data import Schema


def table(schema: Schema, columns: Mapping[str, Any]) -> Any:
    """A frame of these columns, in the library that the user's data came from."""
    import narwhals.stable.v2 as nw

    return nw.from_dict(dict(columns), backend="pandas").to_native()


def object_table(schema: Schema, columns: Mapping[str, Any]) -> Any:
    """A frame with a row per object: its ids, then these columns."""
    ids = {} if schema.given_ids is None else {"id": schema.given_ids}
    return table(schema, {**ids, **columns})
