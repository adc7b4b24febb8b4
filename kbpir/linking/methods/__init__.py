"""The linking methods. Each module has a `make(engine, options)` that returns its `Method`."""

from importlib import import_module

from kbpir.engines.protocol import Engine
from kbpir.linking.batch import Method, MethodMaker
from kbpir.options import LinkOptions


def make_method(engine: Engine, options: LinkOptions) -> Method:
    # Loaded by name, since some methods import libraries that take seconds.
    make: MethodMaker = import_module(f"{__name__}.{options.method.replace('-', '_')}").make
    return make(engine, options)
