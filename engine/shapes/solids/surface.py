"""A surface ready to draw: a mesh's, or a field's by VTK's flying edges."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkFiltersCore import vtkFlyingEdges3D

from engine.kernels import inner_kernel
from engine.shapes.solids.corners import vertex_of_wedges
from engine.shapes.solids.finish import Finish, Indices, Rows, Texture
from engine.shapes.solids.mesh import Faces, Field, Mesh

_GAP, _STEEPEST = 2e-3, 12.0


class Paint(NamedTuple):
    tints: NDArray[np.uint8]
    """RGB for each vertex. They multiply a texture."""
    uvs: Rows | None
    texture_of: Indices
    """For each face, a place in `textures`, or −1."""
    textures: Sequence[Texture]


class Surface(NamedTuple):
    """In workspace coordinates, ready to draw."""

    vertices: NDArray[np.float32]
    faces: Faces
    normals: NDArray[np.float32]
    paint: Paint | None = None

    @staticmethod
    def of(mesh: Mesh) -> Surface:
        """`mesh` has been through `corners.shaded`."""
        finish, paint = mesh.some_finish, None
        if finish.is_coloured:
            tints = np.rint(255 * finish.wedge_colours(textured=False)[:, :3]).astype(np.uint8)
            for place in np.unique(finish.texture_of[finish.texture_of >= 0]):
                _ = finish.palette.textures[place].pixels  # decoded here, off the window's thread
            paint = Paint(tints, finish.uvs, finish.texture_of, finish.palette.textures)
        vertices = mesh.vertices.astype(np.float32)[vertex_of_wedges(mesh)]
        return Surface(vertices, finish.corners, finish.normals, paint)

    @property
    def mesh(self) -> Mesh:
        return Mesh(self.vertices.astype(np.float64), self.faces)

    @property
    def shaded_mesh(self) -> Mesh:
        return self.mesh._replace(finish=Finish.of(self.faces, len(self.vertices), self.normals))

    def simplified(self, most: int) -> Surface:
        """About `most` faces or fewer, for drawing small. Vertices that share a cell move together
        but keep their own normals, so that both sides of a thin wall stay lit."""
        if len(self.faces) <= 1.5 * most:
            return self
        a, b, c = (self.vertices[corner] for corner in self.faces[::64].T)
        area = 64 * np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2
        x, y, z = ((self.vertices + 1) / np.sqrt(2.6 * area / most)).astype(np.int32).T
        side = max(y.max(), z.max()) + 1
        _, first, cells = np.unique((x * side + y) * side + z, True, True)
        a, b, c = cells[self.faces].T
        kept, corners = np.unique(self.faces[(a != b) & (b != c) & (c != a)], return_inverse=True)
        faces = corners.reshape(-1, 3).astype(np.int32)
        return Surface(self.vertices[first[cells[kept]]], faces, self.normals[kept])

    def framing(self) -> tuple[NDArray[np.float64], float]:
        """A centre and a half-height that keep it in view as it turns about z."""
        if not len(self.vertices):
            return np.zeros(3), 1.0
        axes = np.ascontiguousarray(self.vertices.T)
        centre = (axes.min(axis=1) + axes.max(axis=1)) / 2
        radius = float(np.sqrt(((axes - centre[:, None]) ** 2).sum(axis=0).max()))
        return centre.astype(np.float64), max(0.05, radius)


@inner_kernel
def settle(field: Field, level: float) -> None:
    """Make zero the level, and keep every sample off it, which would make the mesh leak.

    NaN and the outermost layer become empty, which caps a solid that meets the wall.
    """
    last = len(field) - 1
    gap, steepest = np.float32(_GAP), np.float32(_STEEPEST)
    for i in range(len(field)):
        for j in range(len(field)):
            row = field[i, j]
            for k in range(len(row)):
                value = row[k] - np.float32(level)
                size = max(abs(value), gap) if abs(value) < steepest else steepest
                row[k] = size if value > 0 else -size
            for k in range(0, len(row), 1 if min(i, j) == 0 or max(i, j) == last else last):
                row[k] = -abs(row[k])


def surface_of(field: Field) -> Surface:
    """`field` has been through `settle`."""
    # Only the box round the solid is searched, with a margin for the normals' differences.
    inside = field > 0
    columns = np.asarray(inside.any(axis=0))
    spans = [
        np.flatnonzero(a)
        for a in (inside.any(axis=(1, 2)), columns.any(axis=1), columns.any(axis=0))
    ]
    if not len(spans[0]):
        nothing = np.empty((0, 3), np.float32)
        return Surface(nothing, np.empty((0, 3), np.int32), nothing)
    box = tuple(slice(max(0, span[0] - 2), span[-1] + 3) for span in spans)
    part = np.ascontiguousarray(field[box])
    image = vtkImageData()
    image.SetDimensions(*part.shape[::-1])
    image.GetPointData().SetScalars(numpy_to_vtk(part.ravel()))
    contour = vtkFlyingEdges3D()
    contour.SetInputData(image)
    contour.SetValue(0, 0.0)
    contour.ComputeScalarsOff()
    contour.Update()
    result = contour.GetOutput()
    # VTK's fastest axis is x and ours is z. Reversing the axes mirrors, so the faces reverse too.
    voxels = vtk_to_numpy(result.GetPoints().GetData())[:, ::-1] + np.array(
        [s.start for s in box], np.float32
    )
    faces = vtk_to_numpy(result.GetPolys().GetConnectivityArray()).reshape(-1, 3)[:, ::-1]
    return Surface(
        voxels * np.float32(2 / (len(field) - 1)) - np.float32(1),
        faces.astype(np.int32, "C"),
        vtk_to_numpy(result.GetPointData().GetNormals())[:, ::-1].copy(),
    )


def cubes_of(field: Field) -> Surface:
    """The outer faces of the full voxels, each drawn as a cube."""
    inside, voxel = field > 0, 2 / (len(field) - 1)
    corners, normals = [], []
    for axis, way in np.ndindex(3, 2):
        out, u, v = np.roll(np.eye(3), -axis, axis=0) * [[2 * way - 1], [2 * way - 1], [1]]
        centres = np.argwhere(inside & ~np.roll(inside, 1 - 2 * way, axis))
        corners.append(
            (centres[:, None] + (out + np.array([-u - v, u - v, u + v, v - u])) / 2).reshape(-1, 3)
        )
        normals.append(np.broadcast_to(out, corners[-1].shape))
    vertices = (np.vstack(corners) * voxel - 1).astype(np.float32)
    faces = (np.arange(0, len(vertices), 4)[:, None] + [0, 1, 2, 0, 2, 3]).reshape(-1, 3)
    return Surface(vertices, faces.astype(np.int32), np.vstack(normals).astype(np.float32))
