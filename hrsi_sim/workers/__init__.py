"""Spreads independent tasks over local processes or a Dask cluster."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass

from hrsi_sim.workers import cluster, local
from hrsi_sim.workers.outcomes import Failure, Result, attempt

MOST_PROCESSES = 512


@dataclass(frozen=True, slots=True)
class Workers:
    """Where tasks run: in new processes, on the cluster of a scheduler, or else right here."""

    processes: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.processes is not None and self.scheduler is not None:
            raise ValueError(
                "Give workers or a scheduler, not both: a cluster has its own workers."
            )
        if self.processes is not None and not 1 <= self.processes <= MOST_PROCESSES:
            raise ValueError(f"workers is {self.processes}. Give 1 to {MOST_PROCESSES}.")
        if self.scheduler is not None:
            cluster.check_address(self.scheduler)

    def run(
        self, tasks: Sequence[Callable[[], Result]]
    ) -> Generator[tuple[int, Result | Failure], None, None]:
        """Give each task's index and outcome as it ends. Closing the generator stops the rest.

        A task whose worker dies is run again, so it must have no effect but its result.
        """
        if not tasks:
            return
        if self.scheduler is not None:
            yield from cluster.run(tasks, self.scheduler)
        elif self.processes is not None:
            yield from local.run(tasks, self.processes)
        else:
            yield from enumerate(map(attempt, tasks))

    def gather(
        self, tasks: Sequence[Callable[[], Result]], progress: Callable[[float], None] | None
    ) -> list[Result]:
        """The results in the order of the tasks. A failure stops the rest, and is raised."""
        results: dict[int, Result] = {}
        with closing(self.run(tasks)) as outcomes:
            for index, outcome in outcomes:
                if isinstance(outcome, Failure):
                    raise outcome.as_error()
                results[index] = outcome
                if progress:
                    progress(len(results) / len(tasks))
        return [results[index] for index in range(len(tasks))]
