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
    """The section `metrics.evidence`. It is not part of the signature."""

    level: Literal["code", "paper", "guesses", "own"]
    code: list[Annotated[str, Field(pattern=r"^\S+@[0-9a-f]{7,40}$")]] = Field(default_factory=list)
    """The code that was compared, each as `owner/name@commit`."""
    signature: Annotated[str, Field(pattern=r"^[0-9a-f]{12}$")] | None = None
    """The protocol's signature when it was compared. An edited copy then loses the claim."""

    @model_validator(mode="after")
    def _names_its_code(self) -> Self:
        if self.level == "code" and not self.code:
            raise ValueError("`level: code` needs `code: [owner/name@commit]`")
        return self

    def statement(self, signature: str) -> str:
        """Return the words for the records and captions of the protocol with this signature."""
        if self.signature not in (None, signature):
            return f"edited copy of the protocol with signature {self.signature}"
        words = _WORDS[self.level]
        if not self.code:
            return words
        named = (each.rpartition("@") for each in self.code)
        code = ", ".join(f"{repository} at {commit[:7]}" for repository, _, commit in named)
        return (
            f"{words} ({code})"
            if self.level == "code"
            else f"{words} (in part checked against {code})"
        )
