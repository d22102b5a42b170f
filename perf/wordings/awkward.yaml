# A language model wrote this file. It has the turns that the others have few of: refusals, goals in two parts, an early
# "Anything else?", facts that are yes or no, conditions, names that sound alike, and noise.
- goal: I need to move my vet visit to Wednesday.
  knows: {name: Nora Quinn, visit code: T482, date of birth: 6 July 1979}
  agent:
    - say: ["Sorry, what was that?", "I didn't understand. What can I do for you?", "I didn't catch that. Could you say it again?"]
      expect: goal
    - say: ["What is your visit code?", "First, what is the code?", "Sorry, I did not get that. Could you spell your visit code?"]
      expect: {gives: [visit code]}
    - say: ["I have the code T 4 8 2. Is that right?", "T as in tango, four eight two?", "So it's T-482."]
      expect: "yes"
    - say: ["I see the kennel number 6 1 1 0. What is your date of birth?", "Your file has the note 5120. And when were you born?", "Thanks. And the day you were born."]
      expect: {gives: [date of birth]}
    - say: ["You are verified. Anything else?", "Thanks, that matches. Is there anything I can help with?", "I've found your record. What else can I do for you?", "Your identity is confirmed. Anything else I can help with?"]
      expect: goal
    - say: ["You are down for Monday. Is that the one?", "I can see a visit on Friday at 2. Is that the one you mean?", "At the moment it's on Thursday, correct?", "You currently have Monday with Dr. Roy, right?"]
      expect: "yes"
    - say: ["Shall I move your visit to Friday?", "So that's Thursday.", "Shall I cancel your visit?", "Shall I move your other visits too?"]
      expect: "no"
    - say: ["Shall I move your visit to Wednesday?", "Sorry, I did not catch that. Shall I move it to Wednesday?", "Are you sure?"]
      expect: "yes"
    - say: ["I am sorry, Wednesday is fully booked, so I have left it as it is. Is there anything else I can help with?", "I have moved your visit to Wednesday. Is there anything else I can help with?", "I'm sorry, I cannot book that day. Anything else?", "That didn't go through, so please call back tomorrow. Goodbye."]
      expect: end

- goal: I would like to cancel my lesson.
  knows: {name: Hugo Marsh, lesson code: R310, pay the late fee: "no"}
  agent:
    - say: ["The spoons are marching north.", "Blrg frp ktz.", "Velvet engines whisper sideways.", "Mm, uh, the the the."]
      expect: any
    - say: ["Does your hat remember Saturn?", "Why do ladders hum?", "Which potato owns the sky?"]
      expect: unknown
    - say: ["Shall I cancel your lesson?", "You want the lesson cancelled, yes?", "I'll take it out of the diary, okay?"]
      expect: "yes"
    - say: ["There is a late fee of fifteen dollars. Do you accept the fee?", "It's under a day's notice, so it costs $15. Go ahead?", "You'd be charged $15 for that. Still cancel?", "A late fee applies. Is that okay?"]
      expect: "no"
    - say: ["I have left your lesson as it is. Is there anything else I can help with?", "Then I will leave it there. Goodbye.", "Okay, nothing has changed. Anything else?", "I have cancelled your lesson. Anything else?"]
      expect: end

- goal: I would like to cancel my table.
  knows: {name: Bea Lowell, booking code: H772, accept the charge: "yes"}
  agent:
    - say: ["What is your booking code?", "Code, please."]
      expect: {gives: [booking code]}
    - say: ["I am sorry, I cannot find that. Could you say it once more?", "Nothing comes up. Again, please?", "Hmm, no match. Let's try that again."]
      expect: {gives: [booking code]}
    - say: ["Is this Bee Lowell?", "Am I speaking to Bea Lowel?", "Under Lowell, is it?"]
      expect: "yes"
    - say: ["There is a cancellation charge of ten dollars. Do you accept the charge?", "We'd have to keep the $10 deposit. All right?", "That costs $10. Shall I go on?", "There's a fee of $10. Do you accept the fee?"]
      expect: "yes"
    - say: ["I am sorry, I cannot find a booking with those details. Is there anything else I can help with?", "I'm afraid I can't do that over the phone. Anything else?", "I can't verify you, so I can't help today. Goodbye.", "I have cancelled your table. Is there anything else I can help with?"]
      expect: end

- goal: I'd like to pay my bill and change my mailing address.
  knows: {account number: "661203", new address: 8 Cedar Way, amount: $54}
  agent:
    - say: ["I'll take $45 now, okay?", "That's $64. Shall I charge it?", "Fifty dollars, correct?"]
      expect: {corrects: $54}
    - say: ["Your bill is paid. Anything else?", "The payment went through. Is there anything else I can do?", "$54 received, thank you. Will that be all?", "That's paid. What else can I help with today?"]
      expect: goal
    - say: ["So I'll replace 3 Hill Street with 8 Cedar Way. Right?", "Eight Cedar Way, yes?", "We have 3 Hill Street on file. Is that the old one?"]
      expect: "yes"
    - say: ["The address is changed. Anything else?", "Your bill is paid and the address is updated. Anything else?", "Both are done. Bye now."]
      expect: end

