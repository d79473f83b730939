"""Run the portable maps on a Dask cluster, through its client.

A map's function goes to each worker once, as a worker plugin, which the scheduler also gives to workers that
join later. Each task carries its own item, so the scheduler can run it again when a worker is lost.
`joblib.Parallel` does not serve here: it reads items on Dask's event loop, reads ahead without bound, and
waits for ever for a task that Dask has given up.
"""

import contextlib
import logging
import pickle
import threading
import time
import uuid
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from textcat import __version__
from textcat.errors import TextcatError
from textcat.notices import log
from textcat.runtime.parallel import Threads

try:
    import distributed

    from textcat.runtime.remote_task import Parcel, Sweeper, check_version, pack, parcel_prefix, run_task
except ImportError:
    raise TextcatError("--scheduler needs Dask: install textcat with its extra, textcat-cli[dask]") from None

CONNECT_SECONDS = 3
WORKER_SECONDS = 10
"""How long a cluster may be without workers at the start."""
RESTART_SECONDS = 60
"""And how long in the middle of a run."""
_MOST_IN_FLIGHT = 512
_SHIPPING_TRIES = 3


@contextlib.contextmanager
def connect(address: str) -> Iterator[Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]]:
    """Yield a map that runs on the cluster of this scheduler, and that any thread may use."""
    _silence_dask()
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise TextcatError(
            f"cannot reach a Dask scheduler at {address} ({_one_line(error)}); "
            "give the address that `dask scheduler` prints, such as tcp://HOST:8786"
        ) from None
    except Exception as error:  # it answered, but does not understand this client
        raise TextcatError(
            f"the scheduler at {address} seems to run another version of Dask ({_one_line(error)}); "
            f"install dask {distributed.__version__} on the scheduler and on every worker"
        ) from None
    cluster = _Cluster(client, address)
    try:
        cluster.check()
        yield cluster.map
    finally:
        cluster.close()


class _Cluster:
    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._shipped: set[str] = set()

    def check(self) -> None:
        """Refuse a cluster with no workers, or with another version of Dask, Python or textcat."""

        def version() -> str | None:  # a local function travels whole, so it runs without textcat too
            try:
                import textcat
            except ImportError:
                return None
            return getattr(textcat, "__version__", None)

        self._threads(WORKER_SECONDS)
        with self._reporting():
            reports = self._client.get_versions()
        for machine, report in {"the scheduler": reports["scheduler"], **reports["workers"]}.items():
            for package, ours in _platform(reports["client"]).items():
                check_version(machine, package, _platform(report)[package], ours)
        with self._reporting():
            versions = self._client.run(version, on_error="ignore")
            versions["the scheduler"] = self._client.run_on_scheduler(version)
        for machine, found in versions.items():
            check_version(machine, "textcat", found, __version__)
        with self._reporting():
            self._client.register_plugin(Sweeper())

    def map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        in_flight = min(2 * self._threads(RESTART_SECONDS), _MOST_IN_FLIGHT)
        name = parcel_prefix(self._client.id) + uuid.uuid4().hex
        try:
            self._ship(name, Parcel(pack(function)))
            with Threads(in_flight) as threads:
                yield from threads.results(partial(self._call, name), items, live=True)
        finally:
            self._withdraw(name)

    def close(self) -> None:
        for name in list(self._shipped):
            self._withdraw(name)
        with contextlib.suppress(OSError):
            self._client.close(timeout=CONNECT_SECONDS)

    def _ship(self, name: str, parcel: Parcel) -> None:
        self._shipped.add(name)
        with self._reporting():
            for _ in range(_SHIPPING_TRIES - 1):
                with contextlib.suppress(OSError):  # a worker was lost on the way
                    self._client.register_plugin(parcel, name=name)
                    return
            self._client.register_plugin(parcel, name=name)

    def _withdraw(self, name: str) -> None:
        if name in self._shipped and self._client.status == "running":
            self._shipped.discard(name)
            with contextlib.suppress(Exception):  # the results are in, and a lost worker holds nothing
                self._client.unregister_worker_plugin(name)

    def _call(self, name: str, item: Any) -> Any:
        with self._reporting():
            future = self._client.submit(run_task, name, __version__, pack(item), pure=False)
        finished = threading.Event()
        future.add_done_callback(lambda _: finished.set())
        while not finished.wait(2):
            self._threads(RESTART_SECONDS)
        with self._reporting():
            outcome = future.result()
        result, error, notices = pickle.loads(outcome)
        for message in notices:
            log.warning("%s", message)
        if error is not None:
            raise error
        return result

    def _threads(self, patience: float) -> int:
        """The number of the workers' threads, as soon as there are any."""
        deadline = time.monotonic() + patience
        while time.monotonic() < deadline:
            with self._reporting():
                if threads := sum(self._client.nthreads().values()):
                    return threads
            time.sleep(0.2)
        raise TextcatError(
            f"the Dask cluster at {self._address} has had no workers for {patience:g} seconds; "
            f"start some with `dask worker {self._address}`"
        )

    @contextlib.contextmanager
    def _reporting(self) -> Iterator[None]:
        """Turn whatever Dask raises into an error of ours."""
        lost = TextcatError(f"lost the Dask scheduler at {self._address}; see its log, and run again")
        if self._client.status != "running":
            raise lost
        try:
            yield
        except distributed.KilledWorker:
            raise TextcatError(
                "one task ended every Dask worker that tried it; give the workers a higher --memory-limit"
            ) from None
        except Exception as error:
            if self._client.status != "running":
                raise lost from None
            raise TextcatError(f"the Dask cluster at {self._address} failed: {_one_line(error)}") from None


def _platform(report: dict[str, Any]) -> dict[str, str]:
    """The versions that must agree for tasks to travel, from one machine's part of `Client.get_versions`."""
    python = ".".join(report["host"]["python"].split(".")[:2])
    return {"dask": report["packages"]["distributed"], "Python": python}


def _silence_dask() -> None:
    for name in "distributed", "tornado", "asyncio":
        logger = logging.getLogger(name)
        logger.handlers, logger.propagate = [logging.NullHandler()], False
    warnings.filterwarnings("ignore", module="distributed")


def _one_line(error: BaseException) -> str:
    return str(error).partition("\n")[0] or type(error).__name__
