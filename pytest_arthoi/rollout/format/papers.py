"""Optional arrays that the diagnostics and the published protocols read beside the core ones."""

from pytest_arthoi.rollout.format.spec import Spec, with_reference

ARRAYS = {
    "body_is_hand": Spec(
        "flag", ("B",), "True for the hands' bodies. It replaces the patterns of names."
    ),
    "body_is_foot": Spec(
        "flag", ("B",), "True for the feet's bodies. It replaces the patterns of names."
    ),
    "object_free": Spec("flag", (), "Whether the object can fall."),
    "contact_target_distance": Spec(
        "distance",
        ("S", "H"),
        "The distance from each part to the point at which the task wants it.",
    ),
    "substep_frames": Spec(
        "integer", ("N",), "The frame at which each sub-step of a plan was done, or −1."
    ),
    **with_reference(
        "skin_points", "number", ("V", 3), "The vertices of the human's surface, in the world."
    ),
    "skin_faces": Spec("integer", ("F", 3), "The triangles of that surface."),
    "skin_is_hand": Spec(
        "flag", ("V",), "True for the hands' vertices; all true for a model of hands alone."
    ),
    "mesh_points": Spec(
        "number", ("M", 3), "The vertices of the object's surface, each in its link's frame."
    ),
    "mesh_faces": Spec("integer", ("G", 3), "The triangles of that surface."),
    "mesh_face_links": Spec("integer", ("G",), "The column of each triangle's link."),
}
