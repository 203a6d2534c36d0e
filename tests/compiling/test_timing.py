import time

from numba.extending import overload

from counterpoise.compiling import budget_clock, helper


def read_clock():
    """Stands for a call that Numba resolves in the middle of compiling."""


def test_the_budgets_clock_stands_still_only_while_compiling():
    readings = []

    @overload(read_clock)
    def _():
        for _ in range(2):
            readings.append(budget_clock())
            time.sleep(0.01)
        return lambda: None

    helper(lambda: read_clock()).compile(())
    time.sleep(0.01)

    assert len(set(readings)) == 1
    assert budget_clock() >= readings[0] + 0.01
