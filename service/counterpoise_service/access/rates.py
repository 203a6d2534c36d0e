"""A limit on each caller's requests, as a bucket that holds one second's worth."""

from time import monotonic


class RateLimit:
    def __init__(self, per_second: int) -> None:
        self.per_second = per_second
        self._full_at: dict[str, float] = {}

    def allows(self, caller: str) -> bool:
        now = monotonic()
        debt = max(self._full_at.get(caller, now) - now, 0) + 1 / self.per_second
        if debt > 1:
            return False
        self._full_at[caller] = now + debt
        return True
