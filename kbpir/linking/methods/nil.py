"""The baseline that links nothing."""

from kbpir.engines.protocol import Engine
from kbpir.linking.batch import NIL, Answer, Method
from kbpir.options import LinkOptions


def make(engine: Engine, options: LinkOptions) -> Method:
    return lambda batch, mentions: [[Answer(NIL, 1.0)] * len(given) for given in mentions]
