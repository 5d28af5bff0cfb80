"""Sends a mesh through a flow for drawing small, where time matters more than exact normals.

Exact normals take two more points for each vertex. Here only a pattern's are found that way. How
the rest of the flow turns the surface is read off the moved triangles.
"""

import numpy as np

from engine.kernels import approximate_kernel
from engine.shapes.breeding.flow import Flow
from engine.shapes.solids.corners import vertex_of_wedges
from engine.shapes.solids.mesh import Faces, Mesh, Points, unit
from engine.shapes.solids.surface import Surface
from engine.shapes.solids.vectors import area_of


def tile_of(canvas: Mesh, flow: Flow, blur: float) -> Surface:
    """`canvas` has been through `corners.shaded`. `blur` is for patterns that have creases."""
    if flow.is_still:
        return Surface.of(canvas)
    finish, pattern, patterned = canvas.some_finish, flow.pattern, canvas.vertices
    normals = np.asarray(finish.normals, np.float64)
    if not pattern.is_still:
        patterned, vertex_of = pattern.moved(canvas.vertices), vertex_of_wedges(canvas)
        starts, ends = canvas.vertices[vertex_of], patterned[vertex_of]
        normals = np.asarray(unit(pattern.normals(starts, normals, ends, blur * flow.has_creases)))
    moved = flow.moved(canvas.vertices)
    before, after = (
        unit(_wedge_areas(vertices, canvas.faces, finish.corners, len(normals)))
        for vertices in (patterned, moved)
    )
    turned = unit(normals + after - before).astype(np.float32)
    return Surface.of(Mesh(moved, canvas.faces, finish._replace(normals=turned)))


@approximate_kernel
def _wedge_areas(vertices: Points, faces: Faces, corners: Faces, wedges: int) -> Points:
    sums = np.zeros((wedges, 3))
    for face in range(len(faces)):
        area = area_of(vertices, faces[face, 0], faces[face, 1], faces[face, 2])
        for corner in range(3):
            for axis in range(3):
                sums[corners[face, corner], axis] += area[axis]
    return sums
