# The caller was tuned on these. They were written by a language model.
- goal: I would like to move my appointment to Tuesday.
  knows: {name: Dana Reyes, booking code: B915, date of birth: 3 May 1990}
  agent:
    - say: ["Thank you for calling Riverside Clinic. How can I help you today?", "Riverside Clinic, this is Sam speaking.", "Hi there! What can I do for you?", "Good morning, you've reached the clinic. Tell me what you need.", "Hello, are you calling to book, change or cancel an appointment?", "Welcome to Riverside. This call may be recorded. What brings you to us today?", "Clinic front desk, go ahead.", "Hi, I'm Ava, the virtual assistant. In a few words, why are you calling?"]
      expect: goal
    - say: ["Sure. What is your booking code?", "I can help with that. Do you have your confirmation number handy?", "Of course, could you read me the reference from your reminder?", "No problem. I'll need the code for that booking.", "Okay. Booking reference, please.", "Happy to help. Can you give me the appointment ID?", "Let's find it first. What's the number on your confirmation?", "Certainly. If you have your booking code, go ahead and say it now."]
      expect: {gives: [booking code]}
    - say: ["Thanks. And your name and date of birth?", "Who am I speaking with, and when were you born?", "For security, please confirm your full name and birthday.", "Got it. May I have your name? And I also need your date of birth.", "Can you verify the patient's name and DOB for me?", "Great, B915. What name is that under, and what's your birth date?", "To make sure it's you, tell me your first and last name along with your date of birth.", "Thank you. Name and date of birth, please."]
      expect: {gives: [name, date of birth]}
    - say: ["One moment while I pull that up.", "Bear with me, Dana.", "Let me check the calendar.", "Thanks, just a second.", "Okay, I'm looking that up now.", "Please hold.", "Perfect, you're verified.", "Give me a sec, the system is a little slow today."]
      expect: any
    - say: ["I see your appointment on Monday at 10 am. Is that the one you want to move?", "You're currently booked for Monday with Dr. Patel, is that right?", "I have Dana Reyes, born May 3rd, 1990. Correct?", "So that's B as in bravo, nine one five?", "Am I speaking with Dana?", "Is it the Monday appointment that you're calling about?", "Found it. You have a check-up on Monday the 12th. Does that sound right?", "Just to be sure, your code is B, 9, 1, 5. Did I get that right?"]
      expect: "yes"
    - say: ["Shall I move it to Tuesday?", "I can reschedule you from Monday to Tuesday. Would you like me to go ahead?", "Tuesday at 10 is open. Does that work for you?", "So we're switching it to Tuesday, yes?", "Would you like me to book you in for Tuesday instead?", "I'll cancel Monday and put you down for Tuesday. Okay?", "Please say yes to confirm the change to Tuesday.", "There's room on Tuesday. Want me to grab it?"]
      expect: "yes"
    - say: ["Are you sure?", "Just to double check, you want me to make that change?", "This will release your Monday slot. Is that okay?", "Can I go ahead and save that?", "Do I have your permission to update the booking?", "And you're happy with that?", "Last check. Tuesday, correct?", "Ready for me to lock that in?"]
      expect: "yes"
    - say: ["Done. Your appointment is now on Tuesday. Anything else?", "You're all set for Tuesday. Is there anything else I can help you with?", "I've moved it. Have a great day!", "That's been changed. Will that be all?", "All done, see you Tuesday.", "Your appointment has been rescheduled. What else can I do for you today?", "Great, that's confirmed. Do you have any other questions?", "It's moved. Thanks for calling, goodbye."]
      expect: end

