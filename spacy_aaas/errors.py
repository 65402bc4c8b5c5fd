"""The one exception that the package raises for a problem that the user can fix."""


class AaasError(ValueError):
    """Its message gives the place, the cause and the way out, so it needs no traceback."""
