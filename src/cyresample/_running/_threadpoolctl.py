"""Lets threadpoolctl see and limit the pool. It has no way to find a library by itself."""

from threadpoolctl import LibController, register

import cyresample

from . import _threads


class Controller(LibController):  # type: ignore[misc]
    user_api = internal_api = "cyresample"
    filename_prefixes = ("_engine",)
    check_symbols = ("cyresample_pool",)

    def get_num_threads(self) -> int:
        return _threads.default()

    def set_num_threads(self, num_threads: int) -> None:
        _threads.limit(num_threads)

    def get_version(self) -> str:
        return cyresample.__version__


register(Controller)
