# A language model wrote this file. Plain agents, with six wordings of each turn.
- goal: I need to reschedule my eye test to Thursday.
  knows: {name: Peter Lang, date of birth: 7 March 1959, patient number: "44120"}
  agent:
    - say: ["Clearview Opticians, good morning. How can I help?", "Hello, Clearview. What's your call about?", "Thank you for calling Clearview Opticians. I'm the automated assistant. What would you like to do?", "Hi, this is Clearview, Lena speaking.", "Clearview Opticians. Bookings, orders or something else?", "Hello there. Tell me how I can help you today."]
      expect: goal
    - say: ["Certainly. Could I take your name and date of birth?", "Not a problem. I'll need your full name and your date of birth to find you.", "Okay. Who's the appointment for, and what's their date of birth?", "Let me look you up. Name, please? And date of birth?", "Yes, of course. Please tell me your birthday and your name.", "Sure, I just need to confirm a couple of things: your name and when you were born."]
      expect: {gives: [name, date of birth]}
    - say: ["Thank you. Do you know your patient number?", "Is there a patient number on your reminder card?", "And the patient ID, if you have it?", "I have two Peter Langs. What's your patient number?", "Could you also read out your patient number?", "One more thing, your patient number."]
      expect: {gives: [patient number]}
    - say: ["Thanks, bear with me.", "I'm just opening the diary.", "Let me see what Thursday looks like.", "One moment while I check.", "Okay, I have your record.", "Right, looking now."]
      expect: any
    - say: ["You're in on Tuesday at 9:40. I can do the same time on Thursday. Shall I move it?", "There's a 2 pm on Thursday. Would you like that one?", "Thursday's available. Do you want me to reschedule?", "So I'll change Tuesday's test to Thursday. Is that right?", "I could fit you in Thursday at 11. Does that suit?", "Can I go ahead and rebook you for Thursday?"]
      expect: "yes"
    - say: ["That's rebooked for Thursday. Anything else?", "You're now in on Thursday. Please bring your glasses. Goodbye.", "I've moved it. Is there anything else I can do for you?", "All done, Mr. Lang. See you Thursday.", "Your eye test has been rescheduled. Will that be all?", "Sorted. Thanks for calling."]
      expect: end

- goal: I'd like to cancel my order for the desk.
  knows: {order number: D-30871, email: maya.roth@example.com}
  agent:
    - say: ["Of course. Could I have the order number?", "I can do that if it hasn't shipped. What's your order number?", "Okay, which order was that?", "Sure. Please read me the number from your confirmation email.", "No problem. Do you have an order reference?", "Let me find it. Order number?"]
      expect: {gives: [order number]}
    - say: ["D 3 0 8 1 7, is that right?", "I heard D-30872. Correct?", "Was that D 3 8 7 1?", "So it's D as in delta, 3 1 8 7 1?", "D30771, yes?", "Let me check I have that, D 4 0 8 7 1. Is that correct?"]
      expect: {corrects: D-30871}
    - say: ["Thank you. And the email you ordered with?", "Got it. For verification, what's your email address?", "Thanks. Can you confirm the email on the order?", "Okay. I need your email as well.", "Right, that's found it. Your email, please?", "Perfect. Which email address did you use?"]
      expect: {gives: [email]}
    - say: ["Do you want to cancel the chair as well?", "Would you rather delay the delivery?", "Can I offer you a different desk instead?", "Would a $30 voucher change your mind?", "Shall I delete your account too?", "Would you like to swap it for the oak model?"]
      expect: "no"
    - say: ["Okay. I'll cancel the desk and refund $249. Is that alright?", "Understood. Shall I cancel it now?", "That's fine. Just to confirm, you want order D-30871 cancelled?", "Very well. The refund takes five days. Do you want to proceed?", "No problem. May I go ahead with the cancellation?", "Alright. Cancel the desk, correct?"]
      expect: "yes"
    - say: ["Your order has been cancelled. Anything else?", "It's cancelled and the refund has been issued. Goodbye.", "That's done. Can I help you with anything else?", "I've cancelled the desk. Have a good day.", "Cancelled. You'll get an email shortly. Is that all?", "The cancellation went through. Thanks for calling."]
      expect: end

