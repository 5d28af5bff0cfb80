"""The base of every group of settings: immutable, checked, and storable as JSON."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from engine.errors import first_problem


class Settings(BaseModel):
    """A field's `title` and `description` are its label and tooltip in the window."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise first_problem(error) from None

    def changed(self, **values: Any) -> Self:
        """A checked copy with other values."""
        return type(self)(**{**dict(self), **values})
