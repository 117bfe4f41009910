import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest


def masked(cells):
    null = [cell is None for cell in cells]
    filler = next((cell for cell in cells if cell is not None), 0.0)
    return np.ma.array([filler if cell is None else cell for cell in cells], mask=null)


def big_endian_records(columns):
    arrays = {name: masked(cells) for name, cells in columns.items()}
    fields = [(name, array.dtype.newbyteorder(">")) for name, array in arrays.items()]
    records = np.ma.empty(len(next(iter(arrays.values()))), dtype=fields)
    for name, array in arrays.items():
        records[name] = array
    return records


def astropy_table(columns):
    return pytest.importorskip("astropy.table").Table(big_endian_records(columns))


MAKERS = {
    "pandas": lambda columns: pd.DataFrame({name: pd.array(x) for name, x in columns.items()}),
    "pandas-arrow": lambda columns: pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype),
    "polars": pl.DataFrame,
    "pyarrow": pa.table,
    "lists": dict,
    "masked": lambda columns: {name: masked(cells) for name, cells in columns.items()},
    "records": big_endian_records,
    "astropy": astropy_table,
}


@pytest.fixture(params=MAKERS)
def make(request):
    """Turns a dict of lists, with None for nulls, into each kind of table in turn."""
    return MAKERS[request.param]
