"""The base of the files that describe a cell."""

from pydantic import BaseModel, ConfigDict


class Strict(BaseModel):
    """A misspelt key or a NaN is an error, and never a default."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
