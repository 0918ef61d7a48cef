"""Call someone else's code in a process of its own, which can be killed when it hangs."""

from pytest_arthoi.calling.function import FunctionWorker
from pytest_arthoi.calling.process import CallFailed, Hung, Refused

__all__ = ["CallFailed", "FunctionWorker", "Hung", "Refused"]
