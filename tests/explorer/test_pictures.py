import io
import threading

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QSpinBox

from engine.automata.files.pattern_files import read_pattern
from engine.automata.files.raster import conversion
from engine.automata.patterns import STATE_COLOURS, ColourPicture
from explorer.grow.setup.drawings import AS_START
from explorer.workbench import places
from tests.explorer.driving import (
    LEFT,
    RIGHT,
    click,
    drag,
    focus,
    menu_action,
    press,
    settle,
    until,
)
from widgets.automata.pattern_editor import PatternEditor
from widgets.common.images import image_of


def ball():
    """Shaded, on white."""
    y, x = np.mgrid[-60:60, -80:80]
    pixels = np.dstack([120 + 2 * x, 120 + 2 * y, 0 * x + 40]).astype(np.uint8)
    pixels[x**2 + y**2 > 50**2] = 255
    return pixels


@pytest.fixture
def photo(tmp_path):
    Image.fromarray(ball()).save(tmp_path / "ball.png")
    return tmp_path / "ball.png"


@pytest.fixture
def started(grow):
    """What the editor hands over, in place of a run."""
    answers = []
    grow.drawings.accepted.disconnect()
    grow.drawings.accepted.connect(lambda use, pattern: answers.append((use, pattern)))
    yield answers
    QApplication.clipboard().clear()


def editor_of(window):
    settle(window)
    (editor,) = [each for each in window.findChildren(PatternEditor) if each.isVisible()]
    focus(editor)
    return editor


def choose(editor, box, *keys):
    box.setFocus()
    press(*keys)
    until(lambda: not editor.is_reading, 20)


def drop(window, data):
    how = Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(window, entering := QDragEnterEvent(QPointF(9, 9), *how))
    assert entering.isAccepted()
    QApplication.sendEvent(window, QDropEvent(QPointF(9, 9), *how))


def test_enter_starts_regeneration_in_full_colour(window, started, photo, answer):
    answer(photo)
    press("Ctrl+O")
    assert "Scaled from 160×120 pixels to 32×32 cells" in editor_of(window).notes.text()
    press("Return")
    assert started == [("regeneration", read_pattern(photo, in_colour=True).pattern)]


def test_enter_waits_for_the_side_that_was_typed(window, started, photo, monkeypatch):
    window.open(photo)
    editor, threads, convert = editor_of(window), [], conversion.convert
    monkeypatch.setattr(
        conversion,
        "convert",
        lambda *given: threads.append(threading.get_ident()) or convert(*given),
    )
    editor.controls.side.setFocus()
    press("Ctrl+A", "2", "0", "Return")
    until(lambda: started, 20)
    assert started[0][1].shape == (20, 20) and threading.get_ident() not in threads


def test_another_goal_merges_the_colours(window, started, photo):
    window.open(photo)
    editor = editor_of(window)
    choose(editor, editor.goal, "Down")
    assert editor.cells.frame.max() == 7 and "for 8 states" in editor.notes.text()
    choose(editor, editor.goal, "Up")
    assert editor.cells.frame.shape == (32, 32, 4)
    choose(editor, editor.controls.colours, "End", "Up")
    click(editor.start)
    assert started[0][0] == "regeneration" and started[0][1].states == 3


def test_the_background_is_picked_with_a_click(window, started, tmp_path):
    stripes = np.array([[(200, 0, 0), (0, 0, 200), (0, 99, 0)]] * 2, np.uint8)
    Image.fromarray(stripes).save(tmp_path / "flag.png")
    window.open(tmp_path / "flag.png")
    editor = editor_of(window)
    choose(editor, editor.controls.background, "End")
    press("Escape")
    assert editor.isVisible() and editor.controls.background.currentText() == "Automatic"
    choose(editor, editor.controls.background, "End")
    drag(editor.cells, editor.cells.box_of(0, 1).center(), editor.cells.box_of(0, 2).center())
    press("Return")
    until(lambda: started, 20)
    assert started[0][1].rows == ("102", "102") and started[0][1].palette[0] == "#0000c8"


