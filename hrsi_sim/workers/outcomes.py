"""A task's failure as a value, so that it does not take the other tasks with it."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

Result = TypeVar("Result")


@dataclass(frozen=True, slots=True)
class Failure:
    message: str
    traceback: str = ""  # only of an error that the input does not explain

    def as_error(self) -> Exception:
        return RuntimeError(self.traceback) if self.traceback else ValueError(self.message)


WORKER_DIED = Failure("Its worker died each time that it was tried. Check the workers' memory.")


def attempt(task: Callable[[], Result]) -> Result | Failure:
    try:
        return task()
    except (ValueError, OSError) as error:
        return Failure(str(error))
    except Exception as error:
        return Failure(f"{type(error).__name__}: {error}", traceback.format_exc())
