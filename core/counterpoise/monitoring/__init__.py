"""A model after its launch: drift, live metrics from true labels, and refitting on them."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
