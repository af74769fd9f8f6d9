"""Where an image lands in its frame of the batch, and the way back."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._model._geometry import Line, coordinates, map_points
from .._model._recipe import Stage, Taps

FITS = ("stretch", "cover", "pad")


class Placement(NamedTuple):
    """Along one axis, the image is resized to `length` and laid at `shift` in its `frame`."""

    length: int
    shift: int
    frame: int

    @property
    def covered(self) -> slice:
        """The part of the frame that the image fills."""
        return slice(max(self.shift, 0), min(self.shift + self.length, self.frame))

    def cropped(self, stage: Stage) -> Stage:
        """The stage that computes only the outputs inside the frame."""
        if self.length <= self.frame:
            return stage
        kept = slice(-self.shift, self.frame - self.shift)
        if isinstance(stage, Taps):
            weights = stage.weights[kept] if stage.weights.ndim > 1 else stage.weights
            return stage._replace(length=self.frame, starts=stage.starts[kept], weights=weights)
        if stage.positions is not None:
            return stage._replace(length=self.frame, positions=stage.positions[kept])
        return stage._replace(length=self.frame, origin=stage.origin - self.shift * stage.step)

    def moved(self, line: Line, mirrored: bool) -> Line:
        """The line of the frame's samples, from that of the resized image's."""
        first = (self.frame - 1 if mirrored else 0) - self.shift
        return Line(
            line.origin + first * line.step, -line.step if mirrored else line.step, line.unit
        )


def place(
    fit: str, sides: tuple[float, float], size: tuple[int, int], shortest_edge: int | None
) -> tuple[Placement, Placement]:
    """Along the rows and the columns, for an image or a box with these sides."""
    (height, width), (rows, columns) = sides, size
    if fit == "stretch":
        return Placement(rows, 0, rows), Placement(columns, 0, columns)
    if fit == "pad":
        if height * columns > width * rows:
            tall, wide = rows, max(round(rows * width / height), 1)
        else:
            tall, wide = max(round(columns * height / width), 1), columns
        top, left = (rows - tall) // 2, (columns - wide) // 2
    else:
        tall, wide = (shortest_edge, shortest_edge) if shortest_edge else size
        # Rounding down is the rule of torchvision and of Hugging Face.
        tall, wide = max(int(wide * height / width), tall), max(int(tall * width / height), wide)
        top, left = -((tall - rows) // 2), -((wide - columns) // 2)
    return Placement(tall, top, rows), Placement(wide, left, columns)


class CoordinateMap(NamedTuple):
    """Carries coordinates between an image and its frame of a batch from `preprocess`.

    Points are ``(row, column)`` with pixel ``i`` at ``i``, as in `Plan.to_input`. Boxes are
    ``(left, top, right, bottom)`` with pixel ``i`` from ``i`` to ``i + 1``, as detectors give them.
    Nothing is clipped: the padding lies outside the image.

    Examples
    --------
    >>> photo = np.zeros((100, 200, 3), np.uint8)
    >>> _, (where,) = preprocess(photo, 50, fit="pad", return_maps=True)
    >>> where.to_input([12, 0])
    array([1.5, 1.5])
    >>> where.boxes_to_input([0, 12, 50, 37])
    array([  0.,   0., 200., 100.])
    """

    rows: Line
    columns: Line

    def to_input(self, points: ArrayLike) -> NDArray[np.float64]:
        """Where points of the frame, of shape (..., 2), lie in the image."""
        return map_points(self, points, Line.to_input)

    def to_output(self, points: ArrayLike) -> NDArray[np.float64]:
        """Where points of the image lie in the frame."""
        return map_points(self, points, Line.to_output)

    def boxes_to_input(self, boxes: ArrayLike) -> NDArray[np.float64]:
        """Where boxes of the frame, of shape (..., 4), lie in the image."""
        return self._boxes(boxes, self.to_input)

    def boxes_to_output(self, boxes: ArrayLike) -> NDArray[np.float64]:
        """Where boxes of the image lie in the frame."""
        return self._boxes(boxes, self.to_output)

    def _boxes(
        self, boxes: ArrayLike, move: Callable[[ArrayLike], NDArray[np.float64]]
    ) -> NDArray[np.float64]:
        given = coordinates("boxes", boxes, 4)
        corners = move(given.reshape(*given.shape[:-1], 2, 2)[..., ::-1] - 0.5)[..., ::-1] + 0.5
        # A flip exchanges left and right.
        return np.sort(corners, axis=-2).reshape(given.shape)