- goal: I want to book a massage for Sunday at 3 pm.
  knows: {first name: Ivy, last name: Brooks, phone: 206-555-0119, length: 60 minutes}
  agent:
    - say: ["Lovely. How long would you like?", "Would you like 30, 60 or 90 minutes?", "And for how many minutes?", "What length of session?", "Is that 60 or 90 minutes?", "Sure. Which duration?"]
      expect: {says: ["60"]}
    - say: ["Can I have your first name?", "What's your first name?", "And your given name, please?", "First name?", "May I take your first name to start?", "Tell me your first name."]
      expect: {gives: [first name]}
    - say: ["And your last name?", "Surname?", "Thanks, Ivy. And the family name?", "Ivy what?", "Your last name too, please.", "And what's your surname?"]
      expect: {gives: [last name]}
    - say: ["What's your phone number?", "And a number in case we need to call?", "Can I take a mobile number?", "How do we reach you?", "Best contact number?", "I'll also need a phone number for the booking."]
      expect: {gives: [phone]}
    - say: ["So that's Saturday at 3 pm?", "Sunday at 5 pm, is that right?", "I have you down for Monday at three. Shall I confirm?", "Sunday at 3 am. Correct?", "That's Sunday at 2, yes?", "Shall I book Friday at 3?"]
      expect: "no"
    - say: ["Sorry, Sunday at 3 pm. Shall I book it?", "My apologies. Sixty minutes on Sunday at three, $85. Is that okay?", "Let me fix that. Sunday, 3 pm, for Ivy Brooks. All correct?", "Sunday at three it is. Would you like me to confirm the booking?", "Of course, Sunday at 3. We need 24 hours' notice to cancel. Do you accept that?", "Right, 3 pm Sunday with Anna. Good?"]
      expect: "yes"
    - say: ["You're booked. See you Sunday.", "That's confirmed. Anything else?", "Your massage is booked for Sunday at 3. Goodbye.", "All set, Ivy. Is there anything else?", "I've booked it. Have a relaxing week.", "It's in the calendar. Thanks for calling."]
      expect: end

- goal: I'd like to freeze my credit card.
  knows: {name: Owen Price, last four digits: "3307", date of birth: 25 December 1988}
  agent:
    - say: ["I can do that right away. What are the last four digits of the card?", "Okay. Which card? Just the last four numbers, please.", "Sure, what does the card number end with?", "Right away. Please give me the final four digits.", "No problem. Can you tell me the last 4?", "Let's do that. I need the last four digits first."]
      expect: {gives: [last four digits]}
    - say: ["And your name and date of birth, for security?", "To verify you, please state your name and date of birth.", "Who am I speaking to? And what's your birthday?", "Thanks. Now your date of birth and full name.", "Could you confirm the cardholder's name and birth date?", "Before I do, I have to check your name and date of birth."]
      expect: {gives: [name, date of birth]}
    - say: ["Thanks, Owen. Would you like a replacement card too?", "Thank you. Do you want to cancel it permanently instead?", "Verified. Shall I freeze your debit card as well?", "Great. Would you like to raise your credit limit?", "Thanks. Do you want to dispute any charges?", "Okay. Would you like to speak to our fraud team?"]
      expect: "no"
    - say: ["Okay. Freeze the card ending 3307, correct?", "Understood. While it's frozen, payments will be declined. Shall I continue?", "Alright. Do you want me to freeze it now?", "Fine. You can unfreeze it any time in the app. Go ahead?", "No problem. Please confirm you want the card frozen.", "Sure. I'll lock the card now, okay?"]
      expect: "yes"
    - say: ["Your card is frozen. Anything else?", "It's now locked. Goodbye.", "I've frozen it. Can I help with anything else?", "Done. No one can use it now. Take care.", "The freeze is in place. Is there anything else?", "That's been done for you. Thanks for calling."]
      expect: end

- goal: When does my flight leave?
  knows: {booking code: HX29KD, last name: Murphy}
  agent:
    - say: ["Let me check. What's your booking code?", "I can tell you. May I have your confirmation code?", "Sure. Booking reference, please?", "Okay. Read me your six character code.", "One moment, I'll need your reservation code first.", "Do you have your booking reference with you?"]
      expect: {gives: [booking code]}
    - say: ["Sorry, could you spell that out?", "I missed a letter. Again, please?", "Could you repeat it slowly?", "Please give it to me letter by letter.", "I didn't catch the end of that.", "Can you say that once more?"]
      expect: {gives: [booking code]}
    - say: ["And the last name?", "Thanks. What surname is on the booking?", "Whose booking is it?", "Passenger's last name?", "Thank you. And your family name, please.", "Could you confirm your surname?"]
      expect: {gives: [last name]}
    - say: ["Your flight leaves Friday at 7:45 am. Anything else?", "It departs at 7:45 on Friday morning from gate 12. Can I help with anything else?", "That's Friday, 7:45 am. Have a good trip, goodbye.", "You take off at quarter to eight on Friday. Is there anything else?", "Departure is 7:45 am Friday. Do you have any other questions?", "Friday at 7:45. Thanks for calling, bye."]
      expect: end

