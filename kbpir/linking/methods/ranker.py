from kbpir.linking.methods.dictionary import make

__all__ = ["make"]
