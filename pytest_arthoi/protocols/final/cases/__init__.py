"""Worked cases. In a module that `suite.py` lists, each function `…cases()` yields some.

Every expected value is worked out by hand from the protocol's page.
"""
