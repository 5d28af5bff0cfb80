import numpy as np
import pytest
import trimesh
from PIL import Image
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QInputDialog, QMenu

from engine.cppn.genome_file import write_genome
from explorer.workbench import dialogs
from tests.explorer.driving import (
    LEFT,
    click,
    click_tool,
    drag,
    menu_action,
    pause,
    press,
    settle,
    until,
)
from tests.samples import DATA, REPLICA, painted_ball, snowman
from widgets.common import opengl


def head(breed):
    return breed.session.snapshot.head


def choose_and_breed(window, *tiles):
    gallery = window.pages.breed.gallery
    parents = [gallery.tiles[tile] for tile in tiles]
    for tile in tiles:
        click(gallery, gallery.box_of(tile))
    press("Return")
    settle(window)
    return parents


def drop(window, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    details = Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier
    for event in (
        QDragEnterEvent(QPointF(400, 300), *details),
        QDropEvent(QPointF(400, 300), *details),
    ):
        QApplication.sendEvent(window, event)


def pixels(widget):
    """From the screen, as a view can draw its framebuffer and still show nothing."""
    pause(150)
    corner, window = widget.mapTo(widget.window(), QPoint()), widget.window()
    image = (
        window.screen()
        .grabWindow(window.winId(), *corner.toTuple(), *widget.size().toTuple())
        .toImage()
    )
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4).astype(int)


def test_from_a_dropped_mesh_to_an_export(window, answer, tmp_path):
    snowman().export(tmp_path / "Snowman.STL", "stl")
    native = window.winId()
    drop(window, tmp_path / "Snowman.STL")
    settle(window)
    assert window.winId() == native
    breed = window.pages.breed
    blue, _, red, _ = np.moveaxis(pixels(breed.gallery), -1, 0)
    tiles = [
        tile for band in np.array_split(red - blue, 4) for tile in np.array_split(band, 4, axis=1)
    ]
    assert (tiles[0] < -30).mean() > 0.1 and all((tile > 30).mean() > 0.08 for tile in tiles[1:])
    for generation in (2, 3, 4):
        parents = choose_and_breed(window, 2, 7)
        assert (
            head(breed).generation.number == generation
            and list(breed.gallery.tiles[-2:]) == parents
        )
    answer(tmp_path / "child")
    press("Ctrl+E")
    settle(window)
    assert (
        "watertight" in window.banner.text and trimesh.load_mesh(tmp_path / "child.stl").is_volume
    )

    before = head(breed)
    (tmp_path / "cut.stl").write_bytes((tmp_path / "Snowman.STL").read_bytes()[:5000])
    drop(window, tmp_path / "cut.stl")
    settle(window)
    assert "cut short" in window.banner.text and head(breed) is before


def test_keys_history_branches_and_favourites(window, breed):
    first = head(breed)
    press("Right", "Down", "Ctrl+D", "Space", "Return")
    settle(window)
    favourite, second = first.individuals[5], head(breed)
    assert second.generation.chosen == breed.session.snapshot.favourites == (favourite.id,)
    press("Alt+Left")
    settle(window)
    assert head(breed) == first and list(breed.desk.parents) == [favourite.id]
    press("Ctrl+M")
    settle(window)
    assert head(breed).generation.number == 1 and head(breed).individuals[-1] == favourite
    press("Ctrl+Z")
    settle(window)
    [other] = choose_and_breed(window, 1)
    lineage = breed.family.lineage
    breed.tabs.setCurrentWidget(breed.family.lineage_page)
    settle(window)
    assert {favourite.id, other.id} <= lineage.pedigree.places.keys()
    click(lineage, lineage.box_of(favourite.id))
    click(breed.family.branch)
    settle(window)
    assert head(breed) == first and list(breed.desk.parents) == [favourite.id]


