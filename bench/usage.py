"""Reads what a finished child process used, from the figures that `os.wait4` gives."""

import sys
from resource import struct_rusage


def processor_seconds(usage: struct_rusage) -> float:
    """Returns its processor time, in its own code and in the kernel."""
    return usage.ru_utime + usage.ru_stime


def peak_mebibytes(usage: struct_rusage) -> float:
    """Returns its peak memory. macOS counts that in bytes, and Linux in KiB."""
    units_in_a_mebibyte = 2**20 if sys.platform == "darwin" else 2**10
    return usage.ru_maxrss / units_in_a_mebibyte
