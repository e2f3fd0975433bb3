"""Signing in with an email and a password, for services whose tokens expire."""

from abc import abstractmethod
from typing import Any, ClassVar

from satchel.errors import AuthenticationError
from satchel.services.base import Flow, Reply, Request, Service
from satchel.validation import fits_header


class LoginService(Service):
    login_path: ClassVar[str]
    token_field: ClassVar[str]

    token: str | None = None

    def headers(self) -> dict[str, str]:
        if self.token:
            return {"Authorization": f"Bearer {self.token}"}
        return self.key_headers(self.access.api_key) if self.access.api_key else {}

    @abstractmethod
    def key_headers(self, key: str) -> dict[str, str]: ...

    def send(self, request: Request) -> Flow[Reply]:
        """Send `request`, with at most one login: first if there is nothing to show yet, or else after a 401."""
        if not (self.access.email and self.access.password):
            return (yield request)
        if self.token or self.access.api_key:
            try:
                return (yield request)
            except AuthenticationError as error:
                if error.status != 401:
                    raise
        yield from self.log_in()
        return (yield request)

    def log_in(self) -> Flow[dict[str, Any]]:
        if not (self.access.email and self.access.password):
            raise AuthenticationError(f"Signing in to {self.title} takes an email and a password.")
        try:
            reply = yield Request(
                "POST", self.login_path, {"email": self.access.email, "password": self.access.password}
            )
        except AuthenticationError as error:
            message = f"{self.title} did not let {self.access.email} sign in. Check the email and the password."
            raise AuthenticationError(message, status=error.status) from None
        session: dict[str, Any] = reply.json()
        self.token = credential(session[self.token_field])
        return session


def credential(value: str) -> str:
    """A token or key from a reply, if it is fit to go in a header."""
    if not (value and fits_header(value)):
        raise ValueError("the reply holds no usable credential")
    return value
