"""`old-scan`: a job that stopped saving scans must not look like a stable fabric."""

from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta

from gitopsgen.formats.text import counted
from gitopsgen.model.health import Fault, fault_id

# Whoever scans on a schedule does so at least weekly.
AGE_WORTH_A_NOTE = timedelta(weeks=1)


def old_scans(scanned: Mapping[str, datetime], max_age: timedelta | None, now: datetime) -> Iterator[Fault]:
    """The messages give dates and no ages, so that they stay the same from run to run."""
    for name, date in scanned.items():
        subject, made = fault_id("old-scan", name), f"{name} was made on {date:%Y-%m-%d at %H:%M %Z}"
        if max_age and now - date > max_age:
            message = f"{made}, longer ago than the maxAge of {_span(max_age)}. Check the job that saves it"
            yield Fault(subject, "old-scan", "error", message)
        elif now - date > AGE_WORTH_A_NOTE:
            yield Fault(subject, "old-scan", "info", f"{made}, over a week ago, and shows the fabric as it was then")


def _span(time: timedelta) -> str:
    seconds = round(time.total_seconds())
    units = {"day": 86_400, "hour": 3600, "minute": 60, "second": 1}
    return next(counted(seconds // size, unit) for unit, size in units.items() if seconds % size == 0)
