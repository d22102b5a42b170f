"""Tells an answer from the words that only keep a conversation going: hums, acknowledgements and holding lines."""

import re

from pytest_spokenbench.text.coverage import syllables

_WORD = re.compile(r"[\u4e00-\u9fff]|[^\W_\u4e00-\u9fff]+")
_CLAUSE = re.compile(r"[^.,!?;:…—。，！？；：]+")
_HUM = re.compile(r"[hm]+|u+[hm]+|hu+[hm]+|[aeo]+h+|erm?|[嗯呃啊哦唔噢喔哎诶]")
_ACKNOWLEDGEMENT = re.compile(
    r"\b(?:"
    # Agreement
    r"yeah|yes|yep|yup|ok|okay|(?:all |thats |youre )?right|alright|(?:for )?sure(?: thing)?|of course|no(?: doubt)?"
    r"|absolutely|certainly|definitely|exactly|indeed|naturally|precisely|totally|quite|agreed|i agree|correct"
    r"|no problem|no worries|me too|same here|i bet|i can imagine"
    # Understanding
    r"|(?:i )?(?:see|know|understand|understood|follow|hear you|(?:get|got) (?:it|that|you))|gotcha|noted|aha|roger"
    r"|(?:that |it )?makes? (?:\w+ )?sense|fair (?:enough|point)|good (?:point|to know)|thanks|thank you"
    # Assessment
    r"|(?:(?:thats|that is|(?:that )?sounds|how|very|so) )?(?:true|fair|nice|good|great|fine|cool|lovely|perfect"
    r"|interesting|amazing|awesome|wonderful|excellent|fantastic|brilliant|funny|awful|terrible|sad|tough|rough)"
    r"|wow|whoa|really|seriously|no way|gosh|(?:my )?goodness|oh (?:dear|my)|ouch|(?:im )?(?:so )?sorry|well"
    # Asking for more
    r"|(?:go|carry) (?:on|ahead)|keep going|continue|tell me more|(?:and )?then what|and then|im (?:listening|with you)"
    r"|[对對是好的行了呀吧吗呢]|我? ?(?:明 白|了 解|理 解|知 道|懂)|当 然|没 错|没 问 题|确 实|真 的|有 道 理"
    r"|原 来(?: 如 此)?|这 样|可 以|不 错|收 到|然 后|继 续|[你您] 说"
    r")\b"
)
_LONGEST_HOLDING_CLAUSE = 24
"""In words."""
_A_WHILE = r"(?:a|one|1|a few|a couple of) (?:\w+ )?(?:moment|second|sec|minute|bit|tick)s?"
_FIND_OUT = (
    r"(?:(?:double )?check|look(?!(?:ing)? (?:forward|after|at an?)\b)|search|find(?!(?:ing)? no)|verify"
    r"|think(?=(?:ing)?(?:$| (?:about|for|a|one)\b))|review|investigate|fetch|retriev|calculat"
    r"|(?:take|have) a (?:\w+ )?look|(?:pull|bring|work|figure)(?:ing)? (?:\w+ ){0,3}(?:up|out)|get (?:that|this)"
    r"|get back to you)(?:e|ing)?(?: \w+){0,10}"
)
_HOLDING = re.compile(
    rf"(?:(?:please|just|so|and|now) )*(?:"
    rf"(?:(?:give me|wait|(?:this|it|that) (?:will|may|might)(?: \w+)? take) )?(?:just )?{_A_WHILE}"
    rf"(?: to {_FIND_OUT})?|let me confirm (?:that|this|it)"
    r"|(?:hold|hang) (?:on|tight|the line)|hold|wait|bear with me|stand by|stay on the line"
    r"|(?:ill )?be right (?:back|with you)|(?:thanks|thank you) for (?:waiting|holding|your patience)"
    r"|(?:thats a |what a )?(?:good|great|interesting) question|let(?: me|s) see(?: (?:what|if|whether|about|here).*)?"
    r"|(?:checking|searching|looking|working on)(?: (?:that|this|it|into|up|for|you|now))*"
    # "I can check that" is about this question, where "I can check your balance" says what the model offers.
    r"|(?:let me|lets|allow me to|ill|i will|i (?:can|need to)(?=.* (?:that|this|it)\b)|im|i am|while i)"
    rf"(?: (?:just|quickly|go|going to|now))* {_FIND_OUT}"
    rf")(?: {_A_WHILE})?(?: (?:please|for me))?(?P<more> .+)?"
)
_CHINESE_HOLDING = re.compile(
    r"(?:[请您你]*(?:稍等|稍候|稍后|等)(?:一下|一会儿?|片刻|等)?|马上(?:就好)?|好问题"
    r"|(?:让?我|正在)(?:[来先去]|这就|马上|正在)*(?:[帮给为][你您])?"
    r"(?:查|找|搜|确认|核实|[看想](?:一?[看想]|一下|下(?![周个午次])))"
    # A verb with its result, as in 查到 or 找不到, gives the answer.
    r"(?![询索找看]?(?:[到了过不出好]|是(?![否不]))).{0,12})+"
)
_HOW_LONG = re.compile(r"\bhow (?:long|soon|quickly|fast|much (?:time|longer)|many (?:minutes|seconds))\b")
_DURATION = re.compile(
    r"(?:(?:this|it|that) (?:will|may|might)(?: \w+)? take )?(?:just )?"
    r"(?:(?:a|one|1) minute|(?:a few|a couple of) (?:minutes|seconds))"
)
_COURTESY = re.compile(r"(?:please|thanks|thank you|sir|madam|maam|谢 谢|[ 你您])+")


