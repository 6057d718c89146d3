"""Finds the parts of a level that move. A map sees them only where they are on one frame.

It does not ask what drives them. The evaluated level is compared with itself, on some frames of the
scene's range and in the poses of all actions.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Object

from ...core.geometry.arrays import Array
from ...core.geometry.faces import Faces
from ...core.geometry.placed_meshes import PlacedMesh, as_one_mesh
from ...core.jobs import Job
from ...scene import bulk
from ...scene.animation import simulations
from ...scene.animation.key_poses import KeyPoses
from ...scene.evaluated_scene import EvaluatedScene, ids_of
from ...scene.index.level_index import LevelIndex
from ..base.frames import Playhead
from ..base.session import runtime
from .setup import ReachSetup

_FRAMES = 8
_MOST_PLAYED = 500  # Frames of a simulation.
_STILL = 0.01  # Meters.


@dataclass(frozen=True)
class Shape:
    """An object's geometry at one moment, with that of its instances, in the world."""

    points: Array  # (N, 3)
    triangles: Array  # (T, 3), row after row.
    rows: Array  # Of the level.
    counts: Array  # Of each row's triangles.


_NOTHING = Shape(np.empty((0, 3)), np.empty((0, 3), np.intp), *np.empty((2, 0), np.intp))


@dataclass(frozen=True)
class Travel:
    """The box around all places of what moves in an object, and how far any of that goes."""

    object: Object
    low: Array
    high: Array
    distance: float
    now: Shape
    is_moving: Array  # For each of its triangles now.
    appearing: Faces  # What it is at another moment, if that is more than now.

    def moving_faces(self, faces: Faces) -> Array:
        """Return the numbers of those of the level's faces that move."""
        rows, counts = self.now.rows, self.now.counts
        own = np.flatnonzero(np.isin(faces.owners, rows))
        order = np.argsort(rows)
        row = order[np.searchsorted(rows, faces.owners[own], sorter=order)]
        # A convex collider's hull may have more triangles than its mesh.
        numbers = np.minimum(faces.numbers[own], counts[row] - 1)
        moving: Array = own[self.is_moving[(counts.cumsum() - counts)[row] + numbers]]
        return moving


def travels(setup: ReachSetup, scene: EvaluatedScene) -> Job[list[Travel]]:
    """Return those of the level's objects that move, come or go."""
    watcher = _Watcher(setup, scene)
    original = scene.original
    frames = set(np.linspace(original.frame_start, original.frame_end, _FRAMES).round().tolist())
    played = simulations.route(original, sorted(frames))[:_MOST_PLAYED]
    poses = KeyPoses()
    with Playhead(scene) as playhead:
        for frame in sorted(frames.union(played)):
            playhead.go_to(frame)
            runtime().index(scene)  # Or a long simulation would see it dropped as idle.
            if frame in frames:
                watcher.look()
            yield 0.0
        for number in range(len(poses)):
            playhead.strike(poses, number)
            watcher.look()
            yield 1.0
        playhead.give_back()
    return list(watcher.travels())


class _Sweep:
    """Where each point of an object has been. It keeps two places for each, however many frames."""

    def __init__(self, shape: Shape) -> None:
        self.low = self.high = shape.points
        self.largest = shape
        self.comes_and_goes = False  # Then its points cannot be told apart.

    def add(self, shape: Shape) -> None:
        if len(shape.triangles) > len(self.largest.triangles):
            self.largest = shape
        self.comes_and_goes |= len(shape.points) != len(self.low)
        if self.comes_and_goes:
            self.low = np.vstack([self.low, shape.points]).min(axis=0, keepdims=True)
            self.high = np.vstack([self.high, shape.points]).max(axis=0, keepdims=True)
        else:
            self.low = np.minimum(self.low, shape.points)
            self.high = np.maximum(self.high, shape.points)


class _Watcher:
    """Reads only the objects that the index has seen change."""

    def __init__(self, setup: ReachSetup, scene: EvaluatedScene) -> None:
        self._setup = setup
        self._scene = scene
        self._extent = setup.extent(scene)
        level = setup.obstacles(scene).level
        self._signatures = level.signatures()
        self._owners = level.rows.owners.copy()
        self._off_in_renders = _off_in_renders()
        self._switched: set[int] = set()  # In renders, which is how a game is told to hide it.
        self._sweeps: dict[int, _Sweep] = {}  # By the object's id.

    def look(self) -> None:
        level = runtime().index(self._scene)
        signatures = level.signatures()
        come = level.rows.owners[~np.isin(signatures, self._signatures)]
        gone = self._owners[~np.isin(self._signatures, signatures)]
        self._switched |= self._off_in_renders ^ _off_in_renders()
        for uid, shape in self._shapes({*come.tolist(), *gone.tolist(), *self._switched}):
            if uid in self._sweeps:
                self._sweeps[uid].add(shape)
            else:
                self._sweeps[uid] = _Sweep(shape)

    def travels(self) -> Iterator[Travel]:
        """Call it when the scene is back as it was."""
        objects = {obj.session_uid: obj for obj in bpy.data.objects} if self._sweeps else {}
        for uid, now in self._shapes(set(self._sweeps)):
            sweep = self._sweeps[uid]
            sweep.add(now)
            if sweep.comes_and_goes or uid in self._switched:
                distance = 0.0
                is_moving = np.ones(len(now.triangles), bool)
                corners = np.arange(len(sweep.low))
            else:
                distances = (sweep.high - sweep.low).max(axis=1)
                distance = float(distances.max(initial=0))
                is_moving = (distances[now.triangles] > _STILL).any(axis=1)
                corners = now.triangles[is_moving].ravel()
            more = sweep.largest if len(sweep.largest.triangles) > len(now.triangles) else _NOTHING
            if len(corners):
                box = sweep.low[corners].min(axis=0), sweep.high[corners].max(axis=0)
                appearing = Faces.loose(more.points[more.triangles])
                yield Travel(objects[uid], *box, distance, now, is_moving, appearing)

    def _shapes(self, uids: set[int]) -> Iterator[tuple[int, Shape]]:
        """Yield what each of some objects has in the map's part of the level."""
        if not uids:
            return
        obstacles = self._setup.obstacles(self._scene)
        level = obstacles.level
        near = level.rows_in(*self._extent)
        rows = obstacles.solid(near[np.isin(level.rows.owners[near], list(uids))])
        by_owner = defaultdict(list)
        for row, uid in zip(rows.tolist(), level.rows.owners[rows].tolist(), strict=True):
            by_owner[uid].append(row)
        for uid in sorted(uids):
            yield uid, _shape_of(level, by_owner[uid])


def _shape_of(level: LevelIndex, rows: list[int]) -> Shape:
    if not rows:
        return _NOTHING
    by_mesh = defaultdict(list)
    for row in rows:
        by_mesh[level.mesh(row)].append(row)
    placed = [PlacedMesh(mesh, level.rows.matrices[own]) for mesh, own in by_mesh.items()]
    in_order = [row for own in by_mesh.values() for row in own]
    counts = [len(level.mesh(row).triangles) for row in in_order]
    return Shape(*as_one_mesh(placed), np.array(in_order), np.array(counts))


def _off_in_renders() -> set[int]:
    objects = bpy.data.objects
    is_off = bulk.read(objects, "hide_render", bool).ravel()
    return set(ids_of(objects)[is_off].tolist())
