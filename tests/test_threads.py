from concurrent.futures import ThreadPoolExecutor
from threading import get_ident

import numpy as np
from threadpoolctl import threadpool_info, threadpool_limits

from rtrecog.threads import in_parallel, one_blas_thread


def blas_threads():
    np.eye(2) @ np.eye(2)
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_the_limit_holds_until_the_last_of_two_jobs_has_ended():
    with threadpool_limits(2):
        before = blas_threads()
        training = in_parallel(abs, [1, 2])
        next(training)
        with one_blas_thread():
            training.close()
            assert 1 in blas_threads()
        assert blas_threads() == before


def test_a_limit_that_another_thread_was_last_to_leave_does_not_stay():
    with threadpool_limits(2), ThreadPoolExecutor(1) as other:
        before, limit = blas_threads(), one_blas_thread()
        with limit:
            other.submit(limit.__enter__).result()
        other.submit(limit.__exit__).result()
        with limit:
            assert 1 in blas_threads()
        assert blas_threads() == before


def test_work_that_is_spread_already_starts_no_more_threads():
    def stays_here(_):
        return set(in_parallel(lambda _: get_ident(), range(3))) == {get_ident()}

    assert all(in_parallel(stays_here, range(3)))
