"""Prints the bytes by which a fit raises this process's peak: python_fit.py FILE.h5ad METHOD."""

import re
import sys
from pathlib import Path

import h5py

import cosift


def status_bytes(key: str) -> int:
    return 1024 * int(re.findall(key + r":\s*(\d+)", Path("/proc/self/status").read_text())[0])


if __name__ == "__main__":
    with h5py.File(sys.argv[1]) as file:
        x, y = file["X"][:], file["obs/label/codes"][:]
    before = status_bytes("VmRSS")
    cosift.Classifier(sys.argv[2], progress=False).fit(x, y)
    print(status_bytes("VmHWM") - before)
