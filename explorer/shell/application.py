"""Sets the process up for a smooth window, and runs it."""

import gc
import logging
import os
import signal
import sys
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QMessageLogContext, Qt, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QIcon, QSurfaceFormat
from PySide6.QtWidgets import QApplication

from engine.errors import UserError, describe
from explorer.commands.stopping import stop_signals
from explorer.shell.heap import give_back_memory, share_heaps
from explorer.shell.main_window import TITLE, MainWindow
from explorer.workbench.places import preferences
from resources import FOLDER
from widgets.common.opengl import surface_format
from widgets.common.theme import apply_theme, system_is_dark

_SWEEPS_PER_FULL_COLLECTION, _SWEEPS_PER_TRIM = 40, 8
_FIRST_PAINT_MILLISECONDS = 50
_LARGE_IMPORT = 20


def run_application(file: Path | None, no_display: str) -> int:
    application = make_application(no_display)
    window = make_window()
    for number in stop_signals():
        signal.signal(number, lambda number, frame: QTimer.singleShot(0, window.quit_unasked))

    def begin() -> None:
        if file:
            window.open(file)
        else:
            window.offer_recovery()
            window.pages.preload()

    QTimer.singleShot(_FIRST_PAINT_MILLISECONDS, window, begin)
    status = application.exec()
    if not all(worker.join(0) for worker in window.pages.workers()):
        os._exit(status)  # the projects are closed, and a normal exit would pull the rug from it
    return status


def make_application(no_display: str = "") -> QApplication:
    os.environ["QT_API"] = "pyside6"
    share_heaps()
    sys.setswitchinterval(0.0005)  # halves how late a busy worker makes the window's timers
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontCreateNativeWidgetSiblings)
    QSurfaceFormat.setDefaultFormat(surface_format())

    def explain_failure(kind: QtMsgType, context: QMessageLogContext, text: str) -> None:
        if kind == QtMsgType.QtFatalMsg:  # Qt would abort, with a core dump
            print(
                f"cppn-explorer: {no_display} If there is one, `make setup` "
                "installs Qt's libraries.",
                file=sys.stderr,
            )
            os._exit(1)

    qInstallMessageHandler(explain_failure)
    application = QApplication([TITLE])
    qInstallMessageHandler(None)
    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(str(FOLDER / "icon.svg")))
    _collect_garbage_on_this_thread(application)
    return application


def make_window() -> MainWindow:
    theme = preferences().value("theme")
    apply_theme(theme == "dark" if theme else system_is_dark())
    window = MainWindow()

    def report(
        kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        if not isinstance(error, UserError | OSError):
            logging.getLogger(__name__).error("An action failed", exc_info=error)
        window.banner.complain(describe(error))

    sys.excepthook = report
    window.show()
    return window


def _collect_garbage_on_this_thread(application: QApplication) -> None:
    """A Qt object freed on a worker thread crashes. The libraries' 400,000 objects would make a
    full collection take a quarter of a second, so they are set aside as they are imported."""
    gc.disable()
    sweeps = modules = 0

    def collect() -> None:
        nonlocal sweeps, modules
        sweeps += 1
        if len(sys.modules) > modules + _LARGE_IMPORT:
            modules = len(sys.modules)
            gc.freeze()
        else:
            gc.collect(1 if sweeps % _SWEEPS_PER_FULL_COLLECTION else 2)

        if sweeps % _SWEEPS_PER_TRIM == 0:
            give_back_memory()

    timer = QTimer(application, interval=250)
    timer.timeout.connect(collect)
    timer.start()
