"""A live R: installing it, and the worker process that runs it."""

from pyport.rsession.session import RSession

__all__ = ["RSession"]
