"""What the figures were measured on."""

import os
import platform
import re
import subprocess
import sys
from pathlib import Path


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def describe() -> str:
    system = f"{platform.system()} {platform.machine()}"
    return f"{_processor()}, {cores()} of {os.cpu_count()} logical cores, {system}"


def _processor() -> str:
    if sys.platform == "darwin":
        command = ["sysctl", "-n", "machdep.cpu.brand_string"]
        return subprocess.check_output(command, text=True).strip()
    if sys.platform != "linux":
        return platform.processor()
    text = Path("/proc/cpuinfo").read_text()
    fields = dict(re.findall(r"^(.+?)[ \t]*: (.*)$", text, re.MULTILINE))
    # Virtual machines and Arm give vague names or none; the numbers identify the core.
    keys = "cpu family", "model", "CPU implementer", "CPU part"
    numbers = ", ".join(f"{key} {fields[key]}" for key in keys if key in fields)
    return f"{fields.get('model name', 'Processor')} ({numbers})"
