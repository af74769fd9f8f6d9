from .._model._recipe import InputRange
from ._engine import Engine

def device_count() -> int:
    """How many devices the driver offers. Without a driver that suits, raises RuntimeError."""

def unpack(capsule: object) -> tuple[int, tuple[int, ...], bool]:
    """A DLPack tensor's address, its strides in bytes, and whether it is read-only.

    The capsule is not consumed, so it frees what it holds when it is dropped.
    """

class Tables:
    """The tables of an engine that has no tier, for any device and any thread."""

    nbytes: int

    def __init__(self, engine: Engine) -> None: ...

class Call:
    """One run. Each array is an address and strides, and has the recipe's shape and type."""

    def __init__(
        self,
        tables: Tables,
        source: tuple[int, tuple[int, ...]],
        target: tuple[int, tuple[int, ...]],
        clamp: tuple[float, float] | None,
        clip: InputRange | None,
    ) -> None: ...
    def is_supported(self) -> bool:
        """False if it would compute with a type that can only be copied."""

    def scratch_bytes(self) -> int: ...
    def queue(self, device: int, stream: int, scratch: int) -> None:
        """Put the work on a stream, for arrays on that device."""

    def run_from_host(self, input_bytes: int, output_bytes: int) -> None:
        """Do the work and wait for it, for dense arrays on the host."""

def queue_together(calls: tuple[Call, ...], device: int, stream: int) -> None:
    """Put calls of at most two passes, which do not clip, on a stream as one launch."""
