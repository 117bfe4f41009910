"""Clusters breast biopsies by ten measurements with standard errors, and shows the diagnoses.

The table is scikit-learn's copy of the Wisconsin data (Street, Wolberg and Mangasarian).
"""

import numpy as np
from sklearn.datasets import load_breast_cancer

import usc_native as usc

biopsies = load_breast_cancer()
table = dict(zip(biopsies.feature_names, biopsies.data.T, strict=True))
properties = [name.removeprefix("mean ") for name in biopsies.feature_names[:10]]
errors = {f"mean {name}": f"{name} error" for name in properties}

data = usc.UncertainData.from_frame(table, values=list(errors), errors=errors)
result = usc.subspace_clustering(data, random_state=0)
print(result.summary(), end="\n\n")

for label, cluster in enumerate(result.clusters):
    malignant = np.mean(biopsies.target[cluster.objects] == 0)
    print(f"cluster {label} is {malignant:.0%} malignant")
