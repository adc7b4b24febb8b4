"""Progress on stderr, for the CLI; silent where the `kbpir` logger is not set to INFO."""

import logging
import sys
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from tqdm import tqdm


def progress_bar(label: str, total: int | None, unit: str = "B") -> "tqdm[NoReturn]":
    """Appears only once a step has taken a while, and rarely redraws when stderr is a log file."""
    from tqdm import tqdm

    # Its monitor thread would be a hazard when worker processes are forked.
    tqdm.monitor_interval = 0
    interval = 0.5 if sys.stderr.isatty() else 10
    return tqdm(
        desc=label,
        total=total,
        unit=unit,
        unit_scale=True,
        delay=interval,
        mininterval=interval,
        miniters=1,
        disable=not logging.getLogger("kbpir").isEnabledFor(logging.INFO),
    )
