"""A seed's limbs: where each lies, and the joint that it grows and turns about."""

from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from engine.shapes.anatomy.geodesics import FAR
from engine.shapes.anatomy.joints import Joint, joints_in
from engine.shapes.solids.mesh import Field, Mesh, Points, unit
from engine.shapes.solids.solid import Solid
from engine.threads import spread

_SIZE = 64
VOXEL = 2 / (_SIZE - 1)
_MIRROR = np.array([-1.0, 1, 1])
_LOOSE = 4
"""A separate piece, such as an eye, goes with a limb that is within this many voxels."""


class Limb(NamedTuple):
    ramp: Field
    """1 or more in the limb, 0 or less in the rest, and even across the joint."""
    joint: Points
    radius: float
    """Of the joint."""
    points: Points
    """Its voxels."""
    share: float
    """Of the seed's volume."""
    is_loop: bool
    """Whether it joins the body at both ends, as a handle does."""

    @property
    def middle(self) -> Points:
        return np.asarray(self.points.mean(axis=0))

    @property
    def axis(self) -> Points:
        return np.asarray(unit((self.middle - self.joint)[None])[0], np.float64)

    @property
    def length(self) -> float:
        return float(np.linalg.norm(self.points - self.joint, axis=1).max())

    def holds(self, other: Limb) -> bool:
        voxels = np.rint((other.points + 1) / VOXEL).astype(int)
        return self.share > other.share and bool(self.ramp[*voxels.T].mean() > 0.7)

    def reflected(self) -> Limb:
        ramp = np.ascontiguousarray(self.ramp[::-1])
        return self._replace(ramp=ramp, joint=self.joint * _MIRROR, points=self.points * _MIRROR)


def limbs_of(mesh: Mesh, is_symmetric: bool) -> tuple[list[Limb], Points]:
    """Those of a symmetric seed come as exact pairs. The points are all of the solid's voxels."""
    depth = Solid(mesh).thickened_field(_SIZE)
    depth = np.maximum(depth, depth[::-1]) if is_symmetric else depth
    whole = _places(np.flatnonzero(depth > 0))
    if not len(whole) or not (joints := joints_in(depth, is_symmetric)):
        return [], whole
    is_joined = joints[0].levels.reshape(depth.shape) < FAR
    if is_joined.sum() < 0.7 * len(whole):  # a plate of objects has no one body
        return [], whole
    gaps, nearest = scipy.ndimage.distance_transform_edt(~is_joined, return_indices=True)
    nearest = np.ravel_multi_index(tuple(nearest), depth.shape)
    fading = np.maximum(gaps / _LOOSE - 1, 0).astype(np.float32)
    limbs = []
    for limb in spread(lambda joint: _limb_at(joint, nearest, fading, len(whole)), joints):
        if is_symmetric and (limb.points[:, 0] < 0).mean() > 0.04:
            limbs.append(_centred(limb))
        else:
            limbs += [limb, limb.reflected()][: 1 + is_symmetric]
    return limbs, whole


def _limb_at(joint: Joint, nearest: NDArray[np.intp], fading: Field, volume: int) -> Limb:
    # A narrower blend would fold when the limb turns.
    width = max(2.0, 0.35 * joint.front**0.5)
    ramp = (0.5 + (joint.level - joint.levels[nearest]) / (2 * width)).clip(-1, 2) - fading
    rim, radius = _places(joint.rim), VOXEL * (joint.front / np.pi) ** 0.5
    points = _places(np.flatnonzero(joint.levels < joint.level))
    middle = rim.mean(axis=0)
    is_loop = np.linalg.norm(rim - middle, axis=1).min() > max(radius, 2.5 * VOXEL)
    smooth = scipy.ndimage.gaussian_filter(ramp.astype(np.float32), 0.8, radius=2)
    return Limb(smooth, middle, radius, points, len(points) / volume, bool(is_loop))


def _centred(limb: Limb) -> Limb:
    other = limb.reflected()
    return limb._replace(
        ramp=(limb.ramp + other.ramp) / 2,
        joint=limb.joint * (0, 1, 1),
        points=np.vstack([limb.points, other.points]),
    )


def _places(voxels: NDArray[np.integer]) -> Points:
    return np.column_stack(np.unravel_index(voxels, (_SIZE,) * 3)) * VOXEL - 1
