"""Seeded damage to the sample files, for each parser of our own. It must read or refuse them."""

import io
import json
import re
import struct
import zipfile

import numpy as np

from engine.automata.files.pattern_files import read_pattern
from engine.automata.files.rule_file import read_rule, rule_document
from engine.automata.files.rule_strings import LifeRule
from engine.automata.problems import problem_named
from engine.errors import UserError
from engine.evolution.settings import SearchSettings
from engine.library.entries import read_entry
from engine.projects.configuration import as_toml, configured, read_configuration
from engine.shapes.files.reading import read_mesh
from tests.samples import DATA, painted_ball, solution

_TOKEN = re.compile(rb'-?\d+(?:\.\d+)?|"[^"\n]{0,40}"|[A-Za-z_]+')
_WORDS = [
    *b"0 -1 1 3 255 65536 4294967296 99999999999999999999 1e308 1e999 nan 0.5 null true".split(),
    *[b"", b"[]", b"{}", b'""', b'"-1"', b'"nan"', b'"1e999"', b'"99999999999"', b"\xff", b"\0"],
]  # fmt: skip


def _mangled(content, rng):
    content = bytearray(content)
    for _ in range(rng.choice([1, 1, 2, 4])):
        tokens, at = list(_TOKEN.finditer(bytes(content[:20_000]))), rng.randrange(len(content) + 1)
        kind = rng.random()
        if tokens and kind < 0.65:
            word = rng.choice(_WORDS) if rng.random() < 0.7 else rng.choice(tokens)[0]
            content[slice(*rng.choice(tokens).span())] = word
        elif kind < 0.75:
            content[at : at + 1] = rng.randbytes(1)
        elif kind < 0.8:
            del content[at:]
        else:
            lines = content.splitlines(keepends=True) or [b""]
            line = rng.randrange(len(lines))
            lines[line : line + 1] = [lines[line]] * rng.choice([0, 2])
            content = bytearray(b"".join(lines))
    return bytes(content)


def damaged(suffix, content, rng):
    """Within a container, so that the damage gets past its checksums and lengths."""
    if suffix == ".3mf":
        with (
            zipfile.ZipFile(io.BytesIO(content)) as old,
            zipfile.ZipFile(out := io.BytesIO(), "w") as new,
        ):
            victim = rng.choice([n for n in old.namelist() for _ in range(1 + 4 * ("model" in n))])
            for name in old.namelist():
                new.writestr(
                    name, _mangled(old.read(name), rng) if name == victim else old.read(name)
                )
        return out.getvalue()
    if suffix == ".glb" and rng.random() < 0.9:
        end = 20 + struct.unpack_from("<I", content, 12)[0]
        text = _mangled(content[20:end], rng)
        text += b" " * (-len(text) % 4)
        rest = struct.pack("<I", len(text)) + b"JSON" + text + content[end:]
        return content[:8] + struct.pack("<I", 12 + len(rest)) + rest
    if suffix == ".cppn":  # it must keep its length
        content = bytearray(content)
        for _ in range(20):
            content[rng.randrange(len(content))] = rng.randrange(256)
        return bytes(content)
    return _mangled(content, rng)


def _read_model(path):
    mesh, _ = read_mesh(path)
    assert np.isfinite(mesh.vertices).all() and 0 <= mesh.faces.min() <= mesh.faces.max() < len(
        mesh.vertices
    )


def _read_materials(path):
    (model := path.with_suffix(".obj")).write_text(
        f"mtllib {path.name}\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nusemtl red\n"
        "f 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n"
    )
    _read_model(model)


def _read_settings(path):
    configured(problem_named("majority"), SearchSettings(), read_configuration(path).values)


def _files(pattern):
    return [(path.suffix, path.read_bytes()) for path in sorted(DATA.glob(pattern))]


def parsers():
    """By name: how to read a file, and the samples' suffixes and contents."""
    rule = rule_document(solution("swiss-replication"), problem_named("swiss-replication"))
    settings = re.sub(r"(?m)^# (?=\w+ = )", "", as_toml(SearchSettings()))
    materials = (
        b'newmtl red\nKd 1 0 0\nd 0.5\nNs 10\nKe 0 0 1\nmap_Kd -s 1 1 1 -clamp on "a b.png"\n'
    )
    patterns = [each for each in _files("patterns/*") if each[0] != ".json"]
    painted = (".glb", painted_ball().export(file_type="glb"))
    return {
        "3MF": (_read_model, _files("models/*.3mf")),
        "glTF": (_read_model, [*_files("models/*.glb"), painted, painted]),
        "PLY and STL": (_read_model, [*_files("models/*.ply"), *_files("models/*.stl")]),
        "OBJ": (_read_model, _files("models/*.obj")),
        "MTL": (_read_materials, [(".mtl", materials)]),
        "patterns": (read_pattern, patterns),
        "genomes": (read_rule, [(".json", json.dumps(rule, indent=1).encode())]),
        "settings": (_read_settings, [(".toml", settings.encode())]),
        "rule strings": (
            lambda path: LifeRule.read(path.read_bytes().decode(errors="replace")),
            [(".txt", text) for text in (b"B3/S23", b"23/36", b"b13/s012V")],
        ),
        "the library": (lambda path: read_entry(path).matches("a"), _files("format-*.cppn")),
    }


def faults(read, samples, folder, rng, count):
    """Each file that raised anything but a `UserError`, with that."""
    for turn in range(count):
        suffix, content = rng.choice(samples)
        (path := folder / f"{turn}{suffix}").write_bytes(damaged(suffix, content, rng))
        try:
            read(path)
        except UserError:
            pass
        except Exception as error:
            yield path, error
            continue
        path.unlink()
