"""Optional arrays that the diagnostics and the published protocols read beside the core ones."""

from pytest_arthoi.rollout.format.spec import Spec, with_reference

ARRAYS = {
    "body_is_hand": Spec("flag", ("B",)),
    "body_is_foot": Spec("flag", ("B",)),
    "object_free": Spec("flag"),
    # From each part to the point of the object at which the task wants it.
    "contact_target_distance": Spec("distance", ("S", "H")),
    # The frame at which each sub-step of the plan was done, or −1.
    "substep_frames": Spec("integer", ("N",)),
    # The human's surface, in the world frame.
    **with_reference("skin_points", "number", "V", 3),
    "skin_faces": Spec("integer", ("F", 3)),
    "skin_is_hand": Spec("flag", ("V",)),
    # The object's surface: vertices in their link's frame, and the link of each triangle.
    "mesh_points": Spec("number", ("M", 3)),
    "mesh_faces": Spec("integer", ("G", 3)),
    "mesh_face_links": Spec("integer", ("G",)),
}
