"""The migration gate: may a backend switch its default protocol?"""
