import importlib.util
import json
import math
import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from engine import kernels
from engine.compiling import ahead
from engine.progress import Cancelled
from resources import FOLDER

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


def test_the_list_of_kernels_is_up_to_date(tmp_path):
    """If not, run scripts/record_kernels.py."""
    command = [sys.executable, "-m", "scripts.record_kernels", tmp_path / "kernels.json"]
    subprocess.run(command, cwd=FOLDER.parent, check=True)
    assert json.loads((tmp_path / "kernels.json").read_text()) == ahead.catalogue()


_FIRST_START = """
from engine.compiling import ahead
from engine.cppn.network import slot_values
from engine.evolution.species import _assign
ahead.catalogue()["uses"]["small"] = [
    "engine.cppn.network:slot_values", "engine.evolution.species:_assign"
]
print(len(ahead.uncompiled(["small"])))
ahead.load(["small"])
print(*(len(each.stats.cache_hits) for each in (slot_values, _assign)))
print(len(ahead.uncompiled(["own paper"])))
"""


def test_only_what_is_asked_for_is_compiled_and_in_other_processes(tmp_path):
    (tmp_path / "engine.py").write_text("raise SystemExit('a file of the user ran')")
    command = [sys.executable, "-P", "-c", _FIRST_START]
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path), "PYTHONPATH": str(FOLDER.parent)}
    printed = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
    assert printed.split() == ["2", "1", "1", "3"]


def test_a_cancel_ends_the_compiling_processes(tmp_path, monkeypatch):
    def cancel(share):
        started.extend(set(psutil.Process().children()) - others)
        raise Cancelled

    others, started = set(psutil.Process().children()), []
    monkeypatch.setattr(ahead, "mark_of", lambda name: tmp_path / name)
    monkeypatch.setattr(ahead, "_tried", set())
    with pytest.raises(Cancelled):
        ahead.compile_ahead(["sculpt"], cancel)
    assert started and not any(process.is_running() for process in started)
    assert ahead.uncompiled(["sculpt"])


def test_a_kernel_follows_a_constant_from_a_file_without_kernels(tmp_path):
    engine = tmp_path / "engine"
    (engine / "far").mkdir(parents=True)
    shutil.copytree(Path(ahead.__file__).parent, engine / "compiling")
    for name in ("__init__", "kernels"):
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
