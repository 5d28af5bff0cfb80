import pytest

from engine.progress import Cancelled, unwatched
from engine.shapes.seed import Seed
from engine.shapes.settings import Source
from engine.shapes.workspace import Workspace
from engine.threads import THREADS_VARIABLE
from explorer.breed.tile_store import TileStore
from tests.explorer.driving import click, settle


def test_the_large_view_begins_with_the_gallerys_own_tile(window, breed, monkeypatch):
    monkeypatch.setattr(breed.phenotype._sharpener, "start", lambda: None)
    click(breed.gallery, breed.gallery.box_of(5))
    settle(window)
    assert breed.phenotype.look.surface is breed.gallery.surfaces[5]


def test_tiles_that_were_finished_before_a_cancel_are_not_made_again(monkeypatch):
    made = []

    def surfaces(workspace, genomes, **settings):
        made.extend(genomes)
        return [genome.upper() for genome in genomes]

    def cancel_at_half(share):
        if share >= 0.5:
            raise Cancelled

    monkeypatch.setenv(THREADS_VARIABLE, "1")
    monkeypatch.setattr(Workspace, "surfaces", surfaces)
    store = TileStore(Workspace(Seed(None, Source())), 1000)
    with pytest.raises(Cancelled):
        store.tiles("abcd", cancel_at_half)
    assert made == ["a", "b"]
    assert store.tiles("abcd", unwatched) == [*"ABCD"] and made == [*"abcd"]