def test_paint_outlives_other_readings_and_a_cancel(window, started, photo):
    window.open(photo)
    editor = editor_of(window)
    click(editor.cells, editor.cells.box_of(0, 0))
    click(editor.cells, editor.cells.box_of(16, 16), RIGHT)
    painted = editor.cells.frame.copy()
    assert painted[0, 0, 3] == 255 and not painted[16, 16].any()
    choose(editor, editor.goal, "Down")
    assert editor.cells.frame[0, 0] and not editor.cells.frame[16, 16]
    choose(editor, editor.goal, "Up")
    choose(editor, editor.controls.side, "PgDown")
    assert editor.cells.frame.shape == (22, 22, 4) and editor.cells.frame[0, 0, 3] == 255
    editor.cells.setFocus()
    press("Ctrl+Z", "Escape")
    window.open(places.recent_projects()[0])
    editor_of(window)
    press("Return")
    assert np.array_equal(started[0][1].pixels, painted)


@pytest.mark.parametrize(
    ("key", "use", "row"), [("Home", "regeneration", "11"), ("End", AS_START, "33")]
)
def test_a_drawing_in_one_colour_has_two_states(window, grow, started, key, use, row):
    menu_action(window, "Draw a pattern").trigger()
    editor = editor_of(window)
    next(b for b in editor.findChildren(type(editor.start)) if b.text() == "Clear").click()
    press("3")
    until(lambda: editor._palette.state == 3, 5)
    drag(editor.cells, editor.cells.box_of(0, 0).center(), editor.cells.box_of(0, 1).center())
    choose(editor, editor.goal, key)
    click(editor.start)
    ((given, pattern),) = started
    assert given == use and pattern.rows[0] == row + "0000"
    assert pattern.palette == (() if use == AS_START else ("", STATE_COLOURS[3]))
    kept = places.recent_projects()[0]
    grow.drawings.release(pattern)
    assert not kept.exists() and not grow.drawings.unused


def test_a_pasted_picture_is_kept_whole(window, grow, started):
    next(box for box in grow.findChildren(QComboBox) if box.isVisible()).setFocus()
    QApplication.clipboard().setImage(image_of(ball()))
    press("Ctrl+V")
    assert editor_of(window).cells.frame.shape == (32, 32, 4)
    press("Escape")
    assert np.array_equal(Image.open(places.recent_projects()[0]), ball())


@pytest.mark.parametrize("text", ["\t1\t\r\n\t\t1\r\n1\t1\t1\r\n", "x = 3, y = 3\nbo$2bo$3o!"])
def test_pasted_text_comes_before_its_picture(window, started, text):
    data = QMimeData()
    data.setText(text)
    data.setImageData(image_of(ball()))
    QApplication.clipboard().setMimeData(data)
    menu_action(window, "Paste").trigger()
    editor_of(window)
    press("Return")
    assert started[0][1].rows == ("010", "001", "111")


def test_pasting_into_the_editor_keeps_its_drawing(window, started, photo):
    menu_action(window, "Draw a pattern").trigger()
    editor = editor_of(window)
    click(editor.cells, editor.cells.box_of(0, 0))
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(photo)])
    QApplication.clipboard().setMimeData(data)
    editor.goal.setFocus()
    press("Ctrl+V")
    assert editor_of(window).cells.frame.shape == (32, 32, 4)
    press("Escape")
    assert read_pattern(places.recent_projects()[0]).pattern.rows[0] == "111110"


def test_a_text_field_keeps_its_paste(window, grow, started):
    QApplication.clipboard().setText("11")
    field = QSpinBox(grow)
    field.show()
    field.setFocus()
    field.selectAll()
    QTest.keyClick(field, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    settle(window)
    assert field.cleanText() == "11" and not window.findChildren(PatternEditor)


@pytest.mark.parametrize(("text", "cause"), [("", "nothing to paste"), ("hello", "not a pattern")])
def test_a_useless_paste_says_so(window, text, cause):
    QApplication.clipboard().setText(text)
    press("Ctrl+V")
    settle(window)
    assert cause in window.banner.text and not places.recent_projects()


@pytest.mark.parametrize("kind", ["file", "image", "bytes"])
def test_a_picture_can_be_dropped(window, started, photo, kind):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(photo) if kind == "file" else QUrl("about:blank")])
    if kind == "image":
        data.setImageData(image_of(ball()))
    elif kind == "bytes":
        Image.fromarray(ball()).save(content := io.BytesIO(), "JPEG")
        data.setData("image/jpeg", content.getvalue())
    drop(window, data)
    editor_of(window)
    press("Return")
    assert isinstance(started[0][1], ColourPicture)
