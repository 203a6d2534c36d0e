"""What a column's name hints at. A hint raises or lowers the evidence that the cells must give."""

import re
from functools import lru_cache


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Each name of a wide table is asked about many times.
_remembered = lru_cache(maxsize=1 << 14)

# Those who are measured again and again, and of whom new ones keep coming.
_SUBJECTS = _words(
    "patient subject subj participant person individual respondent volunteer customer cust client "
    "user account acct member subscriber player student pupil child employee driver borrower "
    "holder cardholder household family firm card policy loan device machine engine turbine "
    "vehicle asset serial animal donor session visitor speaker writer encounter"
)
# Named by a number that is no quantity, but mostly the same from one day to the next.
_PLACES = _words(
    "merchant terminal store shop branch product item sku vendor supplier seller site station "
    "school hospital clinic region county district zip postal post area flight route"
)
# Alone, these may also head a sum of money or a count.
_AMOUNTS = _words("loan asset employee child visitor vehicle school hospital terminal post")
# Alone, these may also head a sort of thing: a `device` may be "tablet", and a `card` "gold".
_KINDS = _words("device machine engine vehicle policy card account loan asset animal subject unit")
_IDS = _words("id ids uuid guid key idcode identifier")
_NUMBERS = _words("no nr nbr num number code name hash ref")
_CODES = _words("zip zipcode postcode mcc sku mrn cc_num usubjid subjid ptid pid uid")
_TIMES = _words(
    "time timestamp datetime date dt ts at when epoch step tick period day week month quarter year "
    "yr hour cycle wave season trend created updated posted"
)
_BIRTHS = _words("birth birthdate birthday dob born dateofbirth birthyear")
# Dates that describe a row's subject, and need not tell when the row arose.
_ATTRIBUTES = _words(
    "hire hired signup sign since joined join registered registration opened open expiry "
    "expiration expires built founded manufactured manufacture model release released first last "
    "due maturity"
)


_OWNERS = _SUBJECTS | _PLACES
# Those that name a column of identifiers by themselves, where an `area` would be a size.
_ALONE = (_OWNERS | {"nr"}) - {"area", "family", "household"}


def words_of(name: str) -> list[str]:
    """`TransactionDT` and `transaction_dt` are both `transaction` and `dt`."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def _split_id(name: str) -> list[str]:
    """The words, with `childid` as two."""
    words = words_of(name)
    if words and words[-1].endswith("id") and words[-1][:-2] in _OWNERS:
        return [*words[:-1], words[-1][:-2], "id"]
    return words


def has_id_word(name: str) -> bool:
    """Whether it says so outright: a `school` may be years of schooling, and a `school_id` not."""
    return names_identifier(name) and len(_split_id(name)) > 1


def may_name_amount(name: str) -> bool:
    """A `loan` may be its size and a `school` years of schooling, but a `patient` is no amount."""
    words = _split_id(name)
    return len(words) == 1 and words[0] in _AMOUNTS


def may_name_kind(name: str) -> bool:
    words = _split_id(name)
    return len(words) == 1 and words[0] in _KINDS


@_remembered
def names_identifier(name: str) -> bool:
    """As in `merchant_id`, `card_number`, `patient` and `zip`, but not `n_patients` or `paid`."""
    words = _split_id(name)
    if not words:
        return False
    if words[-1] in _IDS or words[0] == "id" or words[-1] in _CODES or "_".join(words) in _CODES:
        return True
    if words[-1] in _NUMBERS and len(words) > 1:
        return words[-2] in _OWNERS or words[-2] == "unit"
    return len(words) == 1 and words[0] in _ALONE


@_remembered
def names_subject(name: str) -> bool:
    """As in `patient_id` and `customer`, but not `merchant_id` or `customer_type`."""
    words = _split_id(name)
    rest = [word for word in words if word not in _IDS | _NUMBERS]
    if not rest:
        return names_identifier(name)
    return names_identifier(name) and rest[-1] in _SUBJECTS | _words("unit mrn usubjid subjid ptid")


@_remembered
def names_time(name: str) -> bool:
    words = words_of(name)
    if name == "t" or not words:
        return name == "t"
    return words[-1] in _TIMES or words[0] in _words("date time timestamp")


def names_only_time(name: str) -> bool:
    """As in `day` and `week_no`, but not `lead_time` or `hours_per_week`."""
    words = set(words_of(name))
    return (
        name == "t"
        or names_moment(name)
        or (bool(words & _TIMES) and words <= _TIMES | _NUMBERS | _IDS)
    )


def names_moment(name: str) -> bool:
    """Unlike a `time` or a `day`, a `timestamp` is never a duration."""
    return bool(_words("timestamp datetime epoch").intersection(words_of(name)))


def names_birth(name: str) -> bool:
    return bool(_BIRTHS.intersection(words_of(name)))


def names_attribute(name: str) -> bool:
    return bool(_ATTRIBUTES.intersection(words_of(name)))
