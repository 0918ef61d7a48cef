"""One folder for each protocol or family of protocols, reached only through the registry.

A folder's `__init__.py` lists its protocols in `NAMES`. It imports nothing: each start reads it.
"""