def test_the_viewer(window, breed):
    phenotype = breed.phenotype
    click(breed.gallery, breed.gallery.box_of(15))  # a relief, which a ghost shows through all over
    settle(window)
    assert "cm³ · 1 part" in phenotype.measures.text()
    pictures = [pixels(phenotype.viewer)]
    for change in (
        lambda: press("Ctrl+H"),
        lambda: phenotype.cut.setValue(50),
        lambda: press("Ctrl+U"),
        lambda: drag(phenotype.viewer.plotter, QPointF(50, 50), QPointF(150, 60)),
    ):
        change()
        settle(window)
        pictures.append(pixels(phenotype.viewer))
        assert (pictures[-1] != pictures[-2]).mean() > 0.002
    breed.tabs.setCurrentWidget(phenotype.printing)
    settle(window)
    assert "It stands" in phenotype.printing.verdict.text()


def test_editing_a_shape(window, breed):
    breed.tabs.setCurrentIndex(2)
    network, volume = breed.network, breed.phenotype.look.surface.mesh.volume
    settle(window)
    click(network.graph, network.graph.centre_of(3))
    network.editor.bias.box.setFocus()
    press("Ctrl+A", "0", ".", "3", "Return")
    settle(window)
    assert breed.phenotype.look.surface.mesh.volume > 1.1 * volume
    assert network.editor.picture.image.width() == 192 and head(breed).generation.number == 1
    press("Ctrl+Return")
    settle(window)
    assert breed.gallery.tiles[-1].genome.nodes[3].bias == 0.3


def test_settings_apply_and_the_up_axis_starts_afresh(window, breed):
    breed.setup.detail.widget("resolution").setValue(20)
    settle(window)
    assert breed.phenotype.workspace.resolution == 20 and head(breed).generation.number == 1
    tall = np.ptp(breed.phenotype.workspace.seed.solid.mesh.vertices, axis=0).argmax()
    breed.setup.up.widget("up").setFocus()
    press("Down")
    settle(window)
    assert (tall, np.ptp(breed.phenotype.workspace.seed.solid.mesh.vertices, axis=0).argmax()) == (
        2,
        1,
    )


def test_print_settings_are_kept_and_starting_afresh_asks_first(window, breed, monkeypatch):
    choose_and_breed(window, 3)
    breed.phenotype.printing.numbers.widget("height").setValue(60)
    monkeypatch.setattr(dialogs, "agrees", lambda *arguments: False)
    breed.setup.up.widget("up").setCurrentIndex(1)
    press("Ctrl+1", "Ctrl+3", "Right", "Space")
    settle(window)
    assert breed.session.snapshot.recipe.printing.height == 60 and len(breed.desk.parents) == 1
    assert head(breed).generation.number == 2 and breed.setup.up.values() == {"up": "z"}


def test_further_uses_of_an_object(window, breed, answer, tmp_path, monkeypatch):
    for name in ("still.png", "turntable.gif"):
        answer(tmp_path / name)
        menu_action(window, "Picture").trigger()
        settle(window)
    assert (
        Image.open(tmp_path / "still.png").size == (1024, 1024)
        and Image.open(tmp_path / "turntable.gif").n_frames == 48
    )
    volume = (
        breed.phenotype.look.surface.mesh.volume * breed.phenotype.workspace.seed.millimetres**3
    )
    menu_action(window, "Use as a new seed").trigger()
    settle(window)
    seed = breed.phenotype.workspace.seed
    assert (
        seed.source.name == "Knight variant"
        and seed.solid.mesh.volume * seed.millimetres** 3 == pytest.approx(volume, rel=0.01)
    )
    menu_action(window, "Resolution series").trigger()
    settle(window)
    assert breed.findChild(QDialog).close()
    monkeypatch.setattr(QInputDialog, "getInt", lambda *arguments: (7, True))
    menu_action(window, "Grow it").trigger()
    until(lambda: window.pages.grow and window.pages.grow.session.snapshot)
    assert window.pages.grow.recipe.problem.shape[0] == 7


def test_a_bred_example_opens_with_its_lineage(window):
    click(window.start_page.cards["bred vase"])
    settle(window)
    assert (
        head(window.pages.breed).generation.number == 4
        and len(window.pages.breed.family.lineage.pedigree.columns) >= 4
    )


def test_a_closed_menu_leaves_nothing_behind(window, breed):
    def corner():
        pause(100)
        return window.screen().grabWindow(0, window.x(), window.y() + 100, 150, 150).toImage()

    before, menu = corner(), QMenu(window)
    menu.addActions(breed.evolve_actions[:4])
    menu.popup(window.mapToGlobal(QPoint(0, 100)))
    assert corner() != before
    menu.close()
    assert corner() == before


