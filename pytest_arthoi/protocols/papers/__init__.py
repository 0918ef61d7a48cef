"""The protocols of published papers."""

NAMES = (
    "artigrasp_v1",
    "chord_v1",
    "coda_diagnostics_v1",
    "devi_v1",
    "dexmachina_v1",
    "dragmesh2_v1",
    "hdmi_v1",
    "intermimic_v1",
    "omnigrasp_v1",
    "openhoi_diagnostics_v1",
    "physhoi_v1",
    "repho_v1",
    "vlm_rmd_v1",
)
