"""The one loop that repeats a request after a temporary fault."""

import logging
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, cast

Result = TypeVar("Result")

TRIES = 4
LONGEST_WAIT = 120

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TryAgain(Generic[Result]):
    """What a try returns after a temporary fault."""

    outcome: Result | Exception
    """It is returned or raised if no further try follows."""
    asked_wait: float = 0


def with_retries(
    attempt: Callable[[], Result | TryAgain[Result]],
    tries: int = TRIES,
    first_wait: float = 1,
    longest_wait: float = LONGEST_WAIT,
    deadline: float = math.inf,
) -> Result:
    """The wait doubles each time, or is as long as the server asks. A wait that would pass a limit ends the tries."""
    import tenacity

    def wait(state: Any) -> float:
        return float(max(first_wait * 2 ** (state.attempt_number - 1), state.outcome.result().asked_wait))

    def is_last(state: Any) -> bool:
        is_too_long = state.upcoming_sleep > min(longest_wait, deadline - time.monotonic())
        return bool(is_too_long or state.attempt_number >= tries)

    def give_up(state: Any) -> Any:
        if isinstance(outcome := state.outcome.result().outcome, Exception):
            raise outcome
        return outcome

    is_fault = tenacity.retry_if_result(lambda result: isinstance(result, TryAgain))
    retrying = tenacity.Retrying(retry=is_fault, wait=wait, stop=is_last, sleep=pause, retry_error_callback=give_up)
    return cast(Result, retrying(attempt))


def pause(seconds: float) -> None:
    _log.info("trying again in %.1f s", seconds)
    time.sleep(seconds)
