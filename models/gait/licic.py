"""LICIC (Dentamaro et al. 2018): balance classes by permuting their less important components."""

import numpy as np
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestNeighbors

from pipeline.types import Floats, Ints

TRAILING_SHARE = 0.6  # The paper's "components ratio".
NEIGHBOURS = 5


def balance(rows: Floats, labels: Ints, random: np.random.Generator) -> tuple[Floats, Ints]:
    """Add rows to each class until it is as large as the largest."""
    pca = PCA().fit(rows)
    components = pca.transform(rows)
    width = components.shape[1]
    trailing = np.arange(width - round(TRAILING_SHARE * width), width)
    classes, sizes = np.unique(labels, return_counts=True)
    all_rows, all_labels = [rows], [labels]
    for label, size in zip(classes, sizes, strict=True):
        if not (wanted := sizes.max() - size):
            continue
        members = components[labels == label]
        search = NearestNeighbors(n_neighbors=min(NEIGHBOURS, size - 1)).fit(members)
        neighbours = search.kneighbors(return_distance=False)  # With no query, none is its own.
        parents = random.integers(size, size=wanted)
        picks = random.integers(neighbours.shape[1], size=(wanted, len(trailing)))
        made = members[parents]
        made[:, trailing] = members[neighbours[parents[:, None], picks], trailing]
        all_rows.append(pca.inverse_transform(made))
        all_labels.append(np.full(wanted, label))
    return np.concatenate(all_rows), np.concatenate(all_labels)
