"""The one error type that bad input raises."""


class InputError(ValueError):
    """Says where the input is wrong, what is wrong, and what would be right."""

    def __init__(self, message: str, source: str | None = None, line: int | None = None) -> None:
        super().__init__(message, source, line)
        self.message = message
        self.source = source
        self.line = line

    def __str__(self) -> str:
        if self.source is None:
            return self.message if self.line is None else f"line {self.line}: {self.message}"
        where = self.source if self.line is None else f"{self.source}:{self.line}"
        return f"{where}: {self.message}"
