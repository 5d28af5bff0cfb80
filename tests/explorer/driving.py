"""Drives the real window with mouse and key events."""

import os
import tempfile
import time
from contextlib import contextmanager
from itertools import chain, repeat

from PySide6.QtCore import QEvent, QEventLoop, QPointF, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu

from engine.compiling.ahead import is_known
from engine.projects.autosaves import HOME_VARIABLE
from explorer.shell.application import make_application, make_window
from widgets.common.keys import shortcut_for

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton


def pause(milliseconds):
    """Unlike QTest.qWait, this lets the worker threads run."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop, loop.quit)
    loop.exec()


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    waits = chain([2] * 100, repeat(15))  # a long wait is not to take a core from the work
    while not condition():
        assert time.monotonic() < deadline, "the window never got there"
        pause(next(waits))


def settle(window):
    def quiet():
        grow, breed = window.pages.grow, window.pages.breed
        return (
            all(worker.idle for worker in window.pages.workers())
            and (not breed or breed.phenotype.settled)
            and not (grow and grow.phenotype.view.is_playing_once)
        )

    until(lambda: quiet() and (pause(30) or quiet()))


def focus(window):
    window.activateWindow()
    until(window.isActiveWindow, 10)


def click(widget, at=None, button=LEFT):
    """`at` is a point or a box in the widget."""
    widget = (
        widget.viewport() if hasattr(widget, "viewport") else getattr(widget, "plotter", widget)
    )
    point = (
        widget.rect().center()
        if at is None
        else QPointF(at.center() if hasattr(at, "center") else at).toPoint()
    )
    QTest.mouseClick(widget, button, pos=point)


def drag(widget, start, *points):
    QTest.mousePress(widget, LEFT, pos=QPointF(start).toPoint())
    for point in points:
        QTest.mouseMove(widget, QPointF(point).toPoint())
    QTest.mouseRelease(widget, LEFT, pos=QPointF(points[-1]).toPoint())


def pixel_of(scene, point):
    """Where a 3D view shows a point of the workspace."""
    renderer = scene.renderers[0]
    renderer.SetWorldPoint(*point, 1)
    renderer.WorldToDisplay()
    (x, y, _), (width, height) = renderer.GetDisplayPoint(), renderer.GetSize()
    return QPointF(x / width * scene.width(), (1 - y / height) * scene.height())


def press(*keys):
    for key in keys:
        combination = shortcut_for(key)[0]
        target = QApplication.focusWidget() or QApplication.activeWindow()
        QTest.keyClick(target, combination.key(), combination.keyboardModifiers())


def click_tool(window, action):
    click(next(owner for owner in action.associatedObjects() if owner.inherits("QToolButton")))


def menu_action(window, text):
    menus = window.menuBar().findChildren(QMenu)
    return next(
        action
        for menu in menus
        for action in menu.actions()
        if action.text().replace("&", "").startswith(text)
    )


def compile_until(done, monkeypatch):
    """As if the cache were empty, and compiling took until that event. Returns what is begun."""
    begun = []

    def compile_ahead(uses, progress, **limits):
        begun.append(uses)
        while not done.wait(0.01):
            progress(0.5)

    def uncompiled(uses):
        return [] if done.is_set() else [use for use in uses if is_known(use)]

    monkeypatch.setattr("explorer.workbench.compiler.uncompiled", uncompiled)
    monkeypatch.setattr("explorer.workbench.compiler.compile_ahead", compile_ahead)
    return begun


@contextmanager
def open_window():
    """For a benchmark or a script; tests have a fixture."""
    with tempfile.TemporaryDirectory() as home:
        os.environ[HOME_VARIABLE] = home
        application, window = make_application(), make_window()
        window.resize(1280, 720)
        focus(window)
        yield window
        window.close()
        assert all(worker.join(60) for worker in window.pages.workers())
        application.sendPostedEvents(None, QEvent.Type.DeferredDelete)
