import importlib.util
import math

from engine import kernels
from engine.cppn.network import network_at
from engine.kernel_cache import cache_folder, share_compiled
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
    monkeypatch.setattr(kernels, "cache_folder", lambda package: tmp_path)
    (source := tmp_path / "pair.py").write_text("import math" + _SOURCE)
    spec = importlib.util.spec_from_file_location("pair", source)
    spec.loader.exec_module(pair := importlib.util.module_from_spec(spec))
    pair.caller(1.0)
    xs = [n / 7 for n in range(1000)]
    assert [pair.exact(x) for x in xs] == [x / math.sqrt(2 * math.pi) for x in xs]


def test_the_cache_is_where_its_progress_is_counted():
    with Run.start(grow_recipe(method="fast")) as run:
        advanced(run, 1)
    assert network_at.stats.cache_path.startswith(str(cache_folder("cppn")))
    assert share_compiled("automata", since=0) > 0.5 > share_compiled("automata", since=math.inf)