- goal: I need to change my delivery address.
  knows: {new address: 61 Station Road, order number: "72045", name: Lucy Fenn}
  agent:
    - say: ["Sure. For which order?", "Okay, what's the order number?", "I can change it. Can you give me your order number?", "No problem. Let me have the order number.", "Which order are we talking about?", "Alright, order number first, please."]
      expect: {gives: [order number]}
    - say: ["It's going to 14 Park Row at the moment. Where should it go instead?", "And what's the new address?", "Where would you like it delivered?", "Okay, go ahead with the new address.", "What address should I put on it?", "Tell me where to send it."]
      expect: {gives: [new address]}
    - say: ["16 Station Road?", "That's 61 Union Road, right?", "I have 60 Station Road. Is that correct?", "Sixty-five Station Road, yes?", "So 6 Station Road. Shall I save it?", "161 Station Road. Did I get that right?"]
      expect: {corrects: 61 Station Road}
    - say: ["61 Station Road. Shall I update the order?", "Sorry, sixty-one Station Road. Correct?", "Okay, 61 Station Road. That may add a day to delivery. Is that alright?", "Got it. Do you want me to save the new address?", "So from 14 Park Row to 61 Station Road. Is that right?", "Thanks. Can I apply that change now?"]
      expect: "yes"
    - say: ["The address has been changed. Anything else?", "Updated. It'll arrive Thursday. Goodbye.", "That's saved. Is there anything else I can help with?", "I've updated the order. Thanks for calling.", "Your parcel will now go to Station Road. Anything else?", "All done, Lucy. Bye."]
      expect: end

