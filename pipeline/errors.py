"""The one failure that users can mend themselves."""


class InputError(Exception):
    """Input that cannot be used. The message is one line that names the cause, but no path."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message
