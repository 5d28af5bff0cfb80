import gc
import logging
import random
import sys
import threading

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QFileDialog

from explorer.shell.application import make_application, make_window
from tests.explorer.driving import click, focus, settle


@pytest.fixture(scope="session")
def qapp():
    return QApplication.instance() or make_application()


@pytest.fixture
def open_window(qapp, caplog, monkeypatch):
    """Fails the test on an unexpected error, or on a thread or window that outlives it."""
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr("secrets.randbelow", random.Random(0).randrange)  # the same fresh seeds
    windows = []

    def opener():
        windows.append(window := make_window())
        window.resize(1280, 720)
        focus(window)
        return window

    yield opener
    for window in windows:
        window.close()
        assert all(worker.join(120) for worker in window.pages.workers())
        window.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    assert not [r.exc_info for r in caplog.get_records("call") if r.levelno >= logging.ERROR]
    assert not [t.name for t in threading.enumerate() if "_serve" in repr(getattr(t, "_target", 0))]
    assert not [widget for widget in qapp.topLevelWidgets() if widget.isVisible()]


@pytest.fixture
def window(open_window):
    return open_window()


@pytest.fixture
def answer(monkeypatch):
    """Sets what the next file dialog returns."""

    def with_path(path):
        for name in ("getOpenFileName", "getSaveFileName"):
            monkeypatch.setattr(QFileDialog, name, lambda *arguments: (str(path), ""))
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *arguments: str(path))
        return path

    return with_path


@pytest.fixture
def grow(window):
    """Paused on Border, with the paper's search and a seed that does not solve it."""
    from tests.samples import grow_recipe

    window.pages.with_grow(lambda grow: grow.start(grow_recipe(), run=False))
    settle(window)
    return window.pages.grow


@pytest.fixture(scope="session")
def kept_seeds():
    """A seed is shared while anything holds it, which spares each test from preparing it."""
    return {}


@pytest.fixture
def breed(window, monkeypatch, kept_seeds):
    monkeypatch.setattr("secrets.randbelow", lambda _: 1)
    click(window.start_page.cards["knight"])
    settle(window)
    kept_seeds["knight"] = window.pages.breed.phenotype.workspace.seed
    return window.pages.breed
