"""A glTF scene as one mesh, posed as a viewer first shows it: with its skins and shape keys.

trimesh and Assimp apply neither, and VTK's reader keeps only part of a material.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray

from engine.errors import UserError
from engine.progress import Progress
from engine.shapes.files.contents import Contents, missing_note
from engine.shapes.files.gltf.document import Document
from engine.shapes.files.gltf.materials import Mapping, Materials
from engine.shapes.files.limits import (
    MOST_INSTANCES,
    MOST_VERTICES,
    NO_SURFACE,
    check_count,
    check_indices,
    too_many,
)
from engine.shapes.solids.finish import Description, Finish, to_srgb
from engine.shapes.solids.mesh import Mesh, together, unit

Matrix = NDArray[np.float64]
"""4×4, for points as rows: glTF's own order."""

_TRIANGLES, _FAN = 4, 6
"""Modes. Between them is a strip, and below them are points and lines."""


def read_gltf(path: Path, progress: Progress) -> Contents:
    document = Document(path)
    materials, (placements, shown) = Materials(document), _placements(document)
    meshes, triangles, vertices = [], 0, 0
    for done, (node, matrices) in enumerate(_instances(document, placements, shown)):
        progress(min(1.0, done / len(shown)))
        filed = document.entry("meshes", node["mesh"])
        weights = node.get("weights", filed.get("weights", []))
        for primitive in filed["primitives"]:
            if (
                primitive.get("mode", _TRIANGLES) < _TRIANGLES
                or "POSITION" not in primitive["attributes"]
            ):
                continue
            mesh = _primitive(document, primitive, weights, materials)
            triangles += len(mesh.faces) * len(matrices)
            vertices += len(mesh.vertices) * len(matrices)
            check_count(triangles)
            if vertices > MOST_VERTICES:
                raise too_many(MOST_VERTICES, "vertices")
            if "skin" in node and "JOINTS_0" in primitive["attributes"]:
                meshes.append(_skinned(mesh, document, primitive, node["skin"], placements))
            else:
                meshes += [mesh.transformed(matrix[:3, :3], matrix[3, :3]) for matrix in matrices]
    if not triangles and any("mesh" in node for node in document.description.get("nodes", [])):
        raise UserError(NO_SURFACE)
    return Contents(together(meshes), 1000.0, missing_note(materials.missing))


def _matrix(
    translation: Any = (0, 0, 0), rotation: Any = (0, 0, 0, 1), scale: Any = (1, 1, 1)
) -> Matrix:
    matrix = np.eye(4)
    matrix[:3, :3] = (scipy.spatial.transform.Rotation.from_quat(rotation).as_matrix() * scale).T
    matrix[3, :3] = translation
    return matrix


def _placements(document: Document) -> tuple[dict[int, Matrix], list[int]]:
    """Where every node is, and which are in the scene."""
    description = document.description
    nodes = description.get("nodes", [])
    if len(nodes) > MOST_INSTANCES:
        raise too_many(MOST_INSTANCES, "instances")
    children = {child for node in nodes for child in node.get("children", [])}
    roots = [index for index in range(len(nodes)) if index not in children]
    in_scene = roots
    if description.get("scenes"):
        in_scene = document.entry("scenes", description.get("scene", 0)).get("nodes", [])
    placements, shown, firsts = dict[int, Matrix](), [], set(in_scene)
    waiting = [(root, np.eye(4), False) for root in reversed(roots)]
    while waiting:
        index, above, is_shown = waiting.pop()
        if index in placements:
            raise ValueError("a node has two parents")
        node, is_shown = document.entry("nodes", index), is_shown or index in firsts
        parts = {key: node[key] for key in ("translation", "rotation", "scale") if key in node}
        own = np.reshape(node["matrix"], (4, 4)) if "matrix" in node else _matrix(**parts)
        placements[index] = own @ above
        shown += [index] * is_shown
        waiting += [
            (child, placements[index], is_shown) for child in node.get("children", [])[::-1]
        ]
    if not firsts <= placements.keys():
        raise ValueError("a node is missing, or is its own ancestor")
    return placements, shown


