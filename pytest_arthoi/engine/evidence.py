"""What shows that a protocol gives the numbers of the paper that it is named after."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from pytest_arthoi.storage.config import Model

_WORDS = {
    "code": "matches the released code",
    "paper": "follows the paper",
    "guesses": "contains guesses",
    "own": "own definition, from no paper",
}


class Evidence(Model):
    """The section `metrics.evidence`. It is no part of the signature."""

    level: Literal["code", "paper", "guesses", "own"]
    repository: str | None = None
    """The code that was compared, as `owner/name`."""
    commit: Annotated[str, Field(pattern=r"^[0-9a-f]{7,40}$")] | None = None
    signature: Annotated[str, Field(pattern=r"^[0-9a-f]{12}$")] | None = None
    """The protocol's signature when it was compared. An edited copy then loses the claim."""

    @model_validator(mode="after")
    def _names_its_code(self) -> Self:
        if (self.repository is None) != (self.commit is None):
            raise ValueError("`repository` and `commit` go together")
        if self.level == "code" and self.commit is None:
            raise ValueError(
                "`level: code` needs the `repository` and the `commit` that it matches"
            )
        return self

    def statement(self, signature: str) -> str:
        """Return the words for the records and captions of the protocol with this signature."""
        if self.signature not in (None, signature):
            return f"edited copy of the protocol with signature {self.signature}"
        words = _WORDS[self.level]
        if self.commit is None:
            return words
        code = f"{self.repository} at {self.commit[:7]}"
        return f"{words} ({code})" if self.level == "code" else f"{words} (in part from {code})"