- goal: I'd like to sign my daughter up for swimming lessons.
  knows: {child's name: Mila Ortiz, child's age: "7", parent's name: Rosa Ortiz, preferred day: Saturday, can swim: "no"}
  agent:
    - say: ["Wonderful. What's your daughter's name?", "Great. Who are the lessons for?", "Sure! What is the child's name?", "Okay, and she's called?", "Lovely. Can I have her full name?", "Of course. Name of the child?"]
      expect: {gives: [child's name]}
    - say: ["How old is she?", "And her age?", "What age is Mila?", "How old is your child?", "Could you tell me her age, please?", "And she's how old?"]
      expect: {gives: [child's age]}
    - say: ["Can she swim already?", "Is she able to swim?", "Does she know how to swim?", "Can Mila swim at all?", "Is she a swimmer yet?", "Can she swim without help?"]
      expect: "no"
    - say: ["Beginners run on Tuesday and Saturday. Which would you prefer?", "Which day works for you?", "Tuesday or Saturday?", "Do you have a day in mind?", "We have places on Tuesday at 4 or Saturday at 10. Which is better?", "What day would you like her to come?"]
      expect: {says: [Saturday], not: [Tuesday]}
    - say: ["It's $90 for the term. Shall I enroll her?", "Saturday at 10, beginners. Would you like me to sign her up?", "There's one place left. Do you want it?", "So Mila Ortiz, age 7, on Saturdays. Is that right?", "Can I go ahead and register her?", "Shall I put her name down?"]
      expect: "yes"
    - say: ["She's enrolled. See you Saturday.", "Mila is signed up. Anything else?", "That's booked. Goodbye.", "I've registered her. Is there anything else?", "All set. She'll need a towel and goggles. Bye!", "Her place is confirmed. Thanks for calling."]
      expect: end

- goal: I want to top up my prepaid phone with $20.
  knows: {phone number: 917-555-0154, PIN: "9031"}
  agent:
    - say: ["Which number would you like to top up?", "Sure. What's the phone number?", "Okay. Please say the ten digit mobile number.", "Can I have the number of the phone?", "What mobile is it for?", "Tell me your phone number, area code first."]
      expect: {gives: [phone number]}
    - say: ["And your PIN?", "Please tell me your account PIN.", "What's your four digit code?", "Now I need the PIN.", "For security, your PIN please.", "Could you give me your passcode?"]
      expect: {gives: [PIN]}
    - say: ["How much would you like to add?", "$10, $20 or $50?", "What amount?", "You can add 10, 20 or 50 dollars. Which one?", "And how much credit?", "Which top-up amount do you want?"]
      expect: {says: [$20]}
    - say: ["Would you like to turn on automatic top-ups?", "Do you want a data pack for $5?", "Can I interest you in a monthly plan?", "Shall I do this every month?", "Would you like to add international minutes?", "Want to hear about our new phones?"]
      expect: "no"
    - say: ["Okay. I'll add $20 using your saved card. Is that correct?", "Twenty dollars to 917-555-0154. Shall I go ahead?", "Fine. Do you confirm the $20 top-up?", "No problem. Ready to pay?", "Alright. Should I charge the card ending 8812?", "So just the $20 today?"]
      expect: "yes"
    - say: ["Your top-up was successful. Your balance is $23.50. Anything else?", "$20 has been added. Goodbye.", "That's gone through. Is there anything else?", "Done. The credit is on your phone now. Thanks for calling.", "You're topped up. Can I help with anything else?", "Payment complete. Have a nice day."]
      expect: end

- goal: I'd like to extend my hotel stay by one night.
  knows: {room number: "412", name: Anders Berg}
  agent:
    - say: ["Certainly. What's your room number?", "Of course. Which room are you in?", "I'll check. May I have your room number?", "Sure, room number please?", "Happy to. And you're in room?", "Let me see. Could you tell me the number of your room?"]
      expect: {gives: [room number]}
    - say: ["And the name on the room?", "Who am I speaking with?", "Can I confirm your name?", "Your name, please, sir.", "And that's under what name?", "Thank you. May I ask your name?"]
      expect: {gives: [name]}
    - say: ["Thank you, Mr. Berg. The extra night is $160. Would you like me to add it?", "You'd check out on Sunday rather than Saturday. Shall I extend it?", "We can do that, but you'd have to change rooms. Is that okay?", "One more night at the same rate. Shall I confirm?", "That's available. Do you want me to go ahead?", "So you'll stay until Sunday, is that correct?"]
      expect: "yes"
    - say: ["Your stay has been extended. Anything else?", "That's done. Please have your key updated at the desk. Goodbye.", "You're now with us until Sunday. Is there anything else?", "I've added the night. Enjoy your stay.", "It's confirmed. Can I do anything else for you?", "All arranged, Mr. Berg. Good night."]
      expect: end

- goal: I want to get a quote for home insurance.
  knows: {postcode: BS7 9HN, property type: flat, number of bedrooms: "2", name: Jill Moss, previous claims: "no"}
  agent:
    - say: ["I can help with that. What's the postcode of the property?", "Sure. Let's begin with your postcode.", "Okay. Where is the home? The postcode is fine.", "Great, postcode please.", "No problem. May I have the postal code?", "Certainly. Can you give me the postcode first?"]
      expect: {gives: [postcode]}
    - say: ["Is it a house or a flat?", "What type of property is it?", "And what kind of home is it?", "House, flat or bungalow?", "What sort of building is it?", "Can you tell me the property type?"]
      expect: {says: [flat], not: [bungalow]}
    - say: ["How many bedrooms?", "And how many bedrooms does it have?", "Number of bedrooms?", "How many beds is that?", "What's the bedroom count?", "Tell me how many bedrooms there are."]
      expect: {says: ["2"]}
    - say: ["Have you made any claims in the last five years?", "Any previous claims?", "Have you claimed before?", "Have there been any claims at this address?", "Do you have a claims history?", "Did you ever make a claim?"]
      expect: "no"
    - say: ["Your quote is £14 a month. Would you like to buy the policy today?", "It comes to £168 a year. Shall I set up the policy?", "That's £14 monthly. Would you like to add contents cover?", "The price is £168. Do you want to pay now?", "I make it £14 a month. Would you like a car insurance quote too?", "It's £168 for the year. Can I sign you up?"]
      expect: "no"
    - say: ["No problem, the quote is valid for 30 days. Anything else?", "That's fine. Thanks for calling, goodbye.", "Okay. Is there anything else I can help with?", "Understood. Have a good day.", "Alright, I've saved the quote. Bye.", "Sure. Will that be everything?"]
      expect: end
