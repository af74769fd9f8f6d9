"""Other types and layouts against plain uint8 RGB, per byte of input"""

import functools
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import cyresample

from ..draws.parts import samples
from ..jobs import Job
from ..options import Options
from ..peers import Peer
from ..results import OURS, Row
from ..timing import Call, race

PEERS: list[Peer] = []

_PLAIN = [
    Job("uint8", (375, 500, 3), (224, 224), "linear"),
    Job("uint8", (1080, 1920, 3), (360, 640), "cubic"),
    Job("uint8", (1080, 1920, 3), (224, 224), "linear"),
    Job("uint8", (540, 960, 3), (1080, 1920), "cubic"),
]


class _Corner(NamedTuple):
    layout: str = "C order"
    dtype: str = "uint8"
    channels: int = 3
    leading: bool = False  #: The channels are the first axis, of the output too.
    border: str | None = None
    size: tuple[int, int] | None = None


_CORNERS = {
    "BGR view": _Corner("last axis reversed"),
    "upside down": _Corner("upside down"),
    "mirrored": _Corner("mirrored"),
    "Fortran order": _Corner("Fortran order"),
    "channels first": _Corner(leading=True),
    "view of channels first": _Corner("last axis first"),
    **{f"{count} channels": _Corner(channels=count) for count in (2, 5, 31)},
    **{name: _Corner(dtype=name) for name in ("int8", "int16", "float16", "float64")},
    **{f"big-endian {name}": _Corner("big-endian", name) for name in ("uint16", "float32")},
    "wrap": _Corner(border="wrap"),
    "to 3x4": _Corner(size=(3, 4)),
}


def mean_target(options: Options) -> None:
    return None


def rows(options: Options) -> Iterator[Row]:
    """Each corner is shown on the job where it costs most, or with ``--only`` on each."""
    jobs = [job.drawn(options.random) for job in _PLAIN]
    for title, corner in _CORNERS.items():
        names = {job: f"{title}: {str(job).removeprefix('uint8 ')}" for job in jobs}
        found = [
            _row(names[job], job, corner, options) for job in jobs if options.wants(names[job])
        ]
        yield from found if options.only else [min(found, key=lambda row: row.ratio or 0)]
    if options.wants(name := "import cyresample, after NumPy"):
        yield Row(name, _import_time(options.rounds), limit=0.03)


def _row(name: str, job: Job, corner: _Corner, options: Options) -> Row:
    (plain, plain_bytes), (ours, size) = _call(job, _Corner()), _call(job, corner)
    times = race({OURS: ours, "plain": plain}, options.brief())
    return Row(name, times[OURS], {"plain, scaled": times["plain"] * size / plain_bytes}, 0.5)


def _call(job: Job, corner: _Corner) -> tuple[Call, int]:
    """The call, and the bytes of its input."""
    shape = (corner.channels, *job.sides) if corner.leading else (*job.sides, corner.channels)
    job = replace(job, dtype=corner.dtype, shape=shape, batch=corner.leading)
    array = samples(job, corner.layout)
    more: dict[str, Any] = {"axes": job.axes, "kernel": job.kernel, "border": corner.border}
    call = functools.partial(cyresample.resample, array, corner.size or job.size, **more, threads=1)
    return call, array.nbytes


def _import_time(rounds: int) -> float:
    """With bytecode at hand, as pip leaves it. An extra first run writes it."""
    script = "import time, numpy; t = time.perf_counter(); import cyresample; "
    script += "print(time.perf_counter() - t)"
    with tempfile.TemporaryDirectory() as folder:
        env = os.environ | {"PYTHONPYCACHEPREFIX": folder, "PYTHONDONTWRITEBYTECODE": ""}
        command = [sys.executable, "-c", script]
        return min(float(subprocess.check_output(command, env=env)) for _ in range(rounds + 1))