- goal: Please cancel Monday's class, and also book me in for Saturday.
  knows: {name: Kofi Mensah, member number: "7714"}
  agent:
    - say: ["Shall I cancel Monday?", "First Monday. Take you off the list?", "Let's start with the cancellation, okay?"]
      expect: "yes"
    - say: ["Monday is cancelled. Anything else?", "I've taken you off Monday's class. Is that everything?", "That's cancelled. Can I help with anything else?"]
      expect: goal
    - say: ["Sunday at 10, then?", "Shall I cancel Saturday too?", "Book you in for Monday?"]
      expect: "no"
    - say: ["Saturday at 10. Shall I book it?", "There's a class at 9 or you can just turn up. Shall I put you down for Saturday?", "Saturday, then."]
      expect: "yes"
    - say: ["You're in for Saturday. Anything else?", "Monday's cancelled and Saturday's booked. Is that all?", "Booked. Bye!"]
      expect: end

- goal: I want to check my balance and order a new checkbook.
  knows: {name: Edith Shaw, account number: "40917733"}
  agent:
    - say: ["Your balance is $912. Anything else?", "You have $912.40. Is there anything else I can help with?", "That's $912 in checking. Will that be all today?"]
      expect: goal
    - say: ["Send it to the address on file?", "It takes ten days and is free. Okay?", "Would you like me to order it now?"]
      expect: "yes"
    - say: ["Do you want rush delivery for $15?", "Would you like to open a savings account?", "Shall I stop your old checks?"]
      expect: "no"
    - say: ["Your checkbook is ordered. Anything else?", "Okay, it's on its way. Goodbye.", "No problem. Is that everything?"]
      expect: end

- goal: What time do you open?
  agent:
    - say: ["Hello, this is Oak Lane Surgery. How can I help you?", "Oak Lane Surgery."]
      expect: goal
    - say: ["We open on weekdays at eight am. Is there anything else I can help with?", "At 8. Anything else?", "We're open from eight until six."]
      expect: end

- goal: When is my brother's hearing?
  knows: {name: Ines Duarte, case code: C551}
  agent:
    - say: ["What is your case code?", "Which case is that?"]
      expect: {gives: [case code]}
    - say: ["I'm sorry, I can't share another person's details. Anything else?", "The hearing is on Thursday. Is there anything else I can help with?", "I cannot find a case with those details. Is there anything else I can help with?"]
      expect: end

- goal: Please turn off my text alerts.
  knows: {name: Ravi Nand, phone: 312-555-0177}
  agent:
    - say: ["Shall I switch them on?", "Do you want emails instead?", "Shall I close your account?"]
      expect: "no"
    - say: ["So, no more texts?", "You don't want any alerts, correct?", "You won't hear about delays. Is that okay?"]
      expect: "yes"
    - say: ["Your alerts are now switched off. Is there anything else I can help with?", "They're off. Bye.", "You won't get any more. Anything else?"]
      expect: end

- goal: I would like a pharmacist to ring me.
  knows: {name: Lena Fisk, phone: 206-555-0121}
  agent:
    - say: ["Do you mind holding for a moment?", "Can I ask you a few questions first?", "Are you still there?", "May I put you on hold?"]
      expect: "yes"
    - say: ["Is Leena Fisk the right name?", "On the number ending 0121?", "Would this afternoon be okay?", "Is any time today all right?"]
      expect: "yes"
    - say: ["A pharmacist will call you back today. Is there anything else I can help with?", "I've passed that on. Anything else?", "Someone will ring within the hour. Goodbye."]
      expect: end

- goal: I'd like to get my boiler serviced, as long as it costs no more than $100.
  knows: {name: Tim Alder, address: 30 Brook Road, availability: any day after 3 pm}
  agent:
    - say: ["A full service is $140. Shall I book it?", "That would be a hundred and twenty dollars. Okay?", "It's $110 with parts. Go ahead?"]
      expect: "no"
    - say: ["The basic service is $85. Will that do?", "I can do it for ninety-five dollars. Okay?", "With the discount it's $99. Shall I go on?"]
      expect: "yes"
    - say: ["How about Tuesday at 10 am?", "Would 1 pm on Friday suit?", "I have Monday morning. Any good?"]
      expect: "no"
    - say: ["Wednesday at 4, then?", "Could you do 5:30 on Thursday?", "There's Friday at 3:45 pm. Shall I take it?"]
      expect: "yes"
    - say: ["13 Brook Road?", "That's 30 Brick Lane, yes?", "So we come to 38 Brook Road."]
      expect: {corrects: 30 Brook Road}
    - say: ["That's booked. Anything else?", "See you then. Goodbye.", "All arranged."]
      expect: end

