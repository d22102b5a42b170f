"""What a model declares about the input that it takes and the replies that it gives."""

from msgspec import Struct

from pytest_spokenbench.core.errors import InputError, Skipped, Unscored
from pytest_spokenbench.core.records import made_by_tests
from pytest_spokenbench.core.samples import Sample, language_code

NO_KEYS = 'the caller presses keys, and the model does not declare "keys" in `inputs`'


class ModelCapabilities(Struct, frozen=True):
    """The optional attributes of a model object, as docs/your-model.md describes them."""

    languages: tuple[str, ...] | None = None
    inputs: tuple[str, ...] | None = None
    input_rate: int | None = None
    input_channels: int | None = None
    single_turn: bool = False
    text_only: bool = False
    concurrency: int | None = None
    batch_size: int | None = None
    device: str | None = None
    tools: bool = False
    speaks_first: bool = False
    """Whether it is asked for a greeting, with no messages, before the user's first turn."""
    real_time: bool = False
    """Whether it holds each dialogue as a call on the wall clock, which goes on between the turns."""
    converses: bool = False
    """Whether it has `converse`."""
    responds: bool = True
    served: bool = False
    """Whether it is a built-in adapter for a service."""
    plain_options: tuple[str, ...] | None = None
    """The options that hold no secret, and that a run may therefore store as they are."""

    def __post_init__(self) -> None:
        for name in self.languages or ():
            if language_code(name) is None:
                raise InputError(f"The model declares the language {name!r}. Give ISO 639-1 codes, such as en or zh.")

    @property
    def takes_keys(self) -> bool:
        return "keys" in (self.inputs or ())

    def require_fit(self, sample: Sample) -> None:
        """Raise Skipped for a sample that the model cannot take, in whichever way it is asked.

        A user's own test gets Unscored instead, since a skip would leave the run green with no assertion made.
        """
        language = sample.dataset.language
        if self.languages and language and language not in map(language_code, self.languages):
            raise Skipped(f"the model does not declare {language!r} in `languages`")
        if lack := self._lack(sample):
            raise (Unscored if made_by_tests(sample.dataset.key) else Skipped)(lack)

    def _lack(self, sample: Sample) -> str:
        """Why the model cannot take the sample. Empty if it can."""
        if self.single_turn and (len(sample.turns) > 1 or sample.call):
            return "the model declares `single_turn`, and this is a dialogue"
        if sample.world and sample.world.tools and not self.tools:
            return (
                f"the world's public methods ({', '.join(sample.world.tools)}) are tools, and the model takes none. "
                "For an agent that runs its own tools, start their names with _. An adapter declares `tools = True` "
                "and takes `tools=`"
            )
        if sample.call and not sample.turns and sample.tools and not self.tools:
            return (
                "the call offers tools, and the model does not declare `tools = True` and take `tools=`. "
                "For an agent that runs its own tools, leave them out of model.call"
            )
        if sample.tools and sample.needs_tools and not self.tools:
            return "this sample has tools, and the model does not declare `tools = True` and take `tools=`"
        kinds = {"audio" if part.kind == "speech" else part.kind for turn in sample.turns for part in turn.inputs}
        kinds |= {"audio"} if sample.call else set()
        if "keys" in kinds and not self.takes_keys:
            return NO_KEYS
        missing = sorted(kinds.difference(self.inputs)) if self.inputs else []
        return f"the model does not declare {' or '.join(missing)} in `inputs`" if missing else ""
