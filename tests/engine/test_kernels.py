import importlib.util
import math
import os
import shutil
import subprocess
import sys
from pathlib import Path

from engine import kernels
from engine.compiling.cache import cache_folder, share_compiled
from engine.cppn import network
from engine.projects.run import Run
from tests.samples import advanced, grow_recipe

_SOURCE = """
from engine.kernels import approximate_kernel, kernel

@kernel
def exact(x):
    return x / math.sqrt(2 * math.pi)

@approximate_kernel
def caller(x):
    return exact(x)
"""


def test_an_exact_kernel_stays_exact_when_an_approximate_one_calls_it_first(tmp_path, monkeypatch):
    monkeypatch.setattr(kernels, "cache_folder", lambda source: tmp_path)
    (source := tmp_path / "pair.py").write_text("import math" + _SOURCE)
    spec = importlib.util.spec_from_file_location("pair", source)
    spec.loader.exec_module(pair := importlib.util.module_from_spec(spec))
    pair.caller(1.0)
    xs = [n / 7 for n in range(1000)]
    assert [pair.exact(x) for x in xs] == [x / math.sqrt(2 * math.pi) for x in xs]


def test_the_cache_is_where_its_progress_is_counted():
    with Run.start(grow_recipe(method="fast")) as run:
        advanced(run, 1)
    assert network.network_at.stats.cache_path.startswith(str(cache_folder(Path(network.__file__))))
    assert share_compiled("automata", since=0) > 0.5 > share_compiled("automata", since=math.inf)


def test_a_kernel_follows_a_constant_from_a_file_without_kernels(tmp_path):
    engine = tmp_path / "engine"
    (engine / "far").mkdir(parents=True)
    for name in ("__init__", "kernels", "kernel_cache"):
        shutil.copy(Path(kernels.__file__).with_name(f"{name}.py"), engine)
    (engine / "near.py").write_text("from engine.far import (\n    units,\n)\nUNIT = units.UNIT\n")
    (engine / "user.py").write_text(
        "from engine.kernels import kernel\nfrom engine.near import UNIT\n"
        "@kernel\ndef unit():\n    return UNIT\n"
    )
    script = "from engine.user import unit; print(unit(), len(unit.stats.cache_hits))"

    def compiled_with(unit):
        (engine / "far" / "units.py").write_text(f"UNIT = {unit}")
        environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
        command = [sys.executable, "-B", "-c", script]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    assert [compiled_with(unit) for unit in (1, 2, 1)] == [["1", "0"], ["2", "0"], ["1", "1"]]