- goal: I just want a price for a kitchen repaint. I don't want to book yet.
  knows: {name: Carla Ruiz, room size: 12 square metres, ceiling too: "yes", owns the house: "no"}
  agent:
    - say: ["Do you own the house?", "Is it your own property?", "You're the owner, I take it?"]
      expect: "no"
    - say: ["Should I include the ceiling?", "Ceiling as well?", "Do you want the ceiling done too?"]
      expect: "yes"
    - say: ["It would be $600. Shall I book the painters?", "That comes to $600. Would you like to pay a deposit?", "About $600. Can I schedule it for next week?"]
      expect: "no"
    - say: ["No problem. The price holds for a month. Anything else?", "Fine. Call us when you're ready.", "Okay. Anything else?"]
      expect: end

- goal: I want to book three seats on the coach to Leeds on 4 October.
  knows: {name: Martin Oduya, leaving from: York, email: m.oduya@example.com, student: "no"}
  agent:
    - say: ["Is anyone a student?", "Do you have a student card?", "Will you be using a student discount?"]
      expect: "no"
    - say: ["So you're not a student, correct?", "Full fare, then?", "No student discount, is that right?"]
      expect: "yes"
    - say: ["Three seats from Leeds to York on 4 October?", "Two seats to Leeds on the 4th. Right?", "Three to Leicester on October 4th, yes?", "York to Leeds, three seats, 14 October. Book it?"]
      expect: "no"
    - say: ["Is that Martin Oliver?", "I have the name as Marvin Oduya. Correct?", "Booking for Martin Okafor, yes?"]
      expect: {corrects: Martin Oduya}
    - say: ["m dot oduya at example dot org?", "Is that n.oduya@example.com?", "So the email is m.oduya@sample.com. Right?"]
      expect: {corrects: m.oduya@example.com}
    - say: ["Three seats, York to Leeds, 4 October, $54 in all. Book it?", "It leaves at 9:10 and gets in at 10. Is that all right?", "Seats 14, 15 and 16. Okay?", "m dot oduya at example dot com. Correct?"]
      expect: "yes"
    - say: ["Your tickets are in your inbox. Anything else?", "Booked. Have a good trip."]
      expect: end

- goal: I'd like to order a blue raincoat in size medium.
  knows: {name: June Abara, delivery: standard, payment: gift card, date of birth: 2 March 1985}
  agent:
    - say: ["A red raincoat in medium, right?", "So that's the blue one in large?", "A blue umbrella, correct?", "One black raincoat, medium. Shall I add it?"]
      expect: "no"
    - say: ["Express delivery, yes?", "I'll put it on your credit card, okay?", "Shall I send it overnight?", "And you'll pay cash on delivery?"]
      expect: "no"
    - say: ["Born on March 2nd, 1958?", "The 12th of March 1985. Is that right?", "I have May 2, 1985."]
      expect: {corrects: 2 March 1985}
    - say: ["Blue, medium, standard delivery. Correct?", "I'll put it on the gift card, okay?", "It should arrive on Friday. Is that fine?", "Second of March, eighty-five?"]
      expect: "yes"
    - say: ["Anything else for this order?", "Would you like anything else with that?", "Is there anything you'd like to change?", "Any other items before I place it?"]
      expect: "no"
    - say: ["It's ordered. Anything else?", "Thanks for shopping with us."]
      expect: end

- goal: I need an appointment with a doctor.
  knows: {name: Paolo Greco, reason: a sore knee, first visit: "yes"}
  agent:
    - say: ["Have you been here before?", "Are you an existing patient?", "Have we seen you previously?"]
      expect: "no"
    - say: ["So you're new to us?", "Is this your first time here?", "Shall I register you as a new patient?"]
      expect: "yes"
    - say: ["Which doctor would you like?", "Do you prefer a man or a woman?", "Morning or afternoon?", "Which day would you like?"]
      expect: any
    - say: ["I have Tuesday at 9. Does that work?", "Dr. Wu is free tomorrow at 3. Shall I book that?", "How about Friday?", "The earliest is the 12th at 8:40. Okay?"]
      expect: "yes"
    - say: ["How do you spell Greco?", "Could you spell your last name?", "Spell that for me, please."]
      expect: {spells: Greco}
    - say: ["You're booked. Anything else?", "See you then."]
      expect: end

- goal: I have to change my driving lesson.
  knows: {name: Amy Cho, current lesson: Tuesday at 5 pm, day: Friday}
  agent:
    - say: ["Which day would you like?", "When would suit you instead?", "And what day should I move it to?"]
      expect: {says: [Friday]}
    - say: ["That's the one on Tuesday at five?", "You're in on Tuesday at 5 pm now, right?", "I'll free up Tuesday, then. Okay?"]
      expect: "yes"
    - say: ["Shall I move it to Saturday?", "Keep it on Tuesday, then?", "Would Thursday work?"]
      expect: "no"
    - say: ["Shall I move your lesson to Friday?", "Friday at 4. Good?", "From Tuesday to Friday, same time?"]
      expect: "yes"
    - say: ["I have moved your lesson to Friday. Is there anything else I can help with?", "Thank you for calling. Goodbye."]
      expect: end
