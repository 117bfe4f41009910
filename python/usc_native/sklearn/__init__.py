"""scikit-learn estimators: ``pip install usc_native[sklearn]``.

Each takes an array, a frame or `UncertainData`. A clusterer has the parameters of the function that
it calls, and after ``fit`` holds ``labels_``, and that function's whole answer as ``result_``.
"""

from ._centers import UncertainKCenter, UncertainKMeans, UncertainKMedian
from ._density import FDBSCAN
from ._mixture import UncertainGaussianMixture
from ._scaler import UncertainScaler
from ._subspace import HypercubeClustering, Proclus, SubspaceClustering

__all__ = [
    "FDBSCAN",
    "HypercubeClustering",
    "Proclus",
    "SubspaceClustering",
    "UncertainGaussianMixture",
    "UncertainKCenter",
    "UncertainKMeans",
    "UncertainKMedian",
    "UncertainScaler",
]
