"""pytest examples/clinic/test_clinic.py --model=examples/clinic/agent.py"""

from clinic import Clinic


def test_moves_the_appointment(model):
    clinic = Clinic()
    with model.call(tools=[clinic.find_booking, clinic.move_booking]) as call:
        reply = call.say("I would like to move my appointment to Tuesday.")
        for _ in range(5):
            if "code?" in reply.transcript:
                reply = call.say("It is B 9 1 5.")
            elif "birth" in reply.transcript:
                reply = call.say("My date of birth is May 3rd, 19 90.")
            elif "anything else" not in reply.transcript:
                reply = call.say("Yes, please.")
    assert clinic.bookings["B915"]["day"] == "Tuesday"
