from .relatives import Relatives

__all__ = ["Relatives"]