def test_the_large_view_is_what_will_be_exported(window, breed, answer, tmp_path):
    breed.phenotype.printing.numbers.widget("height").setValue(30)
    path = answer(tmp_path / "knight.stl")
    press("Ctrl+E")
    settle(window)
    assert not breed.phenotype.printing.isVisible()
    assert "× 30.0 mm" in breed.phenotype.measures.text()
    assert len(breed.phenotype.look.surface.faces) == len(trimesh.load_mesh(path).faces)


def test_without_opengl_grow_works_and_breed_says_why_not(open_window, monkeypatch):
    monkeypatch.setattr(opengl, "opengl", lambda: None)
    window = open_window()
    click_tool(window, window.menus.switches[2])
    settle(window)
    assert "OpenGL 3.2" in window.banner.text and window.pages.breed is None
    click(window.start_page.cards["solved tricolor-replication"])
    settle(window)
    assert window.pages.grow.desk.selected.fitness == 1


def test_a_texture_shows_in_the_gallery_the_viewer_and_the_lineage(window, answer, tmp_path):
    painted_ball().export(tmp_path / "ball.glb")
    drop(window, tmp_path / "ball.glb")
    settle(window)
    breed = window.pages.breed
    breed.tabs.setCurrentWidget(breed.family.lineage_page)
    choose_and_breed(window, 2)

    def shows_both(view):
        blue, green, red, _ = np.moveaxis(pixels(view), -1, 0)
        return min((red > 2 * green + 80).mean(), (blue > 2 * green + 80).mean()) > 0.003

    # The lineage asks for its thumbnails only once it has been drawn.
    until(
        lambda: all(map(shows_both, (breed.gallery, breed.phenotype.viewer, breed.family.lineage)))
    )
    answer(tmp_path / "child.obj")
    press("Ctrl+E")
    settle(window)
    assert trimesh.load_mesh(tmp_path / "child.obj").visual.material.image.size == (8, 8)


def test_the_offered_unit_changes_the_size_and_keeps_the_lineage(window):
    drop(window, DATA / "models" / "scan_in_metres.obj")
    settle(window)
    breed = window.pages.breed
    before = head(breed)
    assert "looks like metres" in window.banner.text
    click(breed.gallery, breed.gallery.box_of(0))
    click(window.banner.button)
    settle(window)
    assert "150.0" in breed.phenotype.measures.text() and head(breed) == before
    assert breed.session.snapshot.recipe.source.unit == "m"


def test_another_plate_is_picked_from_the_offer(window):
    drop(window, DATA / "models" / "bambu_three_plates.3mf")
    settle(window)
    assert "3 plates" in window.banner.text
    click(window.banner.button)
    choices = window.pages.breed.setup.choices
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Return):
        QTest.keyClick(choices.view(), key)
    settle(window)
    assert window.pages.breed.session.snapshot.recipe.source.choice == "plate 2"
    assert choices.currentText() == "Plate 2"


def test_a_genome_of_another_encoding_brings_that_encoding(window, breed, tmp_path):
    write_genome(REPLICA, tmp_path / "old.json")
    drop(window, tmp_path / "old.json")
    settle(window)
    assert breed.setup.encoding.values()["encoding"] == "warp"
    assert breed.gallery.tiles[-1].genome == REPLICA and "has joined" in window.banner.text
    for change in (lambda: breed.phenotype.cut.setValue(50), lambda: press("Ctrl+U")):
        before = pixels(breed.phenotype.viewer)
        change()
        settle(window)
        assert (pixels(breed.phenotype.viewer) != before).mean() > 0.002


def test_export_takes_a_number_that_is_still_being_typed(window, breed, answer, tmp_path):
    breed.tabs.setCurrentIndex(2)
    settle(window)
    click(breed.network.graph, breed.network.graph.centre_of(3))
    breed.network.editor.bias.box.setFocus()
    path = answer(tmp_path / "typed.stl")
    press("Ctrl+A", "0", ".", "3", "Ctrl+E")
    settle(window)
    assert path.exists() and breed.desk.genome.nodes[3].bias == 0.3