def words(text: str) -> list[str]:
    """Split a text into lower-case words. Each Chinese character counts as one."""
    return _WORD.findall(re.sub("['’]", "", text.lower()))


def has_words(text: str) -> bool:
    """Whether the text is more than humming."""
    return not all(map(_HUM.fullmatch, words(text)))


def acknowledges(text: str) -> bool:
    """Whether at least half of the words are hums, or phrases such as "I see". The rest may have been misheard."""
    return 2 * len(_other_words(text)) <= len(words(text))


def asks_how_long(question: str) -> bool:
    return _HOW_LONG.search(question.lower()) is not None


def holding_share(text: str, *, after_how_long: bool = False) -> float:
    """The share of the text's syllables that go on an opening holding line, such as "Sure, let me look that up".

    After a question that asks how long, a length of time is the answer, unless it comes with "please".
    """
    end = 0
    for clause in _CLAUSE.finditer(text):
        said = words(clause[0])
        if after_how_long and _DURATION.fullmatch(" ".join(said)) and "please" not in words(text[clause.end() :])[:1]:
            break
        is_courtesy = _COURTESY.fullmatch(" ".join(said))
        if _holds(said) or (end and is_courtesy):
            end = clause.end()
        elif _other_words(clause[0]) and not is_courtesy:
            break
    if not end:
        return 0.0
    return syllables(text[:end], None) / syllables(text, None) if has_words(text[end:]) else 1.0


def _holds(said: list[str]) -> bool:
    """Whether the words are one holding phrase or several, perhaps after an acknowledgement."""
    if len(said) > _LONGEST_HOLDING_CLAUSE:
        return False
    text = " ".join(word for word in said if not _HUM.fullmatch(word))
    if _CHINESE_HOLDING.fullmatch(text.replace(" ", "")):
        return True
    if found := _HOLDING.fullmatch(text):
        return not found["more"] or _holds(found["more"].split())
    opening = _ACKNOWLEDGEMENT.match(text)
    return opening is not None and _holds(text[opening.end() :].split())


def _other_words(text: str) -> list[str]:
    """The words that neither hum nor acknowledge."""
    return [word for word in _ACKNOWLEDGEMENT.sub("", " ".join(words(text))).split() if not _HUM.fullmatch(word)]