def _instances(
    document: Document, placements: dict[int, Matrix], shown: list[int]
) -> Iterator[tuple[Description, list[Matrix]]]:
    count = 0
    for index in shown:
        if "mesh" in (node := document.entry("nodes", index)):
            copies = (
                node.get("extensions", {}).get("EXT_mesh_gpu_instancing", {}).get("attributes", {})
            )
            columns = {
                name.lower(): document.array(copies[name])
                for name in ("TRANSLATION", "ROTATION", "SCALE")
                if name in copies
            }
            if (count := count + max(map(len, columns.values()), default=1)) > MOST_INSTANCES:
                raise too_many(MOST_INSTANCES, "instances")
            rows = list(zip(*columns.values(), strict=True)) or [()]
            own = [_matrix(**dict(zip(columns, row, strict=True))) for row in rows]
            yield node, [matrix @ placements[index] for matrix in own]


def _primitive(
    document: Document, primitive: Description, weights: list[float], materials: Materials
) -> Mesh:
    attributes, material = primitive["attributes"], primitive.get("material", -1)

    def rows(name: str) -> NDArray[np.float64] | None:
        if name not in attributes:
            return None
        values = document.array(attributes[name]).astype(np.float64)
        for weight, target in zip(weights, primitive.get("targets", []), strict=False):
            if weight and name in target:
                values += weight * document.array(target[name])
        return values

    vertices = rows("POSITION")
    assert vertices is not None
    order = np.arange(len(vertices))
    if "indices" in primitive:
        order = document.array(primitive["indices"])[:, 0]
    faces = _faces(order, primitive.get("mode", _TRIANGLES))
    if len(faces):
        check_indices(faces, len(vertices))
    mapping = materials.mappings[material] if material >= 0 else Mapping()
    normals, uvs, colours = rows("NORMAL"), rows(f"TEXCOORD_{mapping.coordinates}"), rows("COLOR_0")
    if any(len(each) != len(vertices) for each in (normals, uvs, colours) if each is not None):
        raise ValueError("a mesh's arrays differ in length")
    finish = Finish.of(
        faces,
        len(vertices),
        normals,
        None if uvs is None else mapping.applied(uvs),
        None
        if colours is None
        else to_srgb(np.column_stack([colours, np.ones(len(colours))])[:, :4]),
        material,
        materials.palette,
    )
    return Mesh(vertices, faces.astype(np.int32), finish)


def _faces(order: NDArray[np.integer], mode: int) -> NDArray[np.integer]:
    if mode == _TRIANGLES:
        return order[: len(order) // 3 * 3].reshape(-1, 3)
    first = np.arange(max(0, len(order) - 2))
    if mode == _FAN:
        return order.take(np.column_stack([first + 1, first + 2, 0 * first]))
    return order.take(np.column_stack([first, first + 1 + first % 2, first + 2 - first % 2]))


def _skinned(
    mesh: Mesh, document: Document, primitive: Description, number: int, nodes: dict[int, Matrix]
) -> Mesh:
    """The joints alone place it, and its own node does not."""
    skin, attributes = document.entry("skins", number), primitive["attributes"]
    joints = np.array([nodes[joint] for joint in skin["joints"]])
    if "inverseBindMatrices" in skin:
        unbound = document.array(skin["inverseBindMatrices"])[: len(joints)]
        joints = unbound.reshape(-1, 4, 4) @ joints
    blended, total = np.zeros((len(mesh.vertices), 4, 3)), np.zeros(len(mesh.vertices))
    for name in (name for name in attributes if name.startswith("JOINTS_")):
        weights = document.array(attributes[name.replace("JOINTS", "WEIGHTS")])
        for joint, weight in zip(document.array(attributes[name]).T, weights.T, strict=True):
            blended += weight[:, None, None] * joints[np.where(weight, joint, 0), :, :3]
            total += weight
    blended[total == 0], total[total == 0] = joints[0, :, :3], 1
    blended /= total[:, None, None]
    finish = mesh.some_finish
    normals = unit(np.einsum("ni,nij->nj", finish.normals, blended[:, :3])).astype(np.float32)
    vertices = np.einsum("ni,nij->nj", mesh.vertices, blended[:, :3]) + blended[:, 3]
    return Mesh(vertices, mesh.faces, finish._replace(normals=normals))
