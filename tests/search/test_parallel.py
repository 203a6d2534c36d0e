import pytest

from counterpoise.search.parallel import Workers


def share_of(total, parts):
    return total / parts


def test_results_come_in_the_order_of_the_jobs():
    with Workers(60) as workers:
        assert list(workers.map(share_of, range(1, 40))) == [60 / parts for parts in range(1, 40)]


def test_a_failed_job_raises_in_the_caller():
    with Workers(60) as workers, pytest.raises(ZeroDivisionError):
        list(workers.map(share_of, [1, 0]))
