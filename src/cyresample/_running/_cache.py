"""The cache that plain calls share."""

import math
import os
import threading
from collections.abc import Hashable
from typing import Any


class Cache:
    """Keeps recent values within a count and a size. The oldest go first.

    In a data set most sizes come once. Such values would push out the useful ones, and each would
    be written to cold memory. So only the latest few newcomers are kept, and a key earns a longer
    stay by being put a second time.

    `get` is a plain dictionary look-up, because it is on the path of every call.
    """

    def __init__(
        self, max_count: int = 256, max_bytes: float = math.inf, max_newcomers: int = 4
    ) -> None:
        self._max_count, self._max_bytes, self._max_newcomers = max_count, max_bytes, max_newcomers
        self._values: dict[Hashable, Any] = {}
        #: The sizes of the values, oldest first.
        self._newcomers: dict[Hashable, int] = {}
        self._regulars: dict[Hashable, int] = {}
        self._seen: set[int] = set()
        self.nbytes = 0
        self.get = self._values.get
        self._lock = threading.Lock()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._recover)

    def _recover(self) -> None:
        """A thread that was making a change at a fork does not exist in the child."""
        if self._lock.locked():
            self._lock = threading.Lock()
            self.clear()

    def clear(self) -> None:
        with self._lock:
            self._forget()

    def _forget(self) -> None:
        for part in self._values, self._newcomers, self._regulars, self._seen:
            part.clear()
        self.nbytes = 0

    def put(self, key: Hashable, value: object, nbytes: int) -> None:
        # A signal handler that waited for the lock might be waiting for its own thread.
        if nbytes > self._max_bytes or self._lock.locked():
            return
        with self._lock:
            try:
                self._add(key, value, nbytes)
            except BaseException:  # Ctrl-C or a lack of memory has left the books half done.
                self._forget()
                raise

    def _add(self, key: Hashable, value: object, nbytes: int) -> None:
        if self._values.setdefault(key, value) is not value:
            return  # Another thread was quicker.
        self.nbytes += nbytes
        if (mark := hash(key)) in self._seen:
            self._regulars[key] = nbytes
            self._trim(self._regulars, self._max_count)
        else:
            if len(self._seen) >= 4 * self._max_count:
                self._seen.clear()
            self._seen.add(mark)
            self._newcomers[key] = nbytes
            self._trim(self._newcomers, self._max_newcomers)
        while self.nbytes > self._max_bytes:
            others = self._newcomers if self._newcomers.keys() - {key} else self._regulars
            self._trim(others, len(others) - 1)

    def _trim(self, sizes: dict[Hashable, int], count: int) -> None:
        if len(sizes) > count:
            oldest = next(iter(sizes))
            self.nbytes -= sizes.pop(oldest)
            del self._values[oldest]


#: What plain calls have compiled, under a key that starts with the function's own mark.
cache = Cache(max_bytes=64 << 20)
