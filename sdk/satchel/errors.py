"""Every failure of a call. Programs branch on the type; people read the sentence."""


class SatchelError(Exception):
    """The base of all errors. `status` and `request_id` are set when the service answered."""

    def __init__(
        self,
        message: str,
        *,
        status: int | None = None,
        request_id: str | None = None,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(message)
        self.status = status
        self.request_id = request_id
        self.retry_after = retry_after


class AuthenticationError(SatchelError):
    """The credentials are missing, wrong, revoked or not allowed to do this."""


class NotFoundError(SatchelError):
    """No such memory in the spaces named, or no such route."""


class InvalidRequestError(SatchelError):
    """The request is wrong, and sending it again cannot help."""


class RateLimitError(SatchelError):
    """Too many requests. `retry_after` holds the seconds that the service asked for."""


class QuotaError(SatchelError):
    """The account is out of credit or room."""


class UnavailableError(SatchelError):
    """The service could not be reached, failed, or gave a reply that is not its protocol."""


class DeadlineError(SatchelError):
    """The call ran out of time. A write may still have arrived."""


class UnsupportedError(SatchelError):
    """This service cannot do that."""


class InsecureTransportWarning(UserWarning):
    """The key and the memories travel to another host unencrypted."""
