"""What every algorithm's result can do."""

from __future__ import annotations

import os

from . import _checks
from ._data import DataLike, Schema, UncertainData
from ._data.uncertain_data import prepared_like


class Result:
    _schema: Schema

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the result to one file, which `load` opens in this and every later version.

        The file appears whole or not at all, and replaces any of that name. It holds the rows' ids
        and labels, and the values of a sample of them.
        """
        from ._storage import save

        save(self, path)

    def prepare(self, data: DataLike, *, transformed: bool = False) -> UncertainData:
        """Raw rows after the transforms that the fitted data went through.

        ``predict`` and its kin do this themselves where the rows show that they need it.

        Parameters
        ----------
        data : UncertainData, frame or (n, d) array
            A frame is read as the fitted one was by ``from_frame``. Bare numbers are taken to be in
            the raw data's units. Transforms that `data` has been through are not repeated.
        transformed : bool
            True says that you have transformed the numbers yourself, so they are left as they are.
        """
        return prepared_like(self._schema, data, _checks.flag("transformed", transformed))
