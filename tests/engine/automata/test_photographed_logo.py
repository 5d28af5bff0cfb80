import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

from engine.automata.files.pattern_files import read_pattern

PAPER, BLUE, YELLOW = (226, 220, 206), (20, 90, 170), (245, 190, 40)


@pytest.mark.parametrize("radius", [120, 200, 290])
def test_a_solid_logo_is_lifted_off_unevenly_lit_paper(tmp_path, radius):
    drawing = ImageDraw.Draw(image := Image.new("RGB", (900, 700), PAPER))
    drawing.circle((450, 350), radius, BLUE)
    drawing.regular_polygon((450, 350, 0.7 * radius), 3, fill=YELLOW)
    lit = image.filter(ImageFilter.GaussianBlur(2)) * np.linspace(1, 0.78, 900)[:, None]
    lit += np.random.default_rng(0).normal(0, 4, lit.shape)
    Image.fromarray(lit.clip(0, 255).astype(np.uint8)).save(path := tmp_path / "logo.jpg")
    pixels = read_pattern(path, in_colour=True).pattern.pixels
    assert pixels.shape[0] == pytest.approx(pixels.shape[1], abs=1)
    assert (pixels[..., 3] > 127).mean() == pytest.approx(np.pi / 4, abs=0.06)
    assert pixels[16, 16, :3] == pytest.approx(0.89 * np.array(YELLOW), abs=15)
