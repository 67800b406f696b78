"""The pages under /DATABASE/-/evals."""

from .serving import register_routes

__all__ = ["register_routes"]
