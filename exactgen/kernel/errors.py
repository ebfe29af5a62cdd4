"""The one family of errors. `status` is the exit status of the command line."""


class ExactgenError(Exception):
    """Base of every error that the package raises."""

    status = 2


class BadInput(ExactgenError):
    """An input cannot be read, or the request makes no sense."""


class LimitExceeded(BadInput):
    """An input is past a stated limit."""


class Rejected(ExactgenError):
    """A certificate does not prove its claims."""

    status = 1


class Malformed(Rejected, BadInput):
    """A certificate breaks the format."""

    status = 2


class NotExact(Rejected, BadInput):
    """A rule or a request needs exact pieces, and the network has smooth activations or too many free inputs."""

    status = 2


class Undecided(ExactgenError):
    """No sound rule settles the question."""

    status = 3
