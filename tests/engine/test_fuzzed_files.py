import random

import pytest

from engine.errors import UserError
from engine.shapes.files.reading import read_mesh
from tests.fuzzing import faults, parsers
from tests.samples import ball

PARSERS = parsers()


@pytest.mark.parametrize("name", PARSERS)
def test_a_damaged_file_is_read_or_refused(name, tmp_path):
    assert list(faults(*PARSERS[name], tmp_path, random.Random(0), 12)) == []


def test_one_stray_vertex_that_dwarfs_the_rest_is_named(tmp_path):
    body = ball()
    body.vertices[0] = 1e20
    body.export(path := tmp_path / "stray.stl")
    with pytest.raises(UserError, match="stray vertex"):
        read_mesh(path)
