"""One object in a viewport: an actor for each of its textures, and one for the rest."""

import weakref

import numpy as np
import pyvista as pv
from numpy.typing import NDArray

from engine.shapes.solids.finish import Texture
from engine.shapes.solids.mesh import Faces
from engine.shapes.solids.surface import Surface

Tints = NDArray[np.generic]
Uploaded = weakref.WeakKeyDictionary[Texture, pv.Texture]
"""Shared by the figures of one window, so that a gallery holds each picture once."""

_DARKEST = 28
"""Black would show no form."""


def _polydata_of(surface: Surface | None, faces: Faces | None = None) -> pv.PolyData:
    if surface is None or not len(surface.faces):
        return pv.PolyData()
    data = pv.PolyData.from_regular_faces(
        surface.vertices, surface.faces if faces is None else faces
    )
    data.point_data.active_normals = surface.normals
    return data


class Figure:
    """Its actors are kept and their data is swapped, which is far cheaper than adding actors."""

    def __init__(
        self, renderer: pv.Renderer, uploaded: Uploaded, colour: object, opacity: float
    ) -> None:
        self._renderer, self._uploaded = renderer, uploaded
        look = self._look = pv.Property(color=colour, opacity=opacity, interpolation="phong")
        look.ambient, look.diffuse, look.specular, look.specular_power = 0.22, 0.85, 0.2, 30
        look.specular_color = "white"
        self._plane: object = None
        self.actors: list[pv.Actor] = []
        self._actor(0)

    def show(self, surface: Surface | None, tints: Tints | None = None) -> None:
        """`tints`, for each vertex, take the place of its own colours."""
        if surface is None or surface.paint is None or tints is not None:
            self.show_data(_polydata_of(surface), tints)
            return
        paint, places = surface.paint, np.unique(surface.paint.texture_of)
        tints = np.maximum(paint.tints, _DARKEST)
        for number, place in enumerate(places):
            own = paint.texture_of == place if len(places) > 1 else slice(None)
            data = _polydata_of(surface, surface.faces[own])
            if place >= 0:
                data.active_texture_coordinates = paint.uvs
            texture = self._upload(paint.textures[place]) if place >= 0 else None
            _fill(self._actor(number), data, tints, texture)
        self._empty_from(len(places))

    def show_data(self, data: pv.DataSet, tints: Tints | None) -> None:
        _fill(self.actors[0], data, tints, None)
        self._empty_from(1)

    def retint(self, tints: Tints) -> None:
        """Of one that was last shown with tints. It is much quicker than showing it again."""
        data = self.actors[0].mapper.GetInput()
        data.point_data["tint"][:] = tints

    def clip(self, plane: object) -> None:
        """With a `vtkPlane`, or None."""
        self._plane = plane
        for actor in self.actors:
            actor.mapper.RemoveAllClippingPlanes()
            if plane:
                actor.mapper.AddClippingPlane(plane)

    def skip_back_faces(self, skipping: bool) -> None:
        self._look.SetBackfaceCulling(skipping)

    def _empty_from(self, first: int) -> None:
        for actor in self.actors[first:]:
            _fill(actor, pv.PolyData(), None, None)

    def _actor(self, number: int) -> pv.Actor:
        if number == len(self.actors):
            actor = pv.Actor(mapper=pv.DataSetMapper(pv.PolyData()))
            actor.mapper.scalar_visibility = False
            actor.prop = self._look
            self._renderer.AddActor(actor)
            self.actors.append(actor)
            self.clip(self._plane)
        return self.actors[number]

    def _upload(self, texture: Texture) -> pv.Texture:
        if texture not in self._uploaded:
            uploaded = self._uploaded[texture] = pv.Texture(texture.pixels[::-1])
            uploaded.interpolate = uploaded.mipmap = True
            uploaded.SetWrap(uploaded.Repeat if texture.repeats else uploaded.ClampToEdge)
        return self._uploaded[texture]


def _fill(
    actor: pv.Actor, data: pv.DataSet, tints: Tints | None, texture: pv.Texture | None
) -> None:
    if tints is not None and len(tints):
        data.point_data.set_scalars(tints.astype(np.uint8), "tint")
    actor.mapper.SetInputData(data)
    actor.mapper.SetScalarVisibility(tints is not None)
    actor.mapper.SetColorModeToDirectScalars()
    actor.SetTexture(texture)
