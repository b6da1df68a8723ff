"""A request that gets no score."""


class Refusal(Exception):
    """A refused request. Its reply has MLflow's form: an `error_code` and a `message`."""

    def __init__(self, message: str, status: int = 400, code: str = "BAD_REQUEST") -> None:
        super().__init__(message)
        self.status = status
        self.reply = {"error_code": code, "message": message}


def invalid(message: str) -> Refusal:
    """Return the refusal for a well-formed request with a value that cannot be used."""
    return Refusal(message, code="INVALID_PARAMETER_VALUE")
