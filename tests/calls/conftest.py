import pytest
import soundfile

from tests.support.project import tone

BANK = """
import os, time

class Bank:
    shared = []

    def __init__(self):
        self.accounts = {"dana": 100, "sam": 50}
        self._calls = 0

    def pay(self, name: str, amount: int):
        '''Takes money from an account.'''
        self._calls += 1
        self.accounts[name] -= amount
        return self.accounts[name]

    def note(self):
        self.shared.append("noted")

    def hang(self):
        time.sleep(600)

    def crash(self):
        os._exit(3)

    def typo(self):
        return undefined
"""
# What it does is chosen by the length of the recording, in tenths of a second.
TELLER = """
import itertools, json, os, time, wave
import numpy as np
from pytest_spokenbench import Reply

PAY = {"name": "pay", "arguments": {"name": "dana", "amount": 30}}
CALLS = {
    1: [PAY], 2: [], 3: [PAY, {"name": "pay", "arguments": {"name": "sam", "amount": 5}}], 4: [{"name": "note"}],
    5: [{"name": "hang"}], 6: [{"name": "crash"}], 7: [{"name": "typo"}],
    8: [{"name": "pay", "arguments": {"name": "nobody", "amount": 1}}],
}

class Teller:
    tools = True
    inputs = ["audio", "keys"]
    real_time = bool(os.environ.get("REAL_TIME"))

    def __init__(self, greeting, speaks):
        self.greeting, self.speaks_first, self.text_only = greeting, bool(greeting), not speaks

    def respond(self, conversation, tools):
        if not conversation:
            return self.say(self.greeting, 7)
        last = conversation[-1]
        if last.role == "tool":
            return self.say(f"The result is {last.text}.", 2)
        if last.keys:
            return self.say(f"You pressed {last.keys}.", 3)
        with wave.open(last.audio) as file:
            row = round(10 * file.getnframes() / file.getframerate())
        with open("calls.txt", "a") as file:
            print(row, file=file)
        if row == 9:
            time.sleep(600)
        if row == 10:
            return (Reply(np.ones(16_000, np.int16), 16_000) for _ in itertools.count())
        if row == 11:
            return Reply(text="Goodbye.", hung_up=True)
        if CALLS.get(row) and not os.environ.get("FORGETS"):
            return Reply(tool_calls=CALLS[row])
        return self.say(f"Done in turn {sum(each.role == 'user' for each in conversation)}.", row)

    def say(self, text, tenths):
        return Reply(0.3 * np.sin(np.arange(1600 * tenths) / 5), 16_000, text)

def load(greeting="", speaks=""):
    return Teller(greeting, speaks)
"""


@pytest.fixture
def bank(project):
    """A project with the world `bank:Bank`, the model `teller`, and the recordings that steer it."""
    project.write("bank.py", BANK)
    project.write("teller.py", TELLER)
    for row in range(1, 12):
        soundfile.write(project.path / f"{row}.wav", tone(row / 10), 16_000)
    return project
