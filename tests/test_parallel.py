import threading

import pytest

from textcat.parallel import parallel_map, workers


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
