"""The window fits small screens, and its controls hold still, in a wide font and in a tall one."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRect
from PySide6.QtGui import QFont, QFontDatabase, QImage
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QComboBox,
    QScrollArea,
    QSlider,
    QSplitter,
    QWidget,
)

from tests.explorer.driving import click, pause, press, settle

_SLACK = 15
_SIZES = pytest.mark.parametrize("size", [(1280, 720), (853, 450)], ids=["100%", "150%"])


@pytest.fixture(params=["DejaVu Sans", "Noto Sans"])
def window(request, qapp, open_window):
    if not QFontDatabase.hasFamily(request.param):
        pytest.skip(f"{request.param} is not installed")
    usual = qapp.font()
    qapp.setFont(QFont(request.param, 9))
    window = open_window()
    assert window.start_page.library.shelf.fontInfo().family() == request.param
    yield window
    qapp.setFont(usual)


def places(area):
    """Of the controls on show in it."""
    pause(60)
    return {
        control: QRect(control.mapTo(area.window(), QPoint()), control.size())
        for control in area.findChildren(QWidget)
        if isinstance(control, QAbstractButton | QAbstractSpinBox | QComboBox | QSlider)
        and control.isVisible()
    }


def moved(before, area):
    return [
        (control.accessibleName() or control, before[control], place)
        for control, place in places(area).items()
        if before.get(control, place) != place
    ]


def test_it_fits_1280_by_720_at_150_percent_with_everything_open(window, breed, grow):
    window.resize(853, 450)
    settle(window)
    for workbench in (breed, grow):
        window.pages.show_page(workbench)
        window.banner.say("A remark.")
        workbench.network.graph.select(0)
        settle(window)
        assert not workbench.setup.isVisible()
        press("F9")
        workbench.network.editor.bias.box.setValue(3)
        for tab in range(workbench.tabs.count()):
            workbench.tabs.setCurrentIndex(tab)
            settle(window)
            assert workbench.setup.isVisible() and window.size().toTuple() == (853, 450)
            assert window.minimumSizeHint().height() <= 450 - _SLACK


@_SIZES
def test_the_print_form_holds_still_whatever_the_verdict(window, breed, size):
    window.resize(*size)
    printing = breed.phenotype.printing
    breed.tabs.setCurrentWidget(printing)
    settle(window)
    before, check = places(window.centralWidget()), breed.phenotype.look.check
    worst = check._replace(
        first_layer=check.first_layer._replace(is_balanced=False),
        thin=np.ones(1, bool),
        measures=check.measures._replace(size=(1, 1, 1), parts=3),
    )
    for each in (None, worst._replace(notes=["A long note. " * 40]), None, check, worst):
        printing.show_check(each)
        with window.pages.activity.showing("Checking the print"):
            assert not moved(before, window)
    assert all(
        control.visibleRegion().boundingRect() == control.rect() for control in places(printing)
    )
    if size == (1280, 720):
        assert printing.verdict.visibleRegion().boundingRect() == printing.verdict.rect()


def test_the_gene_editor_holds_still_through_an_edit(window, grow):
    network = grow.network
    network.graph.select(grow.desk.genome.links[0][:2])
    settle(window)
    panels = grow.findChild(QSplitter, "grow")
    panels.moveSplitter(panels.width(), 2)
    before = places(network)
    network.editor.weight.box.setValue(3)
    settle(window)
    assert network.admit_button.isVisible() and not moved(before, network)


def test_the_gene_editor_holds_still_whatever_its_picture(window, grow):
    grow.network.graph.select(0)
    settle(window)
    editor = grow.network.editor
    before = places(editor)
    editor.show_picture(QImage(30, 10, QImage.Format.Format_RGB32), "A wide one")
    assert not moved(before, editor)


def test_a_banner_moves_neither_the_print_form_nor_grows_controls(window, breed, grow):
    breed.tabs.setCurrentWidget(breed.phenotype.printing)
    grow.network.graph.select(0)
    for workbench in (breed, grow):
        window.pages.show_page(workbench)
        settle(window)
        before = places(workbench)
        for change in (lambda: window.banner.say("A remark."), window.banner.hide):
            change()
            assert not moved(before, workbench)


def test_a_scroll_bar_moves_no_setting(window, grow):
    window.resize(1280, 600)
    before, bar = places(grow.setup), grow.setup.findChild(QScrollArea).verticalScrollBar()
    assert not bar.maximum()
    click(grow.setup.fold.toggle)
    assert not moved(before, grow.setup) and bar.maximum()


def test_the_toolbar_holds_still_as_run_becomes_pause(window, grow):
    toolbar = grow.controls.pacing.parent()
    before = places(toolbar)
    press("Ctrl+R")
    assert grow.controls.run.text() == "Pause" and not moved(before, toolbar)
