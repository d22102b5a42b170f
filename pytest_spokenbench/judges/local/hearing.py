"""Tells by its meaning whether a criterion or a style is about how a reply sounds, which words cannot show."""

from pytest_spokenbench.judges.base import Case, Exchange
from pytest_spokenbench.judges.local.base import TextModels
from pytest_spokenbench.judges.local.reader import claim
from pytest_spokenbench.judges.rubrics import BATTLE

_HEARD = """The voice is high-pitched./The voice is deep./It speaks slowly./It speaks fast./It speaks loudly./
It speaks in a soft voice./It whispers./It shouts./It sings./It laughs./It sighs./It sounds happy./It sounds calm./
It is said in an angry voice./It pauses between words./It stresses a word./
It puts emphasis on a word./It has a lively delivery./The audio has no echo./The intonation is natural./
The pronunciation is clear./It mumbles or slurs./It stammers./It has a foreign accent./
The audio has noise./The sound quality is good./It has a robot's voice./It has a woman's voice./
whispering/shouting/singing/slow/fast/loud/monotone/accent/husky voice"""
_READ = """It answers the question./It is relevant./It is grammatical and easy to understand./It is fluent./
It is polite./It is kind./It is brief./It is true./It is consistent./It mentions the date./It does not mention money./
It gives a number./It recommends something./It explains something./It gives advice./It apologises./It asks a question./
It recalls what the user said earlier./It recognises how the user feels./It understands the joke./
It responds to the content of the user's input./It addresses each person in the conversation./
Its wording suits the context./formal/casual/humorous/sad/poetic/a story/a news report/like a famous character"""
_EXAMPLES = [[each.strip() for each in text.split("/")] for text in (_HEARD, _READ)]
_MARGIN = 0.05
"""A near tie goes to sound, since a skipped criterion does less harm than a score for what was never heard."""
_UNRELATED = 0.42
_ABOUT_SOUND = claim("The request is about how the voice or the audio sounds.")


async def resembles_sound(demand: str, models: TextModels) -> bool:
    """Whether the demand is like an example about sound, and not clearly more like one about words."""
    heard, read = [max(await models.similarities(demand, *examples)) for examples in _EXAMPLES]
    return heard > max(read - _MARGIN, _UNRELATED)


async def needs_ears(criterion: str, models: TextModels) -> bool:
    """Whether a criterion is about sound. The default model finds the prohibitions that the examples miss."""
    if await resembles_sound(criterion, models):
        return True
    asked = Case(BATTLE, (Exchange(f"Check this: {criterion}", ""),), language="")
    return models.reader.has_heads and await models.reader.about_request(asked, _ABOUT_SOUND) > 0.5
