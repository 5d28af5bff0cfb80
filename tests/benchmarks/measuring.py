import resource
import statistics
import sys
import time

missed = []


def timed(work, repeats=1):
    """The median seconds."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def peak_megabytes(who=resource.RUSAGE_SELF):
    return resource.getrusage(who).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def show(name, figures, met=None):
    if met is not None and not met:
        missed.append(name)
    print(f"{name:<46} {figures}{'' if met is None else '  ok' if met else '  MISSED'}", flush=True)


def compare(name, ours, peer, least):
    show(
        name,
        f"{duration(ours)} against {duration(peer)}: {peer / ours:,.1f}× (target {least}×)",
        peer / ours >= least,
    )


def within(name, seconds, most):
    show(name, f"{duration(seconds)} (target {duration(most)})", seconds <= most)
