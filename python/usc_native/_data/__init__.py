"""The data model that every algorithm shares."""

from .schema import Schema
from .uncertain_data import DataLike, UncertainData, as_data

__all__ = ["DataLike", "Schema", "UncertainData", "as_data"]
