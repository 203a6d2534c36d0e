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
from .specs import ResampleReport, ResampleSpec
from .table import Resampled, read_target, resample_table
from .under.condensing import CNN, OSS
from .under.editing import ENN, NCR, TomekLinks
from .under.near_miss import NearMiss

__all__ = [
    "ADASYN",
    "CNN",
    "ENN",
    "KINOS",
    "MWMOTE",
    "NCR",
    "OSS",
    "ROSE",
    "RWO",
    "SMOGN",
    "SMOTE",
    "SMOTEENN",
    "WERCS",
    "BaseSampler",
    "BorderlineSMOTE",
    "ClusterOver",
    "GaussianNoise",
    "NearMiss",
    "NoResampling",
    "RandomOver",
    "RandomOverRegression",
    "RandomUnder",
    "RandomUnderRegression",
    "ResampleReport",
    "ResampleSpec",
    "Resampled",
    "SMOTETomek",
    "SafeLevelSMOTE",
    "SmoteR",
    "TomekLinks",
    "density_weights",
    "read_target",
    "relevance_weights",
    "resample_table",
]
