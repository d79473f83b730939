import os
import signal
import threading
from functools import cached_property

import pytest

from textcat.runtime.parallel import parallel_map, workers


@pytest.mark.parametrize(("live", "error"), [(False, OSError), (True, OSError), (True, SystemExit)])
def test_a_failure_to_get_an_item_comes_after_the_results_before_it(live, error):
    def items():
        yield from range(20)
        raise error

    found = []
    with workers(2), pytest.raises(error):
        found.extend(parallel_map(abs, items(), live=live))
    assert found == list(range(20))


def test_a_live_result_does_not_wait_for_the_next_item():
    answered = threading.Event()

    def items():
        yield -1
        yield answered.wait(60)

    with workers(2):
        results = parallel_map(abs, items(), live=True)
        assert next(results) == 1
        answered.set()
        assert list(results) == [1]


@pytest.mark.parametrize("live", [False, True])
def test_few_items_are_read_ahead_and_maps_nest(live):
    items = iter(range(1000))
    with workers(2):
        results = parallel_map(lambda n: sum(parallel_map(abs, [-n, n, 1])), items, live=live)
        assert [next(results) for _ in range(3)] == [1, 3, 5]
        assert next(items) < 10


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_does_not_wait_for_its_parents_pool():
    together = threading.Barrier(2)
    with workers(2):
        list(parallel_map(lambda _: together.wait(60), range(2)))  # every thread of the pool has started
        if not (child := os.fork()):
            try:
                signal.alarm(20)
                os._exit(sum(parallel_map(abs, [-3, -4])))
            finally:
                os._exit(1)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7


def test_a_cached_property_may_use_the_pool_while_the_pool_asks_for_that_property():
    inside = threading.Event()

    class Bag:
        @cached_property
        def total(self):
            inside.set()
            return sum(parallel_map(abs, [-1, -2]))

    def ask(_):
        inside.wait(60)
        return Bag().total

    def run():
        with workers(2):
            others = parallel_map(lambda n: n and ask(n), [0, 1, 2])
            next(others)  # both threads are now taken
            found.extend([Bag().total, *others])

    found = []
    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    thread.join(60)
    assert found == [3, 3, 3]
