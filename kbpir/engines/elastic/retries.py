"""How long to wait for a server, and how often to ask again."""

import math
import os
import random
import time

from kbpir.errors import InputError

BUSY_STATUSES = (429, 502, 503, 504)

_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 10.0


def setting(variable: str, default: float) -> float:
    text = os.environ.get(variable) or default
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 <= value < math.inf:
        raise InputError(f"{variable} is a number, 0 or more, not {text!r}")
    return value


def request_timeout() -> float:
    return max(setting("KBPIR_ES_TIMEOUT", 60), 0.001)


class Retries:
    """Pauses that double, about half a minute of them in all."""

    def __init__(self) -> None:
        self._pause = _FIRST_PAUSE
        self._left = setting("KBPIR_ES_RETRIES", 10)

    def pause(self, cost: int = 1) -> bool:
        """Waits for the next try, or says that there is none. A higher `cost` gives up sooner."""
        if self._left <= 0:
            return False
        self._left -= cost
        time.sleep(self._pause * random.uniform(0.5, 1))
        self._pause = min(2 * self._pause, _LONGEST_PAUSE)
        return True