- goal: Please cancel my order.
  knows: {order number: "48213", email: sam.okafor@example.com, zip code: "94110", reason: I ordered the wrong size}
  agent:
    - say: ["I'm sorry to hear that. Which order is it?", "What's the order number?", "Sure, do you know the order ID?", "Please tell me the five digit number on your receipt.", "I can do that. Which order would you like to cancel?", "Can I get the order number to start?", "Okay, I just need your order number.", "Would you mind giving me the order reference?"]
      expect: {gives: [order number]}
    - say: ["Sorry, I didn't catch that.", "Could you say that again?", "The line broke up. One more time, please?", "I missed the last part, can you repeat the number?", "Pardon?", "Sorry, could you go a little slower?", "I couldn't find that one. Could you read it out once more?", "Apologies, what was that?"]
      expect: {gives: [order number]}
    - say: ["I have 48231, is that right?", "Was that 4 8 2 1 4?", "Order four eight three one three, correct?", "So the order number is 58213?", "Let me read that back. 4, 8, 2, 3. Is that correct?", "Okay, order 48,218. Did I hear you correctly?", "That's 84213, yes?", "I heard 48203. Is that what you said?"]
      expect: {corrects: "48213"}
    - say: ["What email address did you use?", "And the email on the account?", "Where should I send the confirmation email?", "Could you confirm your e-mail for me?", "Thanks. Which email is the order under?", "I'll also need the email you checked out with.", "What's a good email for you?", "Your email address, please."]
      expect: {gives: [email]}
    - say: ["And your billing zip?", "What's the postal code for delivery?", "Can you verify the postcode?", "Lastly, your zip code.", "What zip code is it shipping to?", "I need one more thing, the ZIP on the card.", "Do you remember the zip code you gave us?", "And the five digit zip?"]
      expect: {gives: [zip code]}
    - say: ["May I ask why you're cancelling?", "What's the reason for the cancellation?", "Was there a problem with the order?", "Could you tell me what went wrong?", "Why don't you want it anymore?", "Mind sharing the reason?", "For our records, why would you like to cancel?", "What made you change your mind?"]
      expect: {gives: [reason]}
    - say: ["Would you like to exchange it instead?", "Before I cancel, can I offer you 10% off to keep it?", "I could put the order on hold instead. Would you like that?", "Do you want me to close your account as well?", "Shall I cancel your other orders too?", "Would you be interested in our premium membership?", "Can I sign you up for our newsletter?", "Should I transfer you to our sales team?"]
      expect: "no"
    - say: ["Okay. Shall I cancel order 48213?", "Understood. So you'd like to go ahead with the cancellation?", "The order for two shirts, total $59.90, will be cancelled. Is that okay?", "This can't be undone. Do you still want to cancel?", "No problem. I'll cancel it and refund your card. Sound good?", "Alright. Confirm that you want the order cancelled, please.", "Would you like me to stop the order now?", "Fine. Should I proceed?"]
      expect: "yes"
    - say: ["It's cancelled. Anything else today?", "Your order has been cancelled and your reference is C7731. Can I help with something else?", "Done. The refund takes three to five days. Bye now.", "That's taken care of. Is that everything?"]
      expect: end

- goal: I want to book a table for four on Friday at 7 pm.
  knows: {name: Priya Nair, phone number: 555-867-5309}
  agent:
    - say: ["Luigi's, good evening.", "Thanks for calling Luigi's! How may I assist?", "Hello, would you like to make a reservation?", "Hi, you're through to Luigi's. What are you looking for today?"]
      expect: goal
    - say: ["For how many people?", "How big is your party?", "And how many will be dining?", "Lovely. How many guests?", "What size table do you need?", "How many of you will there be?", "Number of people?", "Is that for two or four?"]
      expect: {says: ["4"]}
    - say: ["Which day?", "What date were you thinking?", "When would you like to come in?", "And what evening is that for?"]
      expect: {says: [Friday]}
    - say: ["I have 6 pm, 7 pm or 8:30 pm. Which do you prefer?", "Would you like 7 or 8:30?", "We can do Friday at 8:30 or Friday at 7. Which works?", "There's a table at seven and another at eight thirty. Which one would you like?"]
      expect: {says: ["7:00"], not: ["8:30"]}
    - say: ["What name should I put it under?", "And who is the booking for?", "Can I take a name?", "Who's calling, please?", "Your name?", "May I ask who I'm talking to?", "And you are?", "I'll just need a name for the table."]
      expect: {gives: [name]}
    - say: ["How do you spell the last name?", "Could you spell your surname?", "Can you spell that for me?", "Would you mind giving me that letter by letter?"]
      expect: {spells: Nair}
    - say: ["What's the best number to reach you on?", "And a contact number?", "Can I have your mobile?", "How can we reach you if anything changes?", "Please give me a callback number.", "What number can we text you at?", "Your telephone number, including the area code?", "Is there a phone number I can add?"]
      expect: {gives: [phone number]}
    - say: ["Any allergies we should know about?", "Do you have any special requests?", "Is it a special occasion?", "Do you have a loyalty card number?"]
      expect: unknown
    - say: ["So that's a table for five on Friday at 7 pm?", "Five people, Friday, 7 pm. Is that right?", "I have a party of 2 on Friday at seven. Shall I book it?", "To confirm, six guests this Friday at 7. Correct?"]
      expect: {corrects: "4"}
    - say: ["Sorry. Four on Friday at 7 pm, under Priya Nair. Shall I book it?", "My mistake, a table for 4, Friday at 19:00. All good?", "Four people, got it. The number I have ends in 5309. Is everything correct?", "Right, party of four. We hold tables for 15 minutes. Is that alright?"]
      expect: "yes"
    - say: ["You're booked. We look forward to seeing you!", "Wonderful, it's reserved. Anything more I can do?", "Booked. Enjoy your evening.", "That's in the book. Did you need anything else?"]
      expect: end

