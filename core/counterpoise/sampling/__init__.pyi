from .base import BaseSampler
from .combined import SMOTEENN, SMOTETomek
from .over.clusters import ClusterOver
from .over.kinos import KINOS
from .over.mwmote import MWMOTE
from .over.noise import ROSE, RWO
from .over.smote import ADASYN, SMOTE, BorderlineSMOTE, SafeLevelSMOTE
from .random import NoResampling, RandomOver, RandomUnder
from .regression.random import WERCS, RandomOverRegression, RandomUnderRegression
from .regression.synthetic import SMOGN, GaussianNoise, SmoteR
from .regression.weights import density_weights, relevance_weights
from .specs import PROVENANCE, ResampleReport, ResampleSpec
from .table import Resampled, read_target, resample_table
from .under.condensing import CNN, OSS
from .under.editing import ENN, NCR, TomekLinks
from .under.near_miss import NearMiss

__all__ = [
    "WERCS",
    "RandomOverRegression",
    "RandomUnderRegression",
    "SMOGN",
    "GaussianNoise",
    "SmoteR",
    "density_weights",
    "relevance_weights",

    "ADASYN",
    "CNN",
    "ENN",
    "KINOS",
    "MWMOTE",
    "NCR",
    "OSS",
    "ROSE",
    "RWO",
    "SMOTE",
    "SMOTEENN",
    "BaseSampler",
    "BorderlineSMOTE",
    "ClusterOver",
    "NearMiss",
    "NoResampling",
    "RandomOver",
    "RandomUnder",
    "SMOTETomek",
    "SafeLevelSMOTE",
    "TomekLinks",
"PROVENANCE",
 "ResampleReport",
 "ResampleSpec",
 "Resampled",
 "read_target",
 "resample_table",
]
