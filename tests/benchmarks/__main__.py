"""`make bench`: every speed and memory target, each beside a peer or baseline in the same run."""

import importlib
import subprocess
import sys

from tests.benchmarks import measuring

PARTS = [
    "start",
    "scoring",
    "paper",
    "search",
    "computing",
    "regeneration",
    "shapes",
    "sculpt",
    "steering",
    "projects",
    "library",
    "studies",
    "window",
    "memory",
    "scale",
    "commands",
    "stopping",
]
ON_REQUEST = ["ablation", "fuzz", "kills", "stress"]

wanted = sys.argv[1:] or PARTS
if unknown := set(wanted) - {*PARTS, *ON_REQUEST}:
    sys.exit(f"No benchmark {unknown.pop()}; there are {', '.join(PARTS + ON_REQUEST)}.")
if len(wanted) > 1:
    # A process each, so that one's memory and garbage do not count against another.
    sys.exit(
        max(subprocess.run([sys.executable, "-m", __package__, part]).returncode for part in wanted)
    )
part = importlib.import_module(f"{__package__}.{wanted[0]}")
print(f"\n== {wanted[0]}: {part.__doc__}", flush=True)
part.main()
sys.exit(bool(measuring.missed))
