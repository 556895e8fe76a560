"""usage: run.py [KERNEL...]

Times Nam, Numba, Taichi and Warp on the CPU. Each system runs each kernel in a new process with empty caches, and its
result must agree with Nam's. A first compile lasts from the end of the imports to the first result of a tiny problem.
"""

import importlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from problems import PROBLEMS

SYSTEMS = ("nam", "numba", "taichi", "warp")
TINY = 8
Times = dict[str, float]


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def best_seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """Of at least five rounds, and of as many as fit in 0.3 s."""
    times: list[float] = []
    while len(times) < 5 or sum(times) < 0.3:
        times.append(seconds_of(lambda: [work() for _ in range(repeats)]))
    return min(times) / repeats


def measure(system_name: str, name: str, folder: Path, only_compiles: bool) -> Times:
    system = importlib.import_module(f"with_{system_name}")
    make, size = PROBLEMS[name]

    def adopted(arguments: tuple[Any, ...]) -> list[Any]:
        return [system.adopt(each) if isinstance(each, np.ndarray) else each for each in arguments]

    tiny = make(TINY)
    began = time.perf_counter()
    system.start()
    times = {"start": time.perf_counter() - began}
    kernel, few = getattr(system, name)(), adopted(tiny)
    kernel(*few)
    times["compile"] = time.perf_counter() - began
    if only_compiles:
        return times
    if name == "saxpy":
        times["launch"] = best_seconds(lambda: kernel(*few), 1000)
    large = make(size)
    many = adopted(large)
    kernel(*many)
    np.save(folder / "result.npy", large[-1])
    return times | {"run": best_seconds(lambda: kernel(*many))}


def measure_apart(system: str, name: str, folder: Path, *options: str) -> Times:
    caches = dict.fromkeys(("XDG_CACHE_HOME", "WARP_CACHE_PATH", "NUMBA_CACHE_DIR"), str(folder))
    environment = os.environ | caches | {"TI_SKIP_VERSION_CHECK": "ON"}
    command = [sys.executable, __file__, "--one", system, name, str(folder), *options]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if result.returncode:
        sys.exit(f"{system} failed on {name}:\n{result.stderr}")
    return dict(json.loads(result.stdout.splitlines()[-1]))


def compare(name: str) -> dict[str, Times]:
    """Under fast math, a few points of a fractal may go either way."""
    times, results = {}, {}
    for system in SYSTEMS:
        with tempfile.TemporaryDirectory() as folder:
            times[system] = measure_apart(system, name, Path(folder))
            results[system] = np.load(Path(folder) / "result.npy")
            if system == "nam":
                times[system]["cached"] = measure_apart(system, name, Path(folder), "--again")["compile"]
        if np.isclose(results[system], results["nam"], rtol=1e-3, atol=1e-2).mean() < 0.998:
            sys.exit(f"{system} and nam disagree on {name}")
    return times


def main(names: list[str]) -> None:
    heads = "".join(f"{system:>9}" for system in SYSTEMS)
    print(f"{'':14}{'run, ms':>36}{'':9} |{'first compile, ms':>36} |")
    print(f"{'':14}{heads}{'speed':>9} |{heads} |   cached")
    rows, speeds = {}, []
    for name in names:
        times = rows[name] = compare(name)
        speeds.append(min(times[peer]["run"] for peer in SYSTEMS[1:]) / times["nam"]["run"])
        runs = "".join(f"{1e3 * times[system]['run']:9.2f}" for system in SYSTEMS)
        compiles = "".join(f"{1e3 * times[system]['compile']:9.0f}" for system in SYSTEMS)
        print(f"{name:14}{runs}{speeds[-1]:8.2f}x |{compiles} |{1e3 * times['nam']['cached']:9.1f}", flush=True)

    def means(of: Callable[[Times], float]) -> str:
        each = [statistics.geometric_mean(of(times[system]) for times in rows.values()) for system in SYSTEMS]
        return "".join(f"{1e3 * mean:9.0f}" for mean in each)

    print(f"{'geometric mean':50}{statistics.geometric_mean(speeds):8.2f}x |{means(lambda times: times['compile'])} |")
    print(f"{'  without ti.init, wp.init and opening the device':59} |{means(lambda t: t['compile'] - t['start'])} |")
    if "saxpy" in rows:
        print(f"{'launch, us':14}" + "".join(f"{1e6 * rows['saxpy'][system]['launch']:9.1f}" for system in SYSTEMS))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--one"]:
        print(json.dumps(measure(sys.argv[2], sys.argv[3], Path(sys.argv[4]), "--again" in sys.argv)))
    elif set(sys.argv[1:]) <= set(PROBLEMS):
        main(sys.argv[1:] or list(PROBLEMS))
    else:
        sys.exit(f"{__doc__}\nThe kernels are {', '.join(PROBLEMS)}.")
