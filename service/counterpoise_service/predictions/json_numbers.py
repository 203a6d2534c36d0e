"""JSON numbers read straight into an array, each as the float nearest to its text.

A number is its digits times a power of ten. That product is worked out to twice a float's
precision, which settles its rounding in all but a few cases. Those are left to Python.
"""

import re
from fractions import Fraction
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from counterpoise.compiling import helper, kernel
from counterpoise.types import Floats

Bytes = NDArray[np.uint8]

_PLUS, _MINUS, _POINT, _ZERO, _NINE, _SMALL_E, _LARGE_E, _COMMA = b"+-.09eE,"
_IS_SPACE = np.isin(np.arange(256), list(b" \t\n\r"))
_NULL, _NAN = (np.frombuffer(word, np.uint8) for word in (b"null", b"NaN"))
_NUMBER = re.compile(rb"-?\d+(\.\d+)?([eE][-+]?\d+)?")
# Below this, one more digit fits a 64-bit integer.
_MOST_DIGITS = 9 * 10**17
_MOST_EXPONENT = 270
_EXACT_TENS = [Fraction(10) ** power for power in range(-_MOST_EXPONENT, _MOST_EXPONENT + 1)]
# Each power of ten as the nearest float, and what that lacks.
_TENS = np.array([(float(ten), float(ten - Fraction(float(ten)))) for ten in _EXACT_TENS])
# Bounds the relative error of a product.
_ERROR = 2.0**-100
# No settled number reaches this. An unsettled one is stored as this times (1 + its place).
_UNSETTLED = 2.0**970

u = np.uintp


def list_as_array(text: bytes, size: int) -> Floats | None:
    """A JSON list of `size` numbers or nulls. None if it is anything else."""
    if 2 * size > len(text) or not text.endswith(b"]"):
        return None
    numbers = np.empty(size)
    return settled(numbers, text) if _read_list(np.frombuffer(text, np.uint8), numbers) else None


def settled(numbers: Floats, text: bytes) -> Floats:
    """Fill in the numbers that `read_number` left to Python."""
    if (is_left := numbers >= _UNSETTLED).any():
        places = (numbers[is_left] / _UNSETTLED).astype(np.intp) - 1
        found = (_NUMBER.match(text, place) for place in places.tolist())
        numbers[is_left] = [float(number[0]) for number in found if number]
    return numbers


@kernel
def _read_list(text: Bytes, numbers: Floats) -> bool:
    at = 0
    for cell in range(len(numbers)):
        if cell and text[u(at)] != _COMMA:
            return False
        at, numbers[cell] = read_number(text, _after_space(text, at + 1))
        if at < 0:
            return False
        at = _after_space(text, at)
    return at == len(text) - 1


@helper
def _after_space(text: Bytes, at: int) -> int:
    while _IS_SPACE[text[u(at)]]:
        at += 1
    return at


@helper
def read_number(text: Bytes, start: int) -> tuple[int, float]:
    """Its end, or -1 if it is no number, and its value. `null` and `NaN` are NaN.

    `text` must end with a bracket, which stops every scan.
    """
    if text[u(start)] > _NINE:
        if follows(text, start, _NULL):
            return start + len(_NULL), np.nan
        return start + len(_NAN) if follows(text, start, _NAN) else -1, np.nan
    is_negative = text[u(start)] == _MINUS
    first, exponent = start + is_negative, 0
    at, digits = read_digits(text, first, 0)
    if at < 0 or (at > first + 1 and text[u(first)] == _ZERO):
        return -1, np.nan
    if text[u(at)] == _POINT:
        first = at + 1
        at, digits = read_digits(text, first, digits)
        exponent = first - at
    if at > 0 and (text[u(at)] == _SMALL_E or text[u(at)] == _LARGE_E):
        sign = text[u(at + 1)]
        at, power = read_digits(text, at + 1 + (sign == _PLUS or sign == _MINUS), 0)  # noqa: SIM109
        exponent += -power if sign == _MINUS else power
    value = _product(digits, exponent)
    if value < 0:
        return at, _UNSETTLED * (1 + start)
    return at, value * (1 - 2 * is_negative)


@helper
def read_digits(text: Bytes, start: int, digits: int) -> tuple[int, int]:
    """Their end, or -1 if there are none, and `digits` with them appended, as far as they fit."""
    at = start
    while _ZERO <= text[u(at)] <= _NINE:
        digits = digits * 10 + (text[u(at)] - _ZERO) if digits < _MOST_DIGITS else _MOST_DIGITS
        at += 1
    return at if at > start else -1, digits


@helper
def follows(text: Bytes, at: int, expected: Bytes) -> bool:
    if at + len(expected) >= len(text):
        return False
    place = 0
    while place < len(expected) and text[u(at + place)] == expected[u(place)]:
        place += 1
    return place == len(expected)


@helper
def _product(digits: int, exponent: int) -> float:
    """`digits * 10**exponent` as the nearest float, or -1 if that is in doubt."""
    if digits >= _MOST_DIGITS or not -_MOST_EXPONENT <= exponent <= _MOST_EXPONENT:
        return -1.0
    ten, ten_rest = _TENS[u(exponent + _MOST_EXPONENT), 0], _TENS[u(exponent + _MOST_EXPONENT), 1]
    whole = float(digits)
    value = whole * ten
    rest = _fma(whole, ten, -value) + (whole * ten_rest + (digits - np.int64(whole)) * ten)
    low, high = value + (rest - value * _ERROR), value + (rest + value * _ERROR)
    return low if low == high else -1.0


@intrinsic
def _fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """`a * b + c`, rounded once."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fma(*arguments)

    return types.float64(a, b, c), generate
