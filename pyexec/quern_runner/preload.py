"""Load what steps will need into the zygote, so that every jail shares it."""

import contextlib
import ctypes
import gc
import importlib
import os
import sys
import sysconfig
import warnings
from pathlib import Path

from quern_runner import rehearsal

# Imported ahead because steps often want them. Others can be imported in a step, at that step's cost.
MODULES = [
    "calendar",
    "collections",
    "concurrent.futures.thread",
    "csv",
    "dataclasses",
    "decimal",
    "fractions",
    "itertools",
    "math",
    "random",
    "statistics",
    "string",
    "textwrap",
    "zoneinfo",
    "_strptime",
    "encodings.utf_8_sig",
    "encodings.cp1252",
    "encodings.idna",
    "numpy.fft",
    "numpy.ma",
    "numpy.polynomial",
    "numpy.random",
    "numpy.rec",
    "pandas.core.arrays.arrow.extension_types",
    "pandas.core.methods.to_dict",
    "pandas.core.reshape.reshape",
    "pandas.io.formats.csvs",
    "pandas.io.formats.string",
    "scipy.cluster.hierarchy",
    "scipy.cluster.vq",
    "scipy.interpolate",
    "scipy.optimize",
    "scipy.signal",
    "scipy.spatial.distance",
    "statsmodels.stats.api",
    "statsmodels.tsa.api",
]


def load(*, all_extensions: bool) -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for name in MODULES:
            importlib.import_module(name)
    rehearsal.warm_zygote()
    if all_extensions:
        _map_extensions()
    sys.path.append("/work")
    gc.collect()
    # Frozen objects are never visited by the collector, which would otherwise copy their pages into each jail.
    gc.freeze()


def _map_extensions() -> None:
    """Map every compiled module without running it. A jail cannot map code, but can import what is mapped already."""
    for root in (sysconfig.get_path("platlib"), Path(os.__file__).with_name("lib-dynload")):
        for folder, children, names in os.walk(root):
            children[:] = [child for child in children if child not in ("tests", "__pycache__", "include")]
            for name in names:
                if name.endswith(".so") and not name.startswith(("_test", "_tkinter", "xx")):
                    with contextlib.suppress(OSError):  # It needs a library that is not installed.
                        ctypes.CDLL(f"{folder}/{name}")
