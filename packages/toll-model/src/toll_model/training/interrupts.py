"""Turns Ctrl-C and SIGTERM into a request to stop at the end of the step."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def deferred_signals(notify: Callable[[], None] = lambda: None) -> Iterator[list[int]]:
    """Yields the signals received so far. Only the main thread can receive any."""
    received: list[int] = []

    def note(number: int, frame: object) -> None:
        received.append(number)
        notify()

    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    previous = {number: signal.signal(number, note) for number in numbers}
    try:
        yield received
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
