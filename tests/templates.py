"""Compiles each template once for all tests.

Every test's Datasette has Jinja environments of its own, and would otherwise spend most of its
time compiling the same templates.
"""

import jinja2
import pytest


class SharedBytecode(jinja2.BytecodeCache):
    """Jinja checks that a template's source is unchanged, but not the environment's settings."""

    def __init__(self):
        self._compiled = {}

    def _key(self, bucket):
        settings = ("is_async", "autoescape", "trim_blocks", "lstrip_blocks")
        return bucket.key, *(getattr(bucket.environment, name) for name in settings)

    def load_bytecode(self, bucket):
        if found := self._compiled.get(self._key(bucket)):
            bucket.bytecode_from_string(found)

    def dump_bytecode(self, bucket):
        self._compiled[self._key(bucket)] = bucket.bytecode_to_string()


@pytest.fixture(scope="session", autouse=True)
def compile_templates_once():
    cache, set_up = SharedBytecode(), jinja2.Environment.__init__

    def with_cache(environment, *arguments, **options):
        set_up(environment, *arguments, **{"bytecode_cache": cache, **options})

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(jinja2.Environment, "__init__", with_cache)
        yield
