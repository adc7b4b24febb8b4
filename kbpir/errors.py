"""The errors that a user can act on. Each message is one line: the file, the place and the cause."""


class KbpirError(Exception):
    """The base of every error that kbpir raises on purpose."""


class InputError(KbpirError):
    """A source, document or option is wrong."""


class UnusableIndexError(KbpirError):
    """The index is missing, damaged, too new or being written by someone else."""


class ServerError(KbpirError):
    """A server can't be reached, or refused or failed a request."""
