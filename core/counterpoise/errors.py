"""The library's errors. Each message names the cause and says what to do."""


class CounterpoiseError(Exception):
    """Base of every error whose message is meant for the user."""


class InputError(CounterpoiseError, ValueError):
    """A parameter, column or value cannot be used as given."""


class TableError(InputError):
    """A file or a batch of rows cannot be read."""


class ClassTooSmallError(InputError):
    """A class has too few rows for what was asked."""


class LimitError(InputError):
    """The input is past a stated limit."""


class DamagedModelError(CounterpoiseError):
    """A stored model is incomplete, inconsistent or from a newer release."""
