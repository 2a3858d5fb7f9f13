"""Errors that only the API raises."""

from hedgerow.schema.errors import HedgerowError


class UnauthenticatedError(HedgerowError):
    """The request has no valid key or token."""

    code = "UNAUTHENTICATED"


class ForbiddenError(HedgerowError):
    """The caller is known, but may not do this."""

    code = "FORBIDDEN"
