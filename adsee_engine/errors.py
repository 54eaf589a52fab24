"""The one error family. Each message says what was wrong, where, and what to do."""


class AdseeError(Exception):
    """A fault that the user can act on. It is shown as its message, with no traceback."""


class InputError(AdseeError):
    """A file, table or option cannot be used as given."""


class WorkspaceError(AdseeError):
    """The workspace cannot be opened, read or written."""


class ModelUnavailableError(AdseeError):
    """A pretrained model cannot be had, or no click-rate model has been trained."""


class EditRefusedError(AdseeError):
    """A picture cannot be edited safely."""
