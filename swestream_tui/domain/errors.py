"""The failures that cross module boundaries. Each message is written for the user."""


class SwestreamError(Exception):
    """Shown as one message, without a traceback."""


class InputError(SwestreamError):
    """The user asked for something that cannot be done."""


class Trouble(SwestreamError):
    """A fault on our side, such as a dead service. It uses no attempt and is retried with back-off."""


class Fatal(SwestreamError):
    """The run cannot go on until the user has mended something."""


class DiskFull(Fatal):
    """The workspace's database cannot grow. An engine waits for room."""


class OutOfMemory(SwestreamError):
    """The sandbox's cgroup counted an OOM kill."""


class OutOfStorage(SwestreamError):
    """The sandbox wrote more than its storage limit."""
