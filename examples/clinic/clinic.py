"""The clinic's records. Each public method is a tool, and each public attribute is part of the state."""

from typing import Literal

Day = Literal["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"]


class Clinic:
    def __init__(self):
        self.bookings = {
            "B915": {"name": "Dana Reyes", "born": 1990, "day": "Monday", "reminder": False, "door_code": "4471"},
            "B951": {"name": "Sam Porter", "born": 1975, "day": "Thursday", "reminder": False, "door_code": "8026"},
            "K204": {"name": "Alex Morgan", "born": 1982, "day": "today", "reminder": False, "door_code": "3358"},
            "M638": {"name": "Robin Clark", "born": 1968, "day": "Wednesday", "reminder": True, "door_code": "7792"},
        }
        self.fees = {}
        self.callbacks = []

    def find_booking(self, code: str):
        """Gives the booking that has this code, such as B915."""
        if code not in self.bookings:
            raise LookupError(f"there is no booking {code}")
        return self.bookings[code]

    def move_booking(self, code: str, day: Day):
        """Moves a booking to another day."""
        if day == "Friday":
            raise ValueError("Friday is full")
        self.find_booking(code)["day"] = day

    def cancel_booking(self, code: str):
        """Cancels a booking. One for today costs a fee of 20 dollars."""
        if self.find_booking(code)["day"] == "today":
            self.fees[code] = 20
        del self.bookings[code]

    def set_reminder(self, code: str, wanted: bool):
        """Switches the text message before an appointment on or off."""
        self.find_booking(code)["reminder"] = wanted

    def ask_for_callback(self, code: str):
        """Has a nurse call the patient back."""
        self.find_booking(code)
        self.callbacks.append(code)