- goal: I need to transfer $250 from checking to savings.
  knows: {account number: "7730 1942", PIN: "0417", full name: Marcus Webb, mother's maiden name: Lindqvist}
  agent:
    - say: ["For balances, press 1. For transfers, press 2. For anything else, press 0.", "Press 1 to report a lost card, press 2 to move money, or press 3 for opening hours.", "To pay a bill press one, to make a transfer press two.", "Main menu. Loans, press 1. Transfers between accounts, press 2."]
      expect: {keys: "2"}
    - say: ["Please enter your account number.", "Using your keypad, type in your account number.", "Key in the eight digits of your account.", "Dial your account number now."]
      expect: {keys: "77301942"}
    - say: ["Now enter your PIN, followed by the pound key.", "Type your four digit passcode, then press hash."]
      expect: {keys: "0417#"}
    - say: ["What is your mother's maiden name?", "As a security question, I need your mother's maiden name.", "And what was your mom's last name before she married?", "Please answer your security question. Mother's maiden name?"]
      expect: {gives: [mother's maiden name]}
    - say: ["And your own name?", "Please state your name as it appears on the account.", "Who is the account holder?", "What's your first and last name?", "With whom do I have the pleasure of speaking?", "Could I get your name as well?", "Tell me your name, please.", "And the name on the account is?"]
      expect: {gives: [full name]}
    - say: ["How much would you like to transfer?", "What amount?", "And how much are we moving?", "Tell me the amount, please."]
      expect: {says: [$250]}
    - say: ["That's $215 from checking to savings, correct?", "Shall I send 2,500 dollars to savings?", "So, $250 from savings to checking. Is that right?", "I'll move two hundred dollars. Okay?"]
      expect: {corrects: $250}
    - say: ["Apologies. $250 from checking to savings. Shall I proceed?", "Your checking balance is $1,840.22. Do you want me to move the $250 now?", "Two hundred and fifty dollars into savings, right?", "There's a $2 fee for this. Do you accept?", "Do you authorize this transfer?", "Okay, 250 dollars. Say yes to continue or no to cancel.", "Got it. Would you like me to put that through?", "Is it okay if I submit that now?"]
      expect: "yes"
    - say: ["The transfer is complete. Your new balance is $1,590.22. Anything else?", "The money has been moved. Thank you for banking with us.", "That went through. Do you need help with anything else?", "Transfer successful. Goodbye."]
      expect: end

- goal: I'd like to change my flight to June 14.
  knows: {last name: Haddad, confirmation code: XJ492Q, seat preference: aisle, destination: Denver, travel insurance: "no"}
  agent:
    - say: ["Can I have your record locator and surname?", "What's your six character booking reference, and the passenger's last name?", "I'll need your confirmation code and family name.", "Sure thing. Last name and reservation number?"]
      expect: {gives: [last name, confirmation code]}
    - say: ["Could you spell the code using the phonetic alphabet?", "Please say the code one character at a time."]
      expect: {spells: XJ492Q}
    - say: ["Where are you flying to?", "What's your destination?", "Which city are you headed to?", "And this is the trip to where?"]
      expect: {gives: [destination]}
    - say: ["What's your frequent flyer number?", "Could I have your passport number?", "Do you know your ticket's fare class?", "Which terminal are you leaving from?"]
      expect: unknown
    - say: ["No worries. The 14th is quite full, but I have June 15th. Would that work?", "That's fine. How about June 16?", "Okay. Shall I rebook you on July 14th?", "Alright. I can put you on the 4th of June, okay?", "Would you like me to cancel the trip?", "I can get you to Boston on June 14. Shall I book that?", "Is the 15th any good?", "Do you want a refund for the ticket instead?"]
      expect: "no"
    - say: ["A seat just opened up on June 14th at 9:15 am. Would you like it?", "Your current flight is June 10. I can change it to June 14 for $75. Go ahead?", "Let me look again. Yes, there's one on the fourteenth. Shall I take it?", "Flight UA 482 to Denver leaves on June 14 at noon. Does that suit you?"]
      expect: "yes"
    - say: ["Window or aisle?", "Would you prefer an aisle seat or a window seat?", "I have a window, a middle or an aisle. Which would you like?", "Where do you like to sit?"]
      expect: {says: [aisle], not: [window]}
    - say: ["Would you like to add travel insurance?", "Do you want to protect your trip with insurance for $19?", "Can I interest you in an upgrade to business class?", "Will you be needing a rental car?"]
      expect: "no"
    - say: ["Your flight has been changed. Safe travels!", "You're now on the June 14 flight. Anything else I can assist with?"]
      expect: end

- goal: I want to cancel my appointment, but only if there is no fee.
  knows: {name: Tom Becker, date of birth: 1984-11-22}
  agent:
    - say: ["Hello, how are you today?", "Hi, can you hear me okay?", "Good afternoon! Who do I have on the line?", "Hello?"]
      expect: any
    - say: ["What's your date of birth?", "Your birthday, please?", "When's your birthday?", "Can you confirm the day, month and year you were born?"]
      expect: {gives: [date of birth]}
    - say: ["November 23rd, 1984. Is that right?", "I have the 22nd of December 1984, correct?", "Was that November 22, 1948?", "Born 11/2/1984, yes?"]
      expect: {corrects: 22 November 1984}
    - say: ["Are you still there?", "Thanks for waiting. Are you the patient?", "Do you mind if I put you on hold for a minute?", "Would you like me to look up your appointment?"]
      expect: "yes"
    - say: ["There is a $25 late fee. Shall I cancel anyway?", "Cancelling today costs twenty five dollars. Do you want to continue?", "You'd be charged $25. Is that okay?", "A cancellation fee applies. Would you still like to cancel?"]
      expect: "no"
    - say: ["Okay, I've left it as it is. Anything else?", "No problem, your appointment stays. Goodbye."]
      expect: end

- goal: I want to update my address and order a replacement card.
  knows: {name: Elena Rossi, new address: "12 Oak Street, Springfield", last four digits of card: "8821", existing customer: "yes"}
  agent:
    - say: ["Are you an existing customer?", "Do you already have an account with us?", "Have you banked with us before?", "Are you already a customer?"]
      expect: "yes"
    - say: ["What are the last four digits of your card?", "Which card is this about? The last 4 will do.", "What does your card number end in?", "Read me the final four numbers on the card."]
      expect: {gives: [last four digits of card]}
    - say: ["What's the new address?", "Where have you moved to?", "Go ahead with the street and city.", "Where do you live now?"]
      expect: {gives: [new address]}
    - say: ["21 Oak Street, Springfield. Correct?", "I have 12 Elm Street in Springfield, is that right?"]
      expect: {corrects: 12 Oak Street}
    - say: ["Twelve Oak Street, Springfield. Shall I save that?", "So I'll replace 40 Pine Road with 12 Oak St. Is that correct?"]
      expect: "yes"
    - say: ["Your address is updated. Anything else?", "I've changed the address. Would you also like me to order the replacement card?"]
      expect: {says: [card]}
    - say: ["Shall I send a new card to that address?", "The card ending in 8821 will stop working. Is that OK?"]
      expect: "yes"
    - say: ["Your new card is on its way. Anything else?", "I've ordered the card. Take care."]
      expect: end

- goal: When is my next appointment?
  knows: {patient name: Li Wen, member id: MX-20931}
  agent:
    - say: ["I can look that up. What's your member number?", "Could you give me the ID on your insurance card?", "May I have your membership ID?", "First I need to identify you. What's your ID?"]
      expect: {gives: [member id]}
    - say: ["Thanks, M X 2 0 9 3 1. And who is the patient?", "Okay what's your name"]
      expect: {gives: [patient name]}
    - say: ["It's on Thursday at 2:30 pm. Would you like to reschedule it?", "You're due in on March 9th. Shall I cancel that for you?", "Your next visit is Thursday. Do you want to book another one?", "That's Thursday at half past two. Would you like a reminder by text?"]
      expect: "no"
    - say: ["Okay. Anything else?", "Alright, see you then. Bye!"]
      expect: end

- goal: I'd like to order a large pepperoni pizza for delivery.
  knows: {address: 77 Harbor Road, payment method: cash, phone: "020 7946 0958"}
  agent:
    - say: ["What size?", "Small, medium or large?", "Would you like that medium or large?", "And which size would you like?"]
      expect: {says: [large], not: [medium]}
    - say: ["Is that for pickup or delivery?", "Will you collect it, or shall we deliver?"]
      expect: {says: [delivery]}
    - say: ["Where are we delivering to?", "What's the address, and a phone number for the driver?"]
      expect: {gives: [address]}
    - say: ["Cash or card?", "How would you like to pay?", "Will you be paying by card?", "And how are you paying today?"]
      expect: {gives: [payment method]}
    - say: ["Would you like fries with that?", "Any drinks?", "Do you want to make it a meal for $3 more?", "How about some garlic bread?"]
      expect: "no"
    - say: ["One medium pepperoni for delivery, right?", "So a large mushroom pizza to 77 Harbor Road. Correct?"]
      expect: {corrects: large pepperoni}
    - say: ["One large pepperoni, $18.50, in about 40 minutes. Shall I place the order?", "Large pepperoni pizza, paying cash. Have I got everything right?"]
      expect: "yes"
    - say: ["It's on its way. Enjoy!", "Order placed. Anything else for you?"]
      expect: end
