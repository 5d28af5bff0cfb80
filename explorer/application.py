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
from explorer.main_window import TITLE, MainWindow
from explorer.places import preferences
from resources import FOLDER
from widgets.opengl import surface_format
from widgets.theme import apply_theme, system_is_dark

_SWEEPS_PER_FULL_COLLECTION = 240


def run_application(file: Path | None, no_display: str) -> int:
    application = make_application(no_display)
    window = make_window()
    signal.signal(signal.SIGINT, lambda number, frame: window.close())
    QTimer.singleShot(0, window, lambda: window.open(file) if file else window.offer_recovery())
    status = application.exec()
    if not all(worker.join(0) for worker in window.workers()):
        os._exit(status)  # the projects are closed, and a normal exit would pull the rug from it
    return status


def make_application(no_display: str = "") -> QApplication:
    os.environ["QT_API"] = "pyside6"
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
        window.complain(describe(error))

    sys.excepthook = report
    window.show()
    return window


def _collect_garbage_on_this_thread(application: QApplication) -> None:
    """A Qt object freed on a worker thread crashes, and a full collection takes a tenth of a
    second, so young garbage goes often and the rest when nobody is looking."""
    gc.disable()
    sweeps = 0

    def collect() -> None:
        nonlocal sweeps
        sweeps += 1
        if sweeps > _SWEEPS_PER_FULL_COLLECTION and application.activeWindow() is None:
            sweeps = 0
            gc.collect()
        else:
            gc.collect(1)

    timer = QTimer(application, interval=250)
    timer.timeout.connect(collect)
    timer.start()
