"""Whom each side of a MuJoCo contact belongs to: a part, a link or something else."""

import numpy as np

from pytest_arthoi.rollout.recorder.names import Array, Grouping, Tree, flex_vertex_bodies


class Sides:
    """Numbers the parts, then the links, then the rest of the object, then the environment."""

    def __init__(self, thing: Tree, parts: Grouping, links: Grouping) -> None:
        model = self._model = thing.model
        self.parts, self.links = len(parts.names), len(links.names)
        self.environment = self.parts + self.links + 1

        def sides(of_object: Array, part: Array, link: Array) -> Array:
            other = np.where(link >= 0, self.parts + link, self.environment - of_object)
            return np.where(part >= 0, part, other)

        # The side of a flex has the geom −1, and reads the last entry.
        self._of_geom = np.append(sides(thing.has_geom, parts.of_geom, links.of_geom), -1)
        of_body = sides(thing.has_body, parts.of_body, links.of_body)
        self._of_vertex = of_body[flex_vertex_bodies(model)]
        self.has_flex = bool((self._of_vertex != self.environment).any())
        """Whether a flex belongs to the human or to the object."""

    def of(self, geom: Array, flex: Array, element: Array, vertex: Array) -> Array:
        """Return both sides of each contact, the lower number first.

        The last three arguments are read only if `has_flex`. An element of a flex belongs to
        whom its first vertex belongs.
        """
        model, sides = self._model, self._of_geom[geom]
        soft = sides < 0
        if self.has_flex:
            flex, element, vertex = flex[soft], element[soft], vertex[soft]
            corner = model.flex_elemdataadr[flex] + (model.flex_dim[flex] + 1) * element
            vertex = np.where(vertex >= 0, vertex, model.flex_elem.take(corner, mode="clip"))
            sides[soft] = self._of_vertex[model.flex_vertadr[flex] + vertex]
        else:
            sides[soft] = self.environment
        one, other = sides.T
        return np.array([np.minimum(one, other), np.maximum(one, other)])

    def cells(self, low: Array, high: Array) -> tuple[Array, Array]:
        """Return which contacts are between a part and a link, and their places in (H, L), flat."""
        link = high - self.parts
        chosen = (low < self.parts) & (link >= 0) & (link < self.links)
        return chosen, (low * self.links + link)[chosen]
