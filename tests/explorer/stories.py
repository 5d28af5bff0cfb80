"""What a maker does in Breed, with real mouse and key events. Tests and screenshots share it."""

import numpy as np
from PySide6.QtCore import QPointF

from tests.explorer.driving import click, click_tool, drag, pixel_of, press, settle


def pick_and_breed(window, *tiles):
    breed = window.pages.breed
    for tile in tiles:
        if breed.gallery.tiles[tile].id not in breed.desk.parents:
            click(breed.gallery, breed.gallery.box_of(tile))
    breed.setFocus()
    press("Return")
    settle(window)


def tile_with(breed, *words):
    """The first whose caption has them all, as a person would find it."""
    captions = enumerate(breed.gallery.captions)
    return next((n for n, caption in captions if all(word in caption for word in words)), None)


def look_for(window, word):
    """More like these, until a tile says that."""
    for _ in range(8):
        if (tile := tile_with(window.pages.breed, word)) is not None:
            return tile
        press("Ctrl+M")
        settle(window)
    raise AssertionError(f"no tile has {word}")


def type_into(window, field, text):
    field.setFocus()
    press("Ctrl+A", *text, "Tab")
    settle(window)


def row_of(breed, label):
    return next(row for row in breed.traits.list.rows if label in row.trait.label)


def slide_to(window, row, amount):
    """A drag to about there, and then the arrow keys."""
    bar = row.slider

    def place(value):
        return QPointF(7 + (value / row.trait.reach + 1) / 2 * (bar.width() - 14), bar.height() / 2)

    drag(bar, place(row.trait.amount), place(0), place(amount))
    bar.setFocus()
    while abs(row.trait.amount - amount) > 0.011 * row.trait.reach:
        press("Right" if row.trait.amount < amount else "Left")
    settle(window)


def double_the_ears(window):
    """Only here, a click on an ear, one generation, and a slider."""
    breed = window.pages.breed
    viewer, seed = breed.phenotype.viewer, breed.phenotype.workspace.seed
    click(breed.gallery, breed.gallery.box_of(0))
    click_tool(window, breed.phenotype.brush.tools["only"])
    settle(window)
    click(viewer, pixel_of(viewer, seed.anatomy.parts["ears"].limbs[0].middle))
    settle(window)
    pick_and_breed(window, 0)
    press("Escape")
    click(breed.gallery, breed.gallery.box_of(look_for(window, "bigger ears")))
    settle(window)
    while others := [row for row in breed.traits.list.rows if row.trait.label != "Ears size"]:
        click(others[0].remove)
    slide_to(window, row_of(breed, "Ears size"), np.log(2))


def flute_and_twist(window):
    breed = window.pages.breed
    type_into(window, breed.setup.variation.widget("symmetry"), "12")
    pick_and_breed(window, 0)
    tile = look_for(window, "12 flutes")
    click(breed.gallery, breed.gallery.box_of(tile))
    settle(window)
    click(row_of(breed, "12 flutes").pin)
    pick_and_breed(window, tile)
    click(breed.gallery, breed.gallery.box_of(look_for(window, "twist")))
    settle(window)
    breed.tabs.setCurrentWidget(breed.phenotype.printing)
    type_into(window, breed.phenotype.printing.numbers.widget("height"), "150")
    type_into(window, breed.phenotype.printing.numbers.widget("hollow"), "1.2")
