"""The command line."""

import argparse
import dataclasses
import importlib
import os
import pkgutil
import platform
import re
import shlex
import sys
from pathlib import Path

from . import machine, suites, table
from .options import Options
from .results import OURS, Run


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    commands = parser.add_subparsers(dest="command", required=True)
    for suite in pkgutil.iter_modules(suites.__path__):
        command = commands.add_parser(
            suite.name,
            help="a suite",
            epilog="PILLOW_SIMD_PATH names the folder that holds Pillow-SIMD.",
        )
        add = command.add_argument
        add("--random", type=int, metavar="SEED", help="draw other sizes of the same kinds")
        add("--draws", type=_count, metavar="N", help="calls in a sweep (%(default)s)")
        add("--threads", type=_count, metavar="N", help="for every library that has threads")
        add("--avx2", action="store_true", help="hold cyresample, zimg and PyTorch to AVX2")
        add("--only", type=_pattern, metavar="PATTERN", help="jobs that match this expression")
        add("--rounds", type=_count, metavar="N", help="least rounds per job (%(default)s)")
        add("--seconds", type=float, metavar="S", help="least time per job (%(default)s)")
        add("--every-peer", action="store_true", help="print the slower peers' times too")
        add("--json", type=Path, metavar="FILE", help="save the results")
        command.set_defaults(**dataclasses.asdict(Options()))
    add = commands.add_parser("report", help="print saved results as Markdown").add_argument
    add("results", type=Path, nargs="+", metavar="JSON", help="files saved with --json")
    add("--chart", type=Path, metavar="FILE", help="draw the first as SVG or PNG")
    return parser


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


def _pattern(text: str) -> str:
    try:
        return re.compile(text).pattern
    except re.error as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _measure(name: str, options: Options, every_peer: bool) -> Run:
    options.export()  # Nothing has imported NumPy or a contender yet.
    suite = importlib.import_module(f"{suites.__name__}.{name}")
    import numpy as np

    import cyresample

    backend = os.environ.get("CYRESAMPLE_BACKEND") or cyresample.backends()[0]
    if backend not in cyresample.backends():
        sys.exit(f"this machine cannot run the {backend} backend")
    run = Run(
        title=", ".join([suite.__doc__.splitlines()[0], *options.conditions()]),
        command=shlex.join(["benchmarks/run", name, *options.switches()]),
        machine=machine.describe(),
        versions={
            OURS: f"{getattr(cyresample, '__version__', 'unversioned')} ({backend})",
            **{peer.name: peer.describe() for peer in suite.PEERS if not peer.missing},
            "NumPy": np.__version__,
            "Python": platform.python_version(),
        },
        missing={peer.name: peer.describe() for peer in suite.PEERS if peer.missing},
        mean_target=suite.mean_target(options),
    )
    print(table.terminal_head(run), flush=True)
    for row in suite.rows(options):
        run.rows.append(row)
        if row.listed:
            print(table.terminal_row(row, every_peer), flush=True)
    if not run.rows:
        sys.exit(f"no job matches {options.only!r}")
    print(f"\n{table.summary(run)}")
    return run


def main() -> int:
    """The status is 1 if a result of ours was wrong. A missed target is only reported."""
    parser = _parser()
    args = parser.parse_args()
    if args.command == "report":
        runs = [Run.load(path) for path in args.results]
        print(*map(table.markdown, runs), sep="\n", end="")
        if args.chart:
            from .chart import draw  # Only this needs matplotlib.

            draw(runs[0], args.chart)
        return 0
    options = Options(**{f.name: getattr(args, f.name) for f in dataclasses.fields(Options)})
    if options.threads > machine.cores():
        parser.error(f"--threads is {options.threads}, but cores available: {machine.cores()}")
    run = _measure(args.command, options, args.every_peer)
    if args.json:
        run.save(args.json)
    return any(row.ours is None for row in run.rows)


if __name__ == "__main__":
    sys.exit(main())
