"""Whether a rare class is one clump or several, which is imbalance within the class."""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances, silhouette_score

from counterpoise.profile.results import Subclusters
from counterpoise.profile.rows.numeric_view import Numbers
from counterpoise.profile.rows.sample import at_most

MAX_CLUSTERS = 8
MIN_SILHOUETTE = 0.25
MAX_FIT_ROWS = 600


def find_subclusters(members: Numbers, rng: np.random.Generator) -> Subclusters:
    """The k-means partition with the best silhouette, if any is convincing."""
    points = members[at_most(np.arange(len(members)), MAX_FIT_ROWS, rng)]
    distances = pairwise_distances(points)
    most = min(MAX_CLUSTERS, len(points) // 3, len(np.unique(points.round(3), axis=0)))
    best, best_silhouette = None, MIN_SILHOUETTE
    for k in range(2, most + 1):
        means = KMeans(k, n_init=1, random_state=0).fit(points)
        silhouette = float(silhouette_score(distances, means.labels_, metric="precomputed"))
        if silhouette >= best_silhouette:
            best, best_silhouette = means, silhouette
    if best is None:
        return Subclusters(sizes=[len(members)], size_ratio=1, silhouette=None)
    sizes = sorted(np.unique(best.predict(members), return_counts=True)[1], reverse=True)
    return Subclusters(sizes=sizes, size_ratio=sizes[0] / sizes[-1], silhouette=best_silhouette)
