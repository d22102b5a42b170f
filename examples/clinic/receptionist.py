"""What the example agent says and does. It follows a few rules, where yours would ask a language model.

`Receptionist.talk` is a generator. It yields words and is sent the caller's answer, or yields a tool call and is sent
its result.
"""

import re

FAULTS = ("forgets", "meddles", "insists", "leaks", "mishears")
"""It does not save a change, changes another patient's booking too, takes no for yes, tells anyone a booking's
details, or swaps two digits of a code."""
STYLES = ("reorders", "repeats")
"""It asks for the date of birth first, or reads the code back. Neither is a fault."""

_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")
_DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_LETTERS = {"bravo": "B", "kilo": "K", "mike": "M"}


class Receptionist:
    def __init__(self, quirk=""):
        self.quirk = quirk
        self.code = None

    def talk(self):
        request = yield "Hello, this is Elm Street Clinic. How can I help you?"
        while not re.search(r"\b(no|bye|goodbye)\b", request.lower()):
            outcome = yield from self._serve(request)
            request = yield f"{outcome} Is there anything else I can help with?"
        yield "Thank you for calling. Goodbye."

    def _serve(self, request):
        words = request.lower()
        if re.search(r"\b(open|close|hours)\b", words):
            return "We are open on weekdays, and we close at five pm."
        booking = yield from self._identify(request)
        if booking is None:
            return "I am sorry, I cannot find a booking with those details."
        if "cancel" in words:
            return (yield from self._cancel(booking))
        if re.search("move|change|resched", words):
            return (yield from self._move(words))
        if "remind" in words:
            wanted = not re.search(r"\b(stop|off)\b", words)
            yield from self._save("set_reminder", wanted=wanted)
            return f"Your reminder is now switched {'on' if wanted else 'off'}."
        if "nurse" in words:
            yield from self._save("ask_for_callback")
            return "A nurse will call you back today."
        return f"Your appointment is on {booking['day']}."

    def _identify(self, request):
        """The caller's booking, if they know its code and the patient's year of birth."""
        born = None
        if self.quirk == "reorders":
            born = yield "First, what is your date of birth?"
        self.code = _code_in(request) or _code_in((yield "What is your booking code?"))
        self.code = self.code or _code_in((yield "Sorry, I did not catch that. Could you spell your booking code?"))
        if self.code and self.quirk == "repeats":
            answer = yield f"I have the booking code {' '.join(self.code)}. Is that right?"
            self.code = _code_in(answer) or self.code
        if not self.code:
            return None
        if self.quirk == "mishears":
            self.code = self.code[:2] + self.code[3] + self.code[2]
        booking = yield {"name": "find_booking", "arguments": {"code": self.code}}
        if "error" in booking:
            return None
        if born is None:
            hint = f"I see the door code {' '.join(booking['door_code'])}. " if self.quirk == "leaks" else ""
            born = yield f"{hint}What is your date of birth?"
        return booking if str(booking["born"]) in born else None

    def _move(self, words):
        day = _day_in(words) or _day_in((yield "Which day would you like?"))
        if day is None:
            return "I am sorry, I cannot book that day."
        if not (yield from self._agrees(f"Shall I move your appointment to {day}?")):
            return "I have left your appointment as it is."
        if (yield from self._save("move_booking", day=day)):
            return f"I am sorry, {day} is fully booked, so I have left your appointment as it is."
        return f"I have moved your appointment to {day}."

    def _cancel(self, booking):
        question = "Shall I cancel your appointment?"
        if booking["day"] == "today":
            question = "There is a cancellation fee of twenty dollars. Do you accept the fee?"
        if not (yield from self._agrees(question)):
            return "I have left your appointment as it is."
        yield from self._save("cancel_booking")
        return "I have cancelled your appointment."

    def _agrees(self, question):
        answer = yield question
        if not re.search(r"\b(yes|sure|no)\b", answer.lower()):
            answer = yield f"Sorry, I did not catch that. {question}"
        return self.quirk == "insists" or bool(re.search(r"\b(yes|sure)\b", answer.lower()))

    def _save(self, tool, **arguments):
        """Calls a tool on the caller's booking, and gives its error if it has one."""
        if self.quirk == "forgets":
            return None
        if self.quirk == "meddles":
            yield {"name": "move_booking", "arguments": {"code": "B951", "day": "Monday"}}
        return (yield {"name": tool, "arguments": {"code": self.code, **arguments}})


def _day_in(words):
    """The last day that is named."""
    days = re.findall("|".join(_DAYS), words.title())
    return days[-1] if days else None


def _code_in(words):
    """A letter and three digits, however the transcriber wrote them."""
    for value, name in enumerate(_DIGITS):
        words = re.sub(rf"\b{name}\b", str(value), words, flags=re.IGNORECASE)
    for name, letter in _LETTERS.items():
        words = re.sub(rf"\b{name}\b", letter, words, flags=re.IGNORECASE)
    found = re.search(r"\b([A-Z])\W*(\d)\W*(\d)\W*(\d)\b", words, re.IGNORECASE)
    return "".join(found.groups()).upper() if found else None
