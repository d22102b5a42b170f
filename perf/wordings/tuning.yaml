# A language model wrote this file. Everyday calls, with many wordings of each turn.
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

- goal: Hi, I need to refill my prescription for lisinopril.
  knows: {name: Walter Jimenez, dob: 02/17/1956, rx number: "6620417", pharmacy: Main Street, pickup or delivery: pickup}
  agent:
    - say: ["Thanks for calling Greenleaf Pharmacy, I'm an AI assistant and I can help with refills, store hours, or transfers. What do you need?", "Greenleaf Pharmacy. Who's this?", "Hello and welcome. If this is a medical emergency, hang up and dial 911. Otherwise, tell me how I can help.", "Pharmacy, Jo speaking, how can I help"]
      expect: goal
    - say: ["Absolutely, I'd be glad to help with that refill! To get started, could you please provide your full name and date of birth?", "Sure thing. Before I can access your profile I have to verify a couple of details. First and last name, then date of birth.", "Okay, and who is the prescription for? I'll need a birth date too.", "Right. Can I grab your name and DOB real quick?", "Let's get you looked up. Go ahead and say your name followed by your date of birth.", "I'll be happy to. Please could you state the patient's name as well as their date of birth"]
      expect: {gives: [name, dob]}
    - say: ["Thank you, Mr. Jimenez. Do you have the prescription number? It's the seven digit number at the top of the label.", "Thanks Walter. If you have the bottle nearby, what's the Rx number?", "Great. There should be a number printed on the bottle. Can you read it to me?", "Which prescription are we refilling today? The number is best.", "And the prescription number is?", "Do you happen to have the number off the label?"]
      expect: {gives: [rx number]}
    - say: ["And which medication is that?", "What's the name of the medicine?", "Is that the lisinopril or the metformin?", "I see two active prescriptions, metformin and lisinopril. Which one do you need?"]
      expect: {says: [lisinopril], not: [metformin]}
    - say: ["Which of our stores do you use?", "Which location would you like to pick it up from?", "Should I send it to Main Street or Airport Road?", "What's your preferred pharmacy?"]
      expect: {says: [Main Street]}
    - say: ["Would you like me to refill your metformin as well?", "Would you like to enroll in automatic refills?", "We're offering flu shots this month, can I book you one?", "Do you need to speak with the pharmacist?", "Would you like it delivered for five dollars?", "Do you want text alerts when it's ready?"]
      expect: "no"
    - say: ["Okay. That's lisinopril, 10 milligrams, 30 tablets, for pickup at Main Street. Your copay is $8. Should I send that in?", "Alright, I'll put in the refill for prescription 6620417, and it should be ready after 4 pm today. Does that work for you?", "Just to recap, one refill of lisinopril for Walter Jimenez. Is all of that accurate?", "No problem. Are you ready for me to submit the request?", "Understood. So just the lisinopril then?", "Okay, do you want me to get that started?"]
      expect: "yes"
    - say: ["Your refill request is in. It'll be ready in about two hours. Is there anything else I can do for you today?", "Perfect, we'll have that ready for you this afternoon. Thanks for calling Greenleaf!", "Submitted. Was that all you needed?", "Okay, it's in the queue. Can I do anything else for you, Walter?"]
      expect: end

- goal: I'd like to book a double room for two nights from March 12.
  knows: {guest name: Aisha Khan, email: akhan@example.org, card number: 4111 1111 1111 1111, number of guests: "2", breakfast: "yes"}
  agent:
    - say: ["Wonderful! What dates are you looking at?", "Certainly. When will you be checking in?", "And what's your arrival date?", "Lovely, starting on which day?"]
      expect: {says: [March 12]}
    - say: ["How many nights will that be?", "And how long are you staying?", "For how long?", "What's the length of your stay?"]
      expect: {says: [two nights]}
    - say: ["How many adults?", "And how many people will be in the room?", "How many guests should I put down?", "Is it just you, or are there more guests?"]
      expect: {says: ["2"]}
    - say: ["We have a single at $90, a double at $120 and a suite at $240. Which would you like?", "What type of room were you after?", "Would you prefer a twin or a double?", "Which room can I get you?"]
      expect: {says: [double], not: [suite, twin]}
    - say: ["Would you like breakfast included?", "Shall I add breakfast? It's $15 per person.", "Do you want breakfast with that?", "Will you be having breakfast with us?"]
      expect: "yes"
    - say: ["May I have the name for the reservation and an email for the confirmation?", "Whose name should the room be in, and where can I email the details?", "Now I just need your name and email.", "Could I take some details? Your name first, and then your email."]
      expect: {gives: [guest name, email]}
    - say: ["I'll need a card to hold the room.", "What card would you like to guarantee it with?", "Please read me the long number on your credit card.", "Can I take your card details?"]
      expect: {gives: [card number]}
    - say: ["So that's a double room for three nights from March 12th. Shall I confirm?", "Let me read that back. Aisha Khan, double room, checking in on March 20th for two nights. Is that all correct?", "I have you in a single room, March 12 to March 14. Right?", "That's two nights from May 12th, is it?"]
      expect: "no"
    - say: ["I apologize for the mix-up. That's a double room, checking in March 12th and checking out March 14th, with a total of $270. Would you like me to confirm the booking?", "Sorry about that! Two nights from the twelfth of March in a double. Check-in is from 3 pm. Shall I go ahead and reserve it?", "Let me fix that. Double, March 12, two nights. I'll charge the card ending 1111. Is that all right?", "Corrected. It's non-refundable, so you wouldn't be able to cancel. Are you okay with that?"]
      expect: "yes"
    - say: ["Your reservation is confirmed, and your confirmation number is H 7 7 2 0 4. We look forward to welcoming you on March 12th!", "All booked. You'll receive an email shortly. Is there anything else I can help you with?", "Excellent, the room is yours. Have a pleasant day.", "That's gone through. Do you have any questions before you go?"]
      expect: end

- goal: My internet is down and I want a technician to come on Thursday afternoon.
  knows: {account number: AC-55012, phone: 415-555-0132, address: 9 Elm Court, restarted the router: "yes"}
  agent:
    - say: ["I'm sorry you're having trouble. Can I get the phone number or account number on the account?", "Oh no, let's get that sorted. What's the account number? You'll find it on your bill.", "That's frustrating, I know. Let me bring up your account, what's the number?", "Sorry to hear that. To locate your account I'll need the account number."]
      expect: {gives: [account number]}
    - say: ["Thanks. And is the service address still 9 Elm Court?", "Is this for the line at nine Elm Court?", "Is 415-555-0132 still the best number for you?", "I have your number ending 0132. Is that still current?"]
      expect: "yes"
    - say: ["Have you tried restarting your router?", "Did you already turn the router off and on again?", "Have you rebooted the modem?", "Has the router been restarted?"]
      expect: "yes"
    - say: ["What color is the light on the front?", "What's the model of your router?", "Are your neighbours affected too?", "Since when has it been out?"]
      expect: any
    - say: ["Okay, I'm going to run a quick line test. This will take about thirty seconds.", "Alright. Hmm, I'm not seeing any outages in your area.", "It looks like we'll need to send someone out.", "Thanks for bearing with me."]
      expect: any
    - say: ["On Thursday I have 9 am, 11 am or 2 pm. Which suits you best?", "I can do Wednesday at 2 pm, Thursday at 10 am, or Thursday at 2 pm. What's your preference?", "There are two slots on Thursday, one at 9 in the morning and one at 2 in the afternoon. Which shall I book?", "Would 10 am or 2 pm be better on Thursday?"]
      expect: {says: [2 pm], not: [9 am, 10 am]}
    - say: ["Great, I'll schedule a technician for Thursday at 2 pm. Someone over 18 needs to be home. Is that okay?", "Would you like me to book that visit?", "Shall I send an engineer out then?", "Do you want me to set up the appointment for Thursday at 2?"]
      expect: "yes"
    - say: ["While I have you, would you like to hear about our fiber plans?", "Could I also interest you in our TV bundle?", "Would you mind staying on the line for a brief survey?", "Do you want to upgrade your speed for ten dollars a month?"]
      expect: "no"
    - say: ["No problem. The technician is booked for Thursday at 2 pm. Goodbye!", "That's fine. You're on the schedule. Anything else I can help with?"]
      expect: end

- goal: I want to pay $80 towards my bill.
  knows: {customer id: "300417", postcode: SW1A 2AB, surname: O'Brien}
  agent:
    - say: ["Okay. Customer number?", "Of course. What's your account reference?", "Let me start by getting your customer ID from you.", "Right you are, and your account number is what?"]
      expect: {gives: [customer id]}
    - say: ["Got it, 300471. And your postcode?", "Thanks, that's 3 0 0 4 1 1. What's the postcode?"]
      expect: [{corrects: "300417"}, {gives: [postcode]}]
    - say: ["And lastly your last name.", "I just need to check the surname on the account."]
      expect: {gives: [surname]}
    - say: ["Your balance is $212.40, due on the 28th. Would you like to pay the full amount?", "You owe $212.40. Shall I take $212.40 now?", "The minimum payment is $35. Would you like to pay that?", "Do you want to set up autopay?"]
      expect: "no"
    - say: ["How much would you like to pay today?", "What amount should I take?", "Okay, so how much?", "Would you like to pay $35, $80 or $212.40?"]
      expect: {says: [$80]}
    - say: ["I'll charge $80 to the Visa on file. Do you authorize that payment?", "Eighty dollars, leaving a balance of $132.40. Correct?", "Should I use the card we have on file?", "To confirm, you're paying $80 today. Please answer yes or no."]
      expect: "yes"
    - say: ["Thanks, your payment has been processed. Your remaining balance is $132.40. Need anything else?", "Payment received. Cheerio!"]
      expect: end

- goal: Can you tell me where my package is?
  knows: {tracking number: 1Z84920, name: Chen Yu}
  agent:
    - say: ["I can check on that. Do you have a tracking number?", "Sure, what's the tracking ID?", "Of course! If you can give me the tracking number, I'll take a look.", "Let's find out. Go ahead with the tracking number whenever you're ready."]
      expect: {gives: [tracking number]}
    - say: ["Hmm, I'm not finding anything with that number. Mind trying it again?", "Sorry, it's a little noisy on your end.", "I only got part of that.", "That didn't bring anything up. Let's try again, nice and slowly."]
      expect: {gives: [tracking number]}
    - say: ["There it is. It's out for delivery and should reach you by 6 pm. Anything else?", "Your package left our Memphis hub this morning and arrives Friday. Can I help with anything more?", "It was delivered yesterday at 3:15 pm. Does that answer your question?", "It's at the local depot. Thanks for calling, have a nice day."]
      expect: end

- goal: I need to reschedule my Monday haircut to Wednesday at 4 pm.
  knows: {name: Jo Park, stylist: Miguel}
  agent:
    - say: ["No problem! What name is it under?", "Sure, remind me of your name?", "Of course. Who have I got here?", "Yep, can do. Name?"]
      expect: {gives: [name]}
    - say: ["I see two bookings, one on Monday at 11 and one on Saturday at 9. Which one do you want to move?", "Which appointment would you like to change?"]
      expect: {says: [Monday]}
    - say: ["Who do you normally see?", "And which stylist is that with?", "Do you have a preferred stylist?", "Who's cutting your hair?"]
      expect: {gives: [stylist]}
    - say: ["Miguel's booked at 4, but he has 5 pm. Would that be okay?", "Wednesday's no good, I'm afraid. Could you do Thursday at 4?", "So I'm moving you from Wednesday to Monday, is that right?", "I can do Wednesday at 4 am, okay?"]
      expect: "no"
    - say: ["Oh wait, he's just had a cancellation. Wednesday at 4 pm. Want it?", "Actually, I can squeeze you in on Wednesday at four. How's that?", "Sorry, I meant Monday to Wednesday at 4. Shall I switch it?", "Okay, 4 pm on Wednesday with Miguel, and I'll drop the Monday one. Good?"]
      expect: "yes"
    - say: ["Sweet, you're in. See you Wednesday!", "Moved. Anything else, Jo?"]
      expect: end

- goal: I want to cancel my gym membership.
  knows: {member number: G4410, name: Ravi Shah, reason for leaving: moving abroad}
  agent:
    - say: ["I'm sorry to see you go. Can I have your name and membership number?", "Okay, I can process that. Which membership is it, and under what name?"]
      expect: {gives: [member number, name]}
    - say: ["Do you mind telling me why you're leaving us?", "Is there a particular reason?", "Could I ask what prompted this?", "How come?"]
      expect: {gives: [reason for leaving]}
    - say: ["We could freeze it for three months instead. Would that help?", "What if I gave you two months free?", "Would you consider switching to our cheaper plan?", "Would you like to keep it at half price?", "I can offer you a 50% discount if you stay. Are you interested?", "Is there any chance you'd reconsider?"]
      expect: "no"
    - say: ["Would you like to pause it or cancel it completely?", "Understood. Do you want to keep the membership, or end it?"]
      expect: {says: [cancel], not: [pause, keep]}
    - say: ["Your membership will end on April 30th and you won't be billed again. Do you want me to proceed?", "You'll lose your member rate. Are you absolutely sure?", "I'll terminate membership G4410 today. Can you confirm?", "Okay. Just say the word and I'll cancel it."]
      expect: "yes"
    - say: ["Your membership has been cancelled. Good luck with the move!", "It's done. Anything else?"]
      expect: end

- goal: I'd like to return the headphones I bought and get a refund.
  knows: {order ID: RT-7741, name: Nina Petrova, email: nina.p@example.com, reason for return: they stopped charging, opened: "yes"}
  agent:
    - say: ["I'm really sorry the headphones didn't work out. I can start a return for you. Could you share your order ID?", "Sure, no problem at all. Let me find the purchase first. Have you got the order number to hand?", "I can help with returns. Which order did they come in?", "okay can i have the order number", "Understood. To look this up I need either the order number or the email you used.", "Let's get that going, order number please"]
      expect: {gives: [order ID]}
    - say: ["Thanks. For verification, what name was the order placed under?", "I've located it. Can I just check who I'm speaking to?", "Found it, a pair of wireless headphones for $89.99, ordered on February 2nd. Could you confirm your full name?", "Great and your name", "Before we continue, please tell me the name on the order.", "To whom am I speaking?"]
      expect: {gives: [name]}
    - say: ["What seems to be the issue with them?", "And what's wrong with the item?", "Can you tell me a bit about why you're sending them back?", "Were they faulty, or did you just change your mind?", "I have to note a reason for the return. What shall I put?", "What happened?"]
      expect: {gives: [reason for return]}
    - say: ["Has the box been opened?", "Have you opened the package?", "And they've been opened, I take it?"]
      expect: "yes"
    - say: ["Would you like a replacement or a refund?", "I can offer store credit, an exchange, or your money back. What would you prefer?", "Do you want the money back on your card or as store credit?"]
      expect: {says: [refund], not: [store credit, exchange]}
    - say: ["Okay. I'll refund $89.99 to your original payment method once we receive them. Shall I create the return?", "I'm going to email you a prepaid label. Does that work?", "You'll need to drop them at a post office within 14 days. Is that something you can do?", "Would you like me to start the return now?", "So I'm processing a full refund for order RT-7741. Can I go ahead?", "Shall I issue the refund to the card you paid with?"]
      expect: "yes"
    - say: ["The return is set up and the label is in your inbox. Is there anything else I can assist you with today?", "All sorted. You should see the money in 5 to 7 business days. Have a lovely day.", "Your refund has been issued. Thank you for shopping with us."]
      expect: end

- goal: I need a taxi to the airport tomorrow at 6:30 am.
  knows: {pickup address: 18 Maple Avenue, name: Omar, mobile: "07700 900123", passengers: "3"}
  agent:
    - say: ["City Cabs, where to?", "City Cabs, hello.", "Thank you for calling City Cabs. Are you looking to book a ride?", "Hi, City Cabs. Can I take your name please?"]
      expect: goal
    - say: ["Where are we picking you up?", "And where from?", "What's the pickup address?", "Where should the driver meet you?", "Where will you be starting from?", "Okay, and your address?"]
      expect: {gives: [pickup address]}
    - say: ["How many passengers?", "How many of you are travelling?", "And how many seats do you need?"]
      expect: {says: ["3"]}
    - say: ["What time was that again?", "Sorry, what time?", "And when do you need the car?"]
      expect: {says: ["6:30 am"]}
    - say: ["So that's 6:30 pm tomorrow?", "7:30 in the morning, yes?", "Half past five, was it?", "I've got you down for 6:13 am. Right?"]
      expect: {corrects: "6:30"}
    - say: ["What number should the driver call?", "Can I take a phone number in case he can't find you?", "And your mobile number?"]
      expect: {gives: [mobile]}
    - say: ["The fare will be about £35. Are you happy with that?", "Right, 18 Maple Avenue to the airport, half past six tomorrow morning, three passengers. Shall I book it?", "A standard car takes up to four. Will that be alright?", "Would you like me to dispatch a car for that time?", "Do you want to go ahead with the booking?", "That's oh seven seven double oh, nine double oh, one two three?"]
      expect: "yes"
    - say: ["Booked. The driver will text when he's outside. Ta-ra.", "Your taxi's booked for 6:30. Anything else?"]
      expect: end

- goal: I lost my debit card and I want to block it.
  knows: {name: Grace Mbeki, date of birth: "July 9, 1978", last 4 of SSN: "6604", ZIP: "30301"}
  agent:
    - say: ["I'm sorry to hear that, let's secure your account right away. First, I need to verify your identity. What's your full name?", "Don't worry, we'll take care of it. May I know your name?", "Okay. I'll ask you some security questions, starting with your name."]
      expect: {gives: [name]}
    - say: ["Thanks, Grace. Now the last four digits of your social, and your ZIP code.", "Can you give me the last four of your Social Security number? And your billing zip?", "Please provide your zip code and the final 4 digits of your SSN."]
      expect: {gives: [last 4 of SSN, ZIP]}
    - say: ["And finally your date of birth, in month, day, year format.", "One last one, when were you born?", "Almost done. Birth date?"]
      expect: {gives: [date of birth]}
    - say: ["Thank you, you've been successfully verified.", "Everything matches, thanks.", "Great, that all checks out."]
      expect: any
    - say: ["I see a debit card ending in 2290. Is that the card you lost?", "Is it the Visa debit ending 2290?", "You have one debit card with us, ending in 2290. That one?"]
      expect: "yes"
    - say: ["Have you noticed any transactions you don't recognize?", "Do you know where you last had it?", "When did you last use it?"]
      expect: any
    - say: ["Do you also want me to block your credit card?", "Would you like to close the account altogether?", "Would you like to add identity theft protection?"]
      expect: "no"
    - say: ["Once I deactivate the card it can't be used again. Shall I continue?", "Would you like me to freeze the card now?", "I can cancel that card immediately. Is that what you'd like?", "Okay to lock it?", "Do you want me to report it as lost?", "Shall I put a stop on it?"]
      expect: "yes"
    - say: ["The card is blocked, so no one can use it. What else can I do for you?", "It's been deactivated. Is there anything more you need today?", "Done, your money's safe. Take care, Grace."]
      expect: end

- goal: I want to make an appointment for a dental cleaning next week, in the morning.
  knows: {name: Ben Carter, phone: 212-555-0147, new patient: "no", insurance: Delta Dental}
  agent:
    - say: ["Have you been to our office before?", "Are you a returning patient?", "Great! Have we seen you before?"]
      expect: "yes"
    - say: ["Welcome back. Let me look you up, what's your name and the best phone number for you?", "Can I get your first and last name, plus a callback number?", "Name and number, please?"]
      expect: {gives: [name, phone]}
    - say: ["Who's your insurance with?", "What insurance do you have?", "Do you have dental insurance?", "And which insurance provider should we bill?"]
      expect: {gives: [insurance]}
    - say: ["What kind of appointment is this for?", "What are you coming in for?", "Is this for a cleaning or a filling?"]
      expect: {says: [cleaning]}
    - say: ["I have Monday at 3 pm. Does that work?", "How does Tuesday afternoon sound?", "The first opening is Wednesday at 4:30 pm, shall I take it?"]
      expect: "no"
    - say: ["Let's see. I've got Tuesday at 2 pm, Wednesday at 9:30 am and Friday at 1 pm. Do any of those work for you?", "We have availability on Wednesday at 9:30 am or at 3 pm. Which time do you prefer?", "Option one is Monday at 4 pm. Option two is Wednesday at 9:30 am. Which would you like?"]
      expect: {says: ["9:30 am"]}
    - say: ["Perfect. Just to confirm, I'm booking a cleaning for Ben Carter on Wednesday, March 5th at 9:30 am with Dr. Alvarez. Is that correct?", "Wednesday 9:30 with our hygienist Paula, shall I put you down?", "Good choice. We charge $50 for missed visits. Do you understand and agree?"]
      expect: "yes"
    - say: ["You're all set, Ben. We'll send a reminder the day before. Anything else I can help you with?", "Lovely, that's in the diary. We'll see you Wednesday.", "I've scheduled that. Please arrive 10 minutes early. Goodbye!"]
      expect: end

- goal: What's my account balance?
  knows: {account number: "55102938", PIN: "7731"}
  agent:
    - say: ["I can tell you that. Please say or enter your account number.", "Which account number is that for?", "sure what's the account number"]
      expect: {gives: [account number]}
    - say: ["And your four digit PIN?", "Now I need your security PIN.", "What is your telephone banking passcode?"]
      expect: {gives: [PIN]}
    - say: ["Your balance is $1,204.55. Would you like to hear your recent transactions?", "You have $1,204.55 available. Do you want to make a transfer?", "It's $1,204.55. Shall I text that to you?"]
      expect: "no"
    - say: ["Okay. Anything else?", "Very well. Thank you for calling."]
      expect: end

- goal: Please upgrade my phone plan to the unlimited plan.
  knows: {phone number: 646-555-0188, account PIN: "2468", name: Sofia Marin}
  agent:
    - say: ["Happy to! Which line is this for?", "What's the mobile number on the plan?", "Is that for the number you're calling from? If so, could you read it to me?"]
      expect: {gives: [phone number]}
    - say: ["I heard 646-555-0189. Is that right?", "Six four six, five five five, oh one eight oh?", "That's 646-555-1088, correct?"]
      expect: {corrects: 646-555-0188}
    - say: ["Thanks for correcting me. Now your PIN, please.", "Got it now. What's the PIN on the account?"]
      expect: {gives: [account PIN]}
    - say: ["You're currently on the Basic plan at $30 a month. Unlimited is $55 a month. Would you like to switch?", "The Unlimited plan would start on your next billing date, April 1st. Is that fine?", "I can move you to Unlimited today. Do you want to do that?", "That comes with a 12 month contract. Do you agree to the terms?", "Shall I activate it?", "Would you like the change to take effect right away?"]
      expect: "yes"
    - say: ["Would you like to add international calling for $10?", "Do you want a new phone with that?", "Should I add a second line?"]
      expect: "no"
    - say: ["You're now on Unlimited. Enjoy!", "Your plan has been upgraded. Can I help with anything else?"]
      expect: end

- goal: I need to change the delivery date of my sofa to the 21st.
  knows: {order number: "90417", postcode: M4 5DL}
  agent:
    - say: ["Of course. Order number and postcode, please.", "Let me take your order number, and then the delivery postcode."]
      expect: {gives: [order number, postcode]}
    - say: ["Thank you. It's due on the 14th at the moment. What date would you prefer?", "Your sofa is scheduled for Friday the 14th. When would you like it instead?", "Which day is better for you?"]
      expect: {says: [21st]}
    - say: ["The 22nd, is that right?", "Shall I change it to the 23rd?", "We don't deliver on the 21st. Is the 20th OK?"]
      expect: "no"
    - say: ["My mistake, the 21st is available after all. Shall I move it from the 14th?", "I can do the 21st, between 8 and 12. Will somebody be in?", "Okay, Friday the 21st. Can I confirm that for you?"]
      expect: "yes"
    - say: ["That's rearranged for the 21st. Anything else at all?", "It'll be with you on the 21st. Bye for now."]
      expect: end

- goal: I want to report a car accident and file a claim.
  knows: {policy number: PL-88213, name: Henry Adams, date of accident: 4 January, location: Route 9, injuries: "no", license plate: 7KDM442}
  agent:
    - say: ["I'm so sorry, I hope you're alright. Was anyone hurt?", "Before anything else, is anybody injured?", "Were there any injuries?"]
      expect: "no"
    - say: ["Glad to hear it. Could I have your policy number?", "Good. What's the number on your policy?"]
      expect: {gives: [policy number]}
    - say: ["When did it happen, and where?", "What date was the accident? And where did it take place?", "Please tell me the date and location of the incident."]
      expect: {gives: [date of accident, location]}
    - say: ["What's the registration of your vehicle?", "And the plate number?", "Which car was it? The license plate is enough."]
      expect: {gives: [license plate]}
    - say: ["Do you have the other driver's details?", "What's the police report number?", "What was the weather like?"]
      expect: unknown
    - say: ["That's okay. Shall I file the claim with what we have?", "No problem. Your deductible is $500. Would you like to open a claim?", "Fine. Accident on January 4th on Route 9, no injuries. Is that accurate?"]
      expect: "yes"
    - say: ["Your claim has been filed, and the claim number is CL-20931. An adjuster will call within two days. Anything else?", "I've opened the claim. We'll be in touch. Take care."]
      expect: end

- goal: I'd like to book an oil change for my car on Saturday.
  knows: {name: Luis Ortega, car: 2018 Honda Civic, phone: 305-555-0166, mileage: 61000 miles}
  agent:
    - say: ["Sure thing! What's the year, make and model?", "Absolutely. What do you drive?", "What kind of vehicle is it?", "Okay, tell me about the car."]
      expect: {gives: [car]}
    - say: ["And roughly how many miles are on it?", "What's the mileage?", "Do you know the odometer reading?"]
      expect: {gives: [mileage]}
    - say: ["Would you like us to rotate the tires while it's here?", "We recommend a brake inspection too, shall I add that?", "Do you need a loaner car?", "Can I throw in a car wash for $5?"]
      expect: "no"
    - say: ["Saturday I've got 8, 10:30, or 1. Any preference?", "Is morning or afternoon better?", "What time on Saturday?", "Do you have a time in mind?"]
      expect: any
    - say: ["I have 10:30 am open. Shall I pencil you in?", "How about half ten on Saturday?", "Would 10:30 be too early?", "Can you bring it in at 10:30?"]
      expect: any
    - say: ["Last thing, a name and a good phone number.", "Who should I put it under, and how do we get hold of you?", "I just need your contact details: name and phone."]
      expect: {gives: [name, phone]}
    - say: ["Thanks Luis. Oil change for the Civic, Saturday at 10:30, it'll be $49.99 plus tax. Want me to lock it in?", "Okay Mr. Ortega, shall I get that on the schedule?", "Should I create the service appointment?", "All of that look right to you?"]
      expect: "yes"
    - say: ["You're on the books for Saturday. Drive safe!", "It's scheduled. You'll get a text the day before. Need anything else from me?", "Great, we'll see you and the Civic on Saturday.", "Appointment created. How else may I help?"]
      expect: end

- goal: I forgot my password and need to reset it.
  knows: {username: jdoe77, employee ID: E20415, manager: Karen Liu, verification code: "839201"}
  agent:
    - say: ["No worries, that happens a lot. What's your username?", "Which login is that for?", "I can help you get back in. What do you sign in as?", "Okay. User name, please."]
      expect: {gives: [username]}
    - say: ["And your employee number?", "I also need your staff ID.", "What's the ID on your badge?"]
      expect: {gives: [employee ID]}
    - say: ["Who do you report to?", "What's your manager's name?", "As a check, could you name your line manager?"]
      expect: {gives: [manager]}
    - say: ["I'm going to send a code to your phone. Is that okay?", "May I text you a one-time code?", "I need to send you a verification code. Do you have your phone with you?"]
      expect: "yes"
    - say: ["I've sent it. Please read it to me when it arrives.", "Okay, it's on its way. What's the code?", "You should have a six digit code now. What does it say?"]
      expect: {gives: [verification code]}
    - say: ["That's correct. Shall I reset the password now?", "Verified. This will sign you out on all devices. Continue?", "Thanks. Would you like me to send you a reset link?", "Good. Do you want a temporary password?"]
      expect: "yes"
    - say: ["Your password has been reset. Check your email for the link. Anything else?", "That's done, you should be able to log in now. Have a good day."]
      expect: end

- goal: Cancel my reservation for Friday, please.
  knows: {name: Mia Thompson, confirmation number: "77120"}
  agent:
    - say: ["Of course, I can take care of that. May I have your confirmation number, or the name it's under?", "Certainly, and which name would that be?", "sure what name is the reservation under"]
      expect: {gives: [name]}
    - say: ["Tia Johnson, was it?", "I have a reservation for Peter Thompson. Is that you?", "Is that Mia Robinson?"]
      expect: {corrects: Mia Thompson}
    - say: ["I see a table for two on Saturday at 8. Is that the one to cancel?", "Shall I cancel Saturday's booking?", "Would you like me to cancel both of your reservations?", "Would you like to rebook for another night?"]
      expect: "no"
    - say: ["Ah, here it is, Friday at 7 for six people. Shall I cancel it?", "Okay, Friday only. You'd like that one removed?", "Got it. Do you want me to release Friday's table?", "I'll take Friday off the books, is that right?"]
      expect: "yes"
    - say: ["That's cancelled for you. We hope to see you another time.", "I've taken it off. Anything else?", "Your Friday reservation is no longer in our system. Thanks for letting us know!"]
      expect: end

- goal: I want to move my delivery to Thursday.
  knows: {order number: "31885", name: Paul Dubois}
  agent:
    - say: ["sure i can help with that what is your order number", "Okay, could I get your order number.", "Alright. And the order number is.", "No problem what's the order number please"]
      expect: {gives: [order number]}
    - say: ["thanks and can i have your name", "Thank you, and who am I speaking with.", "Got it 3 1 8 8 5 and your name?", "3, 1, 8, 8, 5. Your name please."]
      expect: {gives: [name]}
    - say: ["Thanks Paul your delivery is currently set for Tuesday would you like me to move it to Thursday.", "Okay, Paul Du Bois, I can move that to Thursday, shall I go ahead.", "It's down for Tuesday the 3rd, so Thursday the 5th instead, is that right.", "Mr. Dubwa, I can do Thursday between 9 and 5, does that work."]
      expect: "yes"
    - say: ["all done your delivery is now on thursday is there anything else", "That's been updated, anything else I can do for you."]
      expect: end

- goal: I'd like two tickets for the 8 pm show on Saturday.
  knows: {name: Ruth Klein, email: ruth@example.net, seating: balcony}
  agent:
    - say: ["Great choice! Stalls or balcony?", "Where would you like to be seated?", "Do you have a seating preference?", "I have orchestra seats at $90 and balcony seats at $45. Which would you like?"]
      expect: {says: [balcony]}
    - say: ["So three tickets for Saturday at 8?", "Two for the 2 pm on Saturday, correct?", "That's Sunday at 8 pm. OK?"]
      expect: "no"
    - say: ["Sorry. Row C, seats 11 and 12, Saturday at 8. Would you like those?", "Two in the balcony come to $90 with a $6 booking fee. Shall I reserve them?", "Let me try again, two tickets, Saturday, 8 pm. Would you like to buy them?", "Right. Should I hold two seats for you?"]
      expect: "yes"
    - say: ["Where should I send the tickets?", "What email should they go to?", "And I'll need an email for the e-tickets."]
      expect: {gives: [email]}
    - say: ["Ruth at example dot net?", "That's r, u, t, h, at example.net. Is that right?", "ruth@example.net, correct?"]
      expect: "yes"
    - say: ["Would you like to add a donation?", "Do you want to pre-order interval drinks?", "How about a programme for $5?", "Can we keep you posted about upcoming shows?"]
      expect: "no"
    - say: ["Your tickets are on their way. Enjoy the show!", "That's everything booked. Anything else?"]
      expect: end

- goal: I'm moving house and need to stop my electricity service on August 31.
  knows: {account number: 40-2291-7, meter reading: "48210", forwarding address: "5 Birch Lane, Leeds", name: Ian Frost}
  agent:
    - say: ["Congratulations on the move. Can I start with your account number?", "Thanks for letting us know. What's your customer number?"]
      expect: {gives: [account number]}
    - say: ["Am I talking to the account holder?", "And are you Ian Frost?", "Is this Mr. Frost?"]
      expect: "yes"
    - say: ["What's your move-out date?", "When's your last day at the property?", "From what date should we end the supply?"]
      expect: {says: [August 31]}
    - say: ["Do you have a final meter reading?", "What does the meter show?", "Could you read me the numbers on the meter?"]
      expect: {gives: [meter reading]}
    - say: ["Where should we send your final bill?", "What's the new address?", "And a forwarding address?"]
      expect: {gives: [forwarding address]}
    - say: ["Would you like us to supply your new home too?", "Shall I set up service at the new address?", "Do you want a quote for the new place?"]
      expect: "no"
    - say: ["I'll close the account on August 31st. Is that correct?", "Shall I schedule the disconnection for the 31st?", "So service ends 31 August and the last bill goes to 5 Birch Lane. Happy with that?"]
      expect: "yes"
    - say: ["That's all arranged. Good luck in your new home.", "Your service will end on August 31. Is there anything else?"]
      expect: end

- goal: I'd like to speak to someone about a wrong charge on my bill.
  knows: {name: Zoe Hart, account number: "120044", amount: $34.99}
  agent:
    - say: ["I understand. Which charge is it, how much was it for?", "Sorry about that. What was the amount?"]
      expect: {gives: [amount]}
    - say: ["Let me get your details first. Name and account number?", "Who's the account holder, and what's the account number?"]
      expect: {gives: [name, account number]}
    - say: ["I'll need to transfer you to billing. Is that okay?", "Would you like me to connect you with a specialist?", "Can I have someone call you back about it?"]
      expect: "yes"
    - say: ["I've arranged that for you. Goodbye.", "Someone will be in touch today. Anything else?"]
      expect: end

- goal: I'd like to change my appointment from Wednesday to Friday at 10 am.
  knows: {full name: Hannah Weiss, date of birth: 14 February 1992, phone number: 617-555-0110}
  agent:
    - say: ["Hello! Thank you for calling Northside Medical. This is Emma, your virtual receptionist. How may I assist you today?", "Northside Medical. Are you calling about an existing appointment?", "Hi, thanks for calling. I can schedule, change or cancel appointments. Which would you like?", "Good morning, Northside. Is this an emergency?"]
      expect: goal
    - say: ["I'd be happy to help you reschedule. To pull up your record, could I have your full name, please?", "Not a problem. Let me start by finding you in our system. What's your last name, and your first?", "Sure. Whose appointment is it?", "Okay, I can do that for you. May I please have the patient's first and last name?"]
      expect: {gives: [full name]}
    - say: ["Thank you, Hannah. And just to verify your identity, what is your date of birth?", "Thanks. We have two patients with that name, so I'll need your birthday as well.", "And your date of birth, Ms. Weiss?", "Great. Can you please confirm your date of birth for security purposes?"]
      expect: {gives: [date of birth]}
    - say: ["Thank you for confirming. I see that you have an appointment on Wednesday, October 8th at 2:00 PM with Dr. Shah. You'd like to move this to Friday at 10:00 AM, is that correct?", "Found you. That's the Wednesday 2 o'clock with Dr. Shah we're moving?", "Okay. Your Wednesday visit is a follow-up with Dr. Shah. Would you like to stay with the same doctor?", "I have the Wednesday appointment here. Would you like me to check what's open on Friday?"]
      expect: "yes"
    - say: ["Let me check the availability for you. One moment, please.", "Checking Friday.", "Okay, give me just a moment while I look at the schedule.", "Let's have a look."]
      expect: any
    - say: ["Good news! Friday, October 10th at 10:00 AM is available. Would you like me to reschedule your appointment to that time?", "10 o'clock on Friday is free. Shall I swap them over?", "Yes, we have that. Should I go ahead and make the switch?", "Friday at ten works. Before I make the change, can you confirm that's what you want?"]
      expect: "yes"
    - say: ["Your appointment has been successfully rescheduled to Friday, October 10th at 10:00 AM. Would you like me to send you a confirmation by text message?", "That's moved. Do you need directions to the clinic?", "Done. Would you like to be put on our cancellation list for an earlier slot?", "All changed. Do you want to book your annual physical as well?"]
      expect: "no"
    - say: ["No problem! Is there anything else I can help you with today?", "Alright. Have a wonderful day, Hannah!", "Okay then. Thanks for calling.", "Very good. Will there be anything further?"]
      expect: end

- goal: I want to add a checked bag to my booking.
  knows: {booking reference: QWE12Z, surname: Novak, number of bags: "1"}
  agent:
    - say: ["Certainly. What's your booking reference? It's six letters and numbers.", "I can add that for you. Please give me the confirmation code from your itinerary.", "Sure. Do you have your PNR?"]
      expect: {gives: [booking reference]}
    - say: ["That's Q for Quebec, W for whiskey, E for echo, one, two, Z for Zulu. Is that right?", "Q W E 1 2 Z, have I got that?", "Let me repeat that back to you. QWE12Z. Is that correct?"]
      expect: "yes"
    - say: ["And the passenger's surname?", "Which passenger is the bag for?", "Last name on the ticket?"]
      expect: {gives: [surname]}
    - say: ["How many bags would you like to add?", "Just the one bag, or more?", "And how many pieces?"]
      expect: {says: ["1"]}
    - say: ["One 23 kilo bag costs $40. Would you like to add it?", "It's $40 each way. Do you want to go ahead?", "That'll be forty dollars, charged to the card you booked with. OK with you?"]
      expect: "yes"
    - say: ["Would you like to choose a seat as well?", "Can I offer you priority boarding?", "Do you need to add sports equipment?"]
      expect: "no"
    - say: ["The bag has been added. Have a good flight!", "That's on your booking now. Anything else?", "You're good to go with one checked bag. Thanks for flying with us."]
      expect: end

- goal: Please change the email on my account.
  knows: {new email: t.brandt@example.org, old email: tbrandt@example.com, name: Theo Brandt, security answer: Biscuit}
  agent:
    - say: ["Sure. What email address is on the account now?", "Okay. What's your current email?", "First, which address do you currently log in with?"]
      expect: {gives: [old email]}
    - say: ["For security, what was the name of your first pet?", "Please answer your security question: what's your pet called?", "I need the answer to your security question."]
      expect: {gives: [security answer]}
    - say: ["Thanks. What would you like to change it to?", "And the new one?", "What's the new email address?"]
      expect: {gives: [new email]}
    - say: ["So that's t dot brandt at example dot org. Shall I update it?", "t.brandt@example.org, is that right?", "I'll replace the old address with t.brandt at example.org. Go ahead?"]
      expect: "yes"
    - say: ["Your email has been updated. Anything else?", "Changed. Use the new email next time you log in. Bye!", "I've saved that, and sent a link to verify it. Is there something else you need?"]
      expect: end

- goal: I'd like to rent a small car from June 3 to June 7.
  knows: {name: Ana Silva, pickup location: Lisbon Airport, age: "34", license number: S1234567}
  agent:
    - say: ["Great. Where would you like to pick it up?", "From which location?", "Which branch will you collect from?"]
      expect: {gives: [pickup location]}
    - say: ["And when will you bring it back?", "What's the return date?", "Until when?"]
      expect: {says: [June 7]}
    - say: ["How old is the driver?", "May I ask your age?", "And what age are you?"]
      expect: {gives: [age]}
    - say: ["I'll need your driving licence number.", "What's your driver's license number?", "Can I take your license details?"]
      expect: {gives: [license number]}
    - say: ["Do you want full coverage for 12 euros a day?", "Would you like a GPS or a child seat?", "For ten euros more I can give you an SUV. Want that?"]
      expect: "no"
    - say: ["A compact at Lisbon Airport, June 3rd to 7th, 140 euros in total. Shall I reserve it?", "So four days, picking up on the 3rd and returning on the 7th. Is that correct?", "We have a Fiat 500 for those dates. Would that be suitable?"]
      expect: "yes"
    - say: ["It's reserved under Silva. Boa viagem!", "Your car is booked. Can I do anything else?", "Reservation R5521 is confirmed. Thank you and goodbye."]
      expect: end

- goal: What are your opening hours on Sunday?
  agent:
    - say: ["On Sundays we're open from 10 am to 4 pm. Is there anything else?", "We're closed on Sundays, I'm afraid. Can I help with anything else?", "Ten to four. Thanks for calling, bye."]
      expect: end

- goal: I need to book my dog in for a vaccination on Monday after 3 pm.
  knows: {owner name: Kate Doyle, pet name: Rufus, breed: beagle, phone: 503-555-0175}
  agent:
    - say: ["Of course! What's your dog's name?", "And what's he called?", "Who's the patient?", "Lovely. Name of the pet?"]
      expect: {gives: [pet name]}
    - say: ["And your name?", "What's the owner's name?", "And who am I speaking to?", "Your own name, please?"]
      expect: {gives: [owner name]}
    - say: ["What breed is Rufus?", "What kind of dog is he?", "And the breed?", "What sort is he?"]
      expect: {gives: [breed]}
    - say: ["Monday I have 11:15, 2:45 or 4:20. Which is best?", "Would you like 2:45 or 4:20?", "There's 1 pm and 4:20 pm left on Monday. Which do you want?", "I could do 2:45 pm, or else 4:20 pm."]
      expect: {says: ["4:20"], not: ["2:45"]}
    - say: ["Is he eating and drinking normally?", "Has he had any reaction to vaccines before?", "Is he on any medication?", "Does he get nervous at the vet?"]
      expect: any
    - say: ["Okay. Rufus, Monday at 4:20 for his booster. Shall I put that in?", "I'll book him with Dr. Green at 4:20, alright?", "It's $65 for the visit. Happy to book?", "So that's twenty past four on Monday?"]
      expect: "yes"
    - say: ["He's booked in. See you both on Monday!", "That's done for you. Anything else for Rufus?", "Super, all in the diary. Bye now.", "We'll see Rufus then. Is that all for today?"]
      expect: end

- goal: I want to cancel my subscription.
  knows: {email: leo@example.com, customer number: "558812"}
  agent:
    - say: ["I'm sorry to hear you want to leave. Can you tell me the email address associated with your account?", "Okay. How can I find your account? An email or a customer number will do.", "I can help with that. What email did you sign up with?"]
      expect: {gives: [email]}
    - say: ["Thanks. May I ask why you want to cancel?", "Could you share your reason for cancelling?", "What could we have done better?"]
      expect: any
    - say: ["I understand. Before you go, we could give you three months at half price. Would you like that?", "Would a pause be better for you?", "Would you like to downgrade to the free plan instead?"]
      expect: "no"
    - say: ["No problem. You'll keep access until the end of the month. Shall I cancel it?", "Alright. So you'd like to turn off auto-renewal and end the subscription, correct?", "Okay. Do you confirm the cancellation?"]
      expect: "yes"
    - say: ["Your subscription has been cancelled and you won't be charged again. Anything else?", "It's cancelled. You're welcome back any time.", "That's done. A confirmation email is on its way. Goodbye."]
      expect: end

- goal: I'd like to reserve a table for two tonight at 8.
  knows: {name: Marco Bellini, mobile number: 312-555-0191}
  agent:
    - say: ["Let me see what we have tonight.", "Tonight, okay, let me look.", "Two at eight, hang on."]
      expect: any
    - say: ["We do have a table at 8. Would you like me to hold it for you?", "Eight o'clock is fine. Should I put you down for two?", "Yes we can do that, though the table is near the bar. Is that a problem?" ]
      expect: any
    - say: ["Inside or on the patio?", "Do you have a seating preference?", "Booth or table?"]
      expect: any
    - say: ["Fine. Can I get a name for that?", "Under which name, sir?", "And who's it for?"]
      expect: {gives: [name]}
    - say: ["Is there a number where we can reach you?", "Thank you. And your cell?", "Last thing is a contact number."]
      expect: {gives: [mobile number]}
    - say: ["That's Marco Bellini, party of two, tonight at 8 pm, and I have 312-555-0191 as your number. Is everything right?", "Two people this evening at 8, yes?", "I have Marco Belini for 2 at 8. All set to book?"]
      expect: "yes"
    - say: ["Your table is confirmed. See you tonight!", "Perfect, you're down for 8. Can I do anything else for you?", "Great, we've got you. Goodbye."]
      expect: end

- goal: My order arrived damaged and I'd like a replacement.
  knows: {order number: 112-4478, item: ceramic vase, name: Fiona Gray, shipping address: 300 Lake Drive}
  agent:
    - say: ["Oh no, I'm sorry about that! Let me make it right. Could you tell me your order number?", "I apologize for the inconvenience. What is the number of the order in question?", "That's not good. Do you have the packing slip? I need the order number from it."]
      expect: {gives: [order number]}
    - say: ["Which item was damaged?", "I see three things in that order. Which one is broken?", "Was it the vase or the lamp?"]
      expect: {says: [vase], not: [lamp]}
    - say: ["Would you prefer a refund?", "I can give you a $20 credit if you'd like to keep it. How does that sound?", "Shall I cancel the rest of the order?"]
      expect: "no"
    - say: ["Okay, I can ship a new one at no cost. Would you like me to do that?", "No problem. Do you want me to send another vase?", "Then I'll order a replacement. Is that what you'd like?"]
      expect: "yes"
    - say: ["Should it go to the same address, 300 Lake Drive?", "Are you still at 300 Lake Drive?", "It'll go to 300 Lake Dr. Okay?"]
      expect: "yes"
    - say: ["Your replacement will arrive by Friday, and there's no need to return the broken one. Anything else?", "I've arranged the replacement. Sorry again, and have a good day.", "A new vase is on the way. Is there anything else I can do?"]
      expect: end

- goal: I want to send $500 to my sister Julia.
  knows: {member number: "4471902", date of birth: 1 October 1980, account: checking}
  agent:
    - say: ["I can help you send money. To get started, please say your member number.", "Sure. First I need to know who you are. Member number?", "Okay. What's your membership number with us?"]
      expect: {gives: [member number]}
    - say: ["Now please say your date of birth.", "Thanks, and date of birth?", "For your protection, when is your birthday?"]
      expect: {gives: [date of birth]}
    - say: ["Which account should it come from?", "From checking or savings?", "And you're sending this from which account?"]
      expect: {says: [checking]}
    - say: ["Who are you sending it to?", "Who's the recipient?", "And who is the payee?"]
      expect: {says: [Julia]}
    - say: ["$50 to Julia, correct?", "I'm about to send $500 to Robert. Please confirm.", "Five thousand dollars to Julia. Shall I send it?"]
      expect: "no"
    - say: ["Sorry. $500 from checking to Julia Moss, arriving tomorrow. Shall I send it?", "Five hundred to Julia. Payments can't be reversed. Are you sure you want to continue?", "My apologies. Do you approve a payment of $500 to Julia?"]
      expect: "yes"
    - say: ["The money is on its way. Your confirmation number is 88213. Anything else?", "Sent. Have a nice day.", "I have sent $500 to Julia. What else can I do for you?"]
      expect: end

- goal: I need a plumber to fix a leaking tap.
  knows: {name: George Hill, address: 4 Mill Lane, availability: Thursday morning, phone: "01632 960 555"}
  agent:
    - say: ["Right, we can help with that. What's the address?", "Okay. Whereabouts are you?", "No problem. Where's the property?"]
      expect: {gives: [address]}
    - say: ["When are you available?", "What day would suit you?", "When would be a good time for us to come?"]
      expect: {says: [Thursday]}
    - say: ["We could come Wednesday at 9. Any good?", "I have Thursday at 3 pm available.", "Is Friday morning possible?"]
      expect: "no"
    - say: ["How about Thursday between 8 and 10?", "Okay, Thursday at 9 am it is. The call-out fee is £60. Is that acceptable?", "I can get someone there Thursday at 10. Shall I book them?"]
      expect: "yes"
    - say: ["Can I have your name and number?", "I'll just take a name and a phone number.", "Who should the plumber ask for, and what's your number?"]
      expect: {gives: [name, phone]}
    - say: ["That's booked, Mr. Hill. He'll ring when he's on his way. Bye.", "All arranged for Thursday. Was there anything else?", "Lovely, a plumber will be with you Thursday. Thanks for calling."]
      expect: end

- goal: I'd like to know if my test results are ready.
  knows: {name: Irene Costa, date of birth: 30 June 1965}
  agent:
    - say: ["I can look into that for you. Could I please have your name and date of birth?", "Let me check. Who's calling, and what's your date of birth?"]
      expect: {gives: [name, date of birth]}
    - say: ["Thank you. Do you want me to check the blood test from last week?", "Are you asking about your blood test?"]
      expect: "yes"
    - say: ["They came back this morning and the doctor says they're normal. Anything else?", "They're not back yet, I'm afraid. Please try again on Friday. Goodbye."]
      expect: end

- goal: Please pause my newspaper delivery from July 1 to July 15.
  knows: {subscriber number: S-3390, zip code: "10027"}
  agent:
    - say: ["Sure, going on vacation? What's your subscriber number?", "Okay. I need the number from your mailing label.", "Let me find your subscription. Account number?"]
      expect: {gives: [subscriber number]}
    - say: ["S 3 3 9 0, thanks. And the zip code for the delivery address?", "And what zip are you in?", "Zip code, please?"]
      expect: {gives: [zip code]}
    - say: ["What's the first day you'd like it stopped?", "Starting when?", "What dates will you be away?"]
      expect: {says: [July 1]}
    - say: ["Would you like to donate those papers to a school?", "Do you want to cancel the subscription altogether?", "Would you like digital access for $2 a week?"]
      expect: "no"
    - say: ["Okay. I'll stop delivery July 1st and restart it on July 16th. Correct?", "So a vacation hold from the 1st through the 15th of July. Shall I set that up?", "Should I suspend it for those two weeks, then?"]
      expect: "yes"
    - say: ["Your hold is in place. Enjoy your trip!", "It's paused. Anything else today?", "Delivery will stop on July 1. Thank you for calling."]
      expect: end

- goal: I'm calling to confirm my appointment for tomorrow.
  knows: {name: Yusuf Demir, date of birth: 1971-08-30}
  agent:
    - say: ["Sure, let me find you. Name, please?", "Great, thanks for calling to confirm. Who do I have?", "Of course. What is your name, sir?"]
      expect: {gives: [name]}
    - say: ["I didn't quite get the surname. Can you spell it?", "Is that D, E, M, I, R? Please spell it for me.", "How's that written?"]
      expect: {spells: Demir}
    - say: ["Thank you. And your DOB?", "Date of birth as well, please.", "And the year you were born, with the month and day?"]
      expect: {gives: [date of birth]}
    - say: ["I have you tomorrow at 11:15 with Nurse Adams. Will you be able to make it?", "You're in tomorrow at quarter past eleven. Shall I mark it as confirmed?", "Tomorrow, 11:15. Are you still planning to attend?"]
      expect: "yes"
    - say: ["Wonderful, it's confirmed. See you tomorrow.", "I've marked you as attending. Is there anything else?", "Thanks, that's noted. Bye."]
      expect: end

- goal: I'd like to order 3 boxes of printer paper.
  knows: {company: Northwind Traders, account number: NW-204, purchase order number: "66310", delivery date: 9 September}
  agent:
    - say: ["Certainly. Which company are you calling from?", "Sure. What's the business name?", "And who's that for, which firm?"]
      expect: {gives: [company]}
    - say: ["Do you have a PO number for this?", "What purchase order should I reference?", "And the purchase order?"]
      expect: {gives: [purchase order number]}
    - say: ["When do you need it by?", "What delivery date would you like?", "Which day should it arrive?"]
      expect: {gives: [delivery date]}
    - say: ["That's 30 boxes of paper, right?", "Two boxes for September 9th. Correct?", "3 boxes on September 19th. Shall I place it?"]
      expect: "no"
    - say: ["If you take five boxes you get 10% off. Would you like to do that?", "Do you need any toner?", "Is there anything you'd like to add, such as pens?"]
      expect: "no"
    - say: ["Okay, three boxes, $87, delivered September 9th. Shall I place the order?", "So just the 3 boxes. Can I put that on your account?", "Three boxes it is. Submit it?"]
      expect: "yes"
    - say: ["Your order is placed. The order number is 90021. Anything else?", "That's gone in. Thanks for your business.", "Ordered. Is there anything else you need today?"]
      expect: end

- goal: Hello, I need to change the date of my hotel stay to May 20.
  knows: {last name: Tanaka, reservation number: "7781-22"}
  agent:
    - say: ["I'd be glad to assist. Could you kindly provide your reservation number and the last name on the booking?", "Okay, last name first please, then the reservation number.", "Absolutely. What are the surname and booking number?"]
      expect: {gives: [last name, reservation number]}
    - say: ["Thank you. I see a three-night stay beginning May 12th. You'd like to arrive on May 20th instead?", "Got it. You're arriving on the 12th of May at present. Moving that to the 20th, you'd leave on the 23rd. Is that what you'd like?", "I have it. Would you like to keep the same number of nights?"]
      expect: "yes"
    - say: ["The rate on those dates is $20 higher per night. Do you still want to change?", "There's no charge for the change. May I update the reservation?", "We have the same room available. Shall I make the change?"]
      expect: "yes"
    - say: ["Your stay now begins on May 20th. Is there anything further I can assist you with?", "I've updated it, and an email is on its way. We look forward to your stay.", "Changed to May 20. Goodbye."]
      expect: end

- goal: I want to book a parking space at the airport for next weekend.
  knows: {name: Olivia Stone, registration: AB12 CDE, terminal: "2"}
  agent:
    - say: ["No problem. Which terminal?", "What terminal are you flying from?", "Terminal 1 or Terminal 2?"]
      expect: {says: ["2"]}
    - say: ["And the car's registration?", "What's your number plate?", "Could you give me the vehicle reg?"]
      expect: {gives: [registration]}
    - say: ["AB12 CDE?", "Alpha bravo one two Charlie delta echo, is that correct?", "So that's A B 1 2 C D E. Right?"]
      expect: "yes"
    - say: ["Hold on.", "Let me price that up.", "Bear with me one second, please."]
      expect: any
    - say: ["That's £48 for Friday to Sunday. Would you like to book?", "Long stay is £48. Shall I reserve a space?", "It comes to forty-eight pounds. Are you happy to go ahead?"]
      expect: "yes"
    - say: ["Oh, and I forgot to take your name.", "Lastly, whose name shall I use?", "And your name for the booking?"]
      expect: {gives: [name]}
    - say: ["Your space is reserved. The barrier will read your plate. Anything else?", "All booked, Ms. Stone. Enjoy your trip.", "Done. Goodbye."]
      expect: end

- goal: I need to activate my new credit card.
  knows: {card number: 5500 0000 0000 0004, security code: "123", expiry date: 09/29, zip code: "60614"}
  agent:
    - say: ["Please read me the sixteen digit card number.", "Great, what's the number on the front of the card?", "Okay. Card number, please."]
      expect: {gives: [card number]}
    - say: ["And the three digits on the back?", "What's the CVV?", "Now the security code."]
      expect: {gives: [security code]}
    - say: ["When does it expire?", "And the expiration date?", "What's the expiry?"]
      expect: {gives: [expiry date]}
    - say: ["Thanks. Do you want me to activate the card ending in 0004 now?", "Everything checks out. Your old card will stop working. Ready?", "Shall I switch it on?"]
      expect: "yes"
    - say: ["Your card is active. Would you like to set a PIN?", "It's activated. Would you like to hear about balance transfers?", "Activated. Can I sign you up for paperless statements?"]
      expect: "no"
    - say: ["Okay. You can use it right away. Goodbye.", "No problem. Anything else?"]
      expect: end

- goal: Can I get my appointment moved to Thursday at 2?
  knows: {name: Sam Lee, code: T771}
  agent:
    - say: ["Yes, probably. What's the code on your appointment card?", "Let's see. Your code?", "I think so! Do you have a reference?"]
      expect: {gives: [code]}
    - say: ["T as in tango, 7 1 7?", "P771, is that it?", "Did you say T 7 7 2?"]
      expect: {corrects: T771}
    - say: ["T771, got it. Sam Lee?", "Ah, T771. Is that under Lee?", "Thanks. Am I speaking to Sam?"]
      expect: "yes"
    - say: ["Okay, I'll move you from Tuesday at 9 to Thursday at 2. Sound good?", "Thursday at 2 pm is open. Do you want it?", "Shall I change it to 2 o'clock on Thursday?"]
      expect: "yes"
    - say: ["And you're certain? Tuesday will be given to someone else.", "Just checking once more. Thursday at two?", "I need a clear yes before I save it."]
      expect: "yes"
    - say: ["Saved. See you on Thursday.", "It's been moved to Thursday at 2. Anything else, Sam?", "You're now booked for Thursday. Thanks, bye."]
      expect: end

- goal: I'd like to move my physiotherapy session to Monday.
  knows: {name: Clara Jensen, booking reference: P4402, date of birth: 19 April 1987}
  agent:
    - say: ["Good afternoon, Harbour Physio. What can I do for you today?", "Harbour Physio, you're speaking to Max.", "Hi! You've reached the Harbour Physio booking line. Just tell me what you're after.", "Hello, how can I be of help?", "Welcome. Are you a patient with us, or is this a general question?"]
      expect: goal
    - say: ["That's no trouble. Could you give me the booking reference from your confirmation text?", "Okay, we can do that. First I'll need your reference number.", "Let me get that up. What's the reference?", "Of course. If you've got your booking reference, please read it out.", "Right, and which booking is that? There's a short code on your card."]
      expect: {gives: [booking reference]}
    - say: ["Thanks. Could you also confirm your date of birth?", "And for data protection, your birth date please.", "Can I check your date of birth?", "What's your date of birth, please?", "Lovely. And you were born when?"]
      expect: {gives: [date of birth]}
    - say: ["Thanks, Clara. You're down for Friday at 3 at the moment. I have Monday at 3 as well. Shall I move you there?", "I can offer Monday at 11. Would that be any use?", "Monday's fine. Do you want me to go ahead and move it?", "So, Friday's session goes to Monday. Have I understood?", "We've got space on Monday, same time. Is that OK for you?"]
      expect: "yes"
    - say: ["That's moved to Monday. Is there anything else I can do?", "Done, we'll see you Monday. Take care.", "Your session is now on Monday. Goodbye.", "I've changed that for you. Was that everything?", "All sorted, Clara. Anything else you need?"]
      expect: end

- goal: I want to cancel my car service booking.
  knows: {surname: Whitfield, job number: "20918", phone number: 202-555-0143}
  agent:
    - say: ["Okay. Do you have the job number?", "Sure, what was the job number we gave you?", "I can sort that out. Job number, please?", "No problem. Can you quote the number on your booking email?", "Alright, I'll just need the job number to find it."]
      expect: {gives: [job number]}
    - say: ["Two oh nine one nine?", "I've got 20981. Is that correct?", "That's 2, 0, 9, 8, right?", "Job 21918, yes?", "Let me make sure I have it. 2 0 8 1 8. Is that it?"]
      expect: {corrects: "20918"}
    - say: ["Sorry about that. And the surname?", "Got it this time. What's your last name?", "Thanks. Which name is it booked under?", "Okay, 20918. And your family name, please?", "Right. Who's the customer?"]
      expect: {gives: [surname]}
    - say: ["Would you like to pick another date instead?", "Can I rebook you for next week?", "Do you want us to call you to rearrange?", "Before I do, would you like to hear about our winter check offer?", "Shall I cancel your MOT too?"]
      expect: "no"
    - say: ["Understood. Shall I cancel the service on the 6th?", "Fine. I'll remove it from the diary, is that okay?", "Okay, so you definitely want to cancel?", "No worries. Please confirm that you'd like the booking cancelled.", "Then I'll just cancel it. Are you sure?"]
      expect: "yes"
    - say: ["It's cancelled. Anything else?", "That's been cancelled, and there's nothing to pay. Bye.", "I've removed the booking. Thanks for letting us know.", "Cancelled. Can I help with anything else today?", "All done. Have a good day, Mr. Whitfield."]
      expect: end

- goal: I'd like to book a yoga class on Wednesday evening.
  knows: {member ID: Y2218, name: Noor Hassan}
  agent:
    - say: ["Great. Can I get your member ID?", "Sure thing, what's your membership number?", "Love it. Are you able to give me your member number?", "Okay! ID on your key tag?", "Sure. Let me have your member ID and I'll see what's on."]
      expect: {gives: [member ID]}
    - say: ["On Wednesday there's a class at 7 am and one at 6:30 pm. Which would you like?", "We have 7 am, noon or 6:30 pm on Wednesday. Which one?", "Tuesday at 6:30 pm or Wednesday at 6:30 pm?", "Wednesday's classes are at 7 am and 6:30 pm. Do you have a preference?", "Would you like the 7 am or the 6:30 pm?"]
      expect: {says: ["6:30 pm"], not: [7 am, Tuesday]}
    - say: ["Do you need to rent a mat?", "Would you like to buy a ten class pass?", "Shall I book you in every Wednesday?", "Do you want to bring a friend for free?", "Can I send you our timetable each week?"]
      expect: "no"
    - say: ["Okay. Wednesday, 6:30 pm, Vinyasa with Tess. Shall I save your spot?", "That uses one of your credits. Alright?", "No problem. Ready to confirm?", "Fine. So just Wednesday at 6:30 then?", "Got it. Would you like me to reserve that class?"]
      expect: "yes"
    - say: ["You're booked. See you on the mat!", "Your spot is saved. Anything else?", "That's reserved for Wednesday. Bye for now.", "You're on the list, Noor. Is there anything else I can help with?", "Booked. Have a lovely day."]
      expect: end

- goal: I need to update the phone number on my account.
  knows: {account number: "8830217", new phone number: 718-555-0126, full name: Victor Amadi, zip code: "11215"}
  agent:
    - say: ["I can take care of that. May I have your account number and full name?", "Sure. To begin, who am I speaking with, and what's the account number?", "Okay. Please give me the name and number on the account.", "Of course. I'll need your name, and then your account number.", "Happy to. Account number first, then your name, please."]
      expect: {gives: [account number, full name]}
    - say: ["Thank you. Just one more security check, your zip code?", "Can you verify the zip code on file?", "What's your billing postal code?", "And the zip?", "Finally, please tell me your five digit zip code."]
      expect: {gives: [zip code]}
    - say: ["You're verified. What's the new number?", "Thanks. Which number would you like us to use from now on?", "Go ahead with the new phone number.", "What should I change it to?", "Great. And the number you'd like on the account?"]
      expect: {gives: [new phone number]}
    - say: ["718-555-0126. Is that right?", "I have seven one eight, five five five, zero one two six. Shall I save it?", "So I'm replacing the number ending 4490 with the one ending 0126. Correct?", "That's 718 555 0126?", "Let me read it back: 7 1 8, 5 5 5, 0 1 2 6. Did I get it?"]
      expect: "yes"
    - say: ["Your number has been updated. Anything else?", "Saved. We'll use that from now on. Goodbye.", "That's changed. Is there anything else I can do for you, Victor?", "I've updated your profile. Thanks for calling.", "All set. What else can I help you with?"]
      expect: end

- goal: I want to buy a train ticket to Manchester for Friday.
  knows: {departure station: London Euston, name: Ellie Ward, ticket type: one way, railcard: "no"}
  agent:
    - say: ["Where will you be travelling from?", "And which station are you leaving from?", "From where?", "Okay. What's your starting point?", "Departing from which station?"]
      expect: {gives: [departure station]}
    - say: ["One way or round trip?", "Is that one way, or are you coming back?", "What type of ticket do you need?", "Would you like a round trip or just one way?", "And is it a one way ticket?"]
      expect: any
    - say: ["Do you have a railcard?", "Any railcards?", "Are you using a railcard today?", "Have you got a railcard?", "Will you be travelling with a railcard?"]
      expect: "no"
    - say: ["That's Euston to Birmingham on Friday. Correct?", "So, Manchester on Saturday?", "One ticket to Manchester for Thursday. Shall I book it?", "I have a train to Liverpool on Friday at 9. Do you want that one?", "Manchester, this Sunday, yes?"]
      expect: "no"
    - say: ["Sorry. Euston to Manchester on Friday at 9:20, £54. Shall I book it?", "Let me correct that. Friday, to Manchester. Would you like to buy that ticket?", "Apologies, Friday to Manchester Piccadilly. Is that right now?", "Okay, the 9:20 on Friday. It isn't refundable. Do you want to continue?", "Right you are, Manchester on Friday. Happy to proceed?"]
      expect: "yes"
    - say: ["Your ticket is booked. Have a good journey.", "That's purchased. You can collect it at the station. Anything else?", "Booked. Your collection code is 7K2M. Goodbye.", "It's all gone through. Do you need anything else?", "Done, enjoy Manchester!"]
      expect: end

- goal: How much do I owe on my water bill?
  knows: {customer reference: W-66120, address: 27 Canal Street}
  agent:
    - say: ["I'll check. What's your customer reference?", "Let me look. Do you have your account number there?", "Sure. Please read me the reference at the top of your bill.", "Okay, what is your customer number?", "I can find that out. Reference, please."]
      expect: {gives: [customer reference]}
    - say: ["Sorry, you dropped out there. Say again?", "Could I have that one more time?", "I'm afraid I didn't get all of that.", "Can you repeat it a bit more slowly?", "Sorry, what was the reference?"]
      expect: {gives: [customer reference]}
    - say: ["And the first line of your address?", "Which property is it for?", "Can you confirm the supply address?", "What address do we have for you?", "Thanks. House number and street?"]
      expect: {gives: [address]}
    - say: ["You owe $64.10. Would you like to pay that now?", "The balance is $64.10, due on the 20th. Do you want to set up a direct debit?", "It's $64.10. Shall I take a payment?", "There's $64.10 outstanding. Would you like a payment plan?", "Your bill is $64.10. Can I switch you to paperless billing?"]
      expect: "no"
    - say: ["No problem. Anything else?", "Okay. Thanks for calling, goodbye.", "That's fine. Is there anything more I can help with?", "Alright, have a nice day.", "Sure. Will that be all?"]
      expect: end

- goal: I'd like to send a dozen red roses to my mother.
  knows: {recipient name: Helen Marsh, delivery address: 88 Willow Drive, delivery day: Saturday, my name: Tom Marsh, card message: Happy birthday}
  agent:
    - say: ["How lovely. Who are they going to?", "Of course. What's her name?", "Certainly. Name of the recipient?", "Sure. And who will be receiving them?", "Great. Can I have the recipient's name?"]
      expect: {gives: [recipient name]}
    - say: ["What's the address, and which day should they arrive?", "Where and when shall we deliver them?", "I'll need the delivery address and the day.", "When do you want them delivered, and to what address?", "Address and delivery day, please."]
      expect: {gives: [delivery address, delivery day]}
    - say: ["What would you like the card to say?", "Any message for the card?", "What should I write on the note?", "And the message?", "Is there a message to go with them?"]
      expect: {gives: [card message]}
    - say: ["Would you like to add chocolates?", "Do you want a vase for $12?", "Can I tempt you with a balloon?", "Shall I make it two dozen?", "How about a teddy bear to go with them?"]
      expect: "no"
    - say: ["Twelve red roses to 88 Willow Drive on Saturday, $59. Shall I place the order?", "Okay, that's everything I need. Can I put the order through?", "A dozen red roses for Helen on Saturday. Is that all correct?", "That comes to $59 with delivery. Is that okay?", "Right. Would you like me to confirm it?"]
      expect: "yes"
    - say: ["They're ordered. She'll love them. Bye!", "Your order is confirmed for Saturday. Anything else?", "That's placed. Thank you for choosing Petals.", "All done. Is there anything else today?", "Lovely, they'll be there Saturday. Goodbye."]
      expect: end

- goal: I want to renew my library books.
  knows: {library card number: "29001 4476", PIN: "5520"}
  agent:
    - say: ["For opening hours, press 1. To renew items, press 2. To speak to a librarian, press 3.", "Press 1 for reservations, press 2 for renewals.", "To pay a fine, press 1. To renew a loan, press 2.", "If you're calling about events, press 1. If you'd like to renew, press 2.", "Please choose. Press one for hours, two for renewals, or three for anything else."]
      expect: {keys: "2"}
    - say: ["Enter your library card number.", "Please key in the number on your card.", "Using the keypad, enter your card number.", "Type in your library card number now.", "Please enter the nine digit number under the barcode."]
      expect: {keys: "290014476"}
    - say: ["Enter your PIN, then press pound.", "Now key in your PIN followed by the hash key."]
      expect: {keys: "5520#"}
    - say: ["You have three books. Would you like to renew them?", "Two items can be renewed until May 9th. Shall I renew them?", "Do you want to renew all of your books?", "I can extend your loans by three weeks. Is that okay?", "Say yes to renew your three items."]
      expect: "yes"
    - say: ["Your books have been renewed. Goodbye.", "They're now due on May 9th. Anything else?", "Renewal complete. Thank you for calling the library.", "Done. Is there anything else?", "I've renewed them. Happy reading!"]
      expect: end

- goal: I'd like to change my table on Saturday from four people to six.
  knows: {name: Diego Ramos}
  agent:
    - say: ["Sure, what's the name on the booking?", "Let me find it. Your name?", "No problem. Who's it under?", "Okay, and what name was that booked in?", "Of course, may I take your name?"]
      expect: {gives: [name]}
    - say: ["Is that Ramos with an S? Could you spell it?", "Please spell the last name for me.", "Sorry, how is your surname spelt?", "Can you spell Ramos?", "Spell that for me, would you?"]
      expect: {spells: Ramos}
    - say: ["One second.", "Let me see if I have a bigger table.", "Just checking the floor plan.", "Hold on a moment, Diego.", "I'll have a look."]
      expect: any
    - say: ["Yes, I can do six at 7:30. Shall I change it?", "I have your table for four at 7:30. I can make it six, okay?", "Six is fine, but we'd need the table back by 9:30. Is that alright?", "So six people on Saturday, same time?", "We can fit six. Would you like me to update the booking?"]
      expect: "yes"
    - say: ["That's now a table for six. See you Saturday.", "Updated. Anything else?", "I've changed it to six. Thanks for calling.", "You're all set for six on Saturday. Goodbye.", "Done. Can I help with anything else?"]
      expect: end

- goal: Please cancel my flight, as long as it is free.
  knows: {confirmation code: LM7T2B, last name: Sorensen}
  agent:
    - say: ["I can check that. What's your confirmation code and last name?", "Okay. Please give me your booking reference, followed by your surname.", "Let me pull up the trip. Last name and confirmation number?", "Sure. Could I have the passenger's last name, and the six character code?", "May I have the record locator and the last name on the ticket?"]
      expect: {gives: [confirmation code, last name]}
    - say: ["You booked less than a day ago, so there's no fee. Shall I cancel it?", "Good news, cancellation is free on your fare. Would you like to go ahead?", "You'll get a full refund of $312. Do you want me to cancel?", "It won't cost you anything. Should I cancel the flight?", "The fee is waived for this one. Proceed?"]
      expect: "yes"
    - say: ["Your flight is cancelled. Anything else?", "I've cancelled it, and the refund is on its way. Goodbye.", "Done. Is there anything else I can assist with?", "That's cancelled at no charge. Thanks for calling.", "The booking has been cancelled. Have a nice day."]
      expect: end

- goal: I need to report that my rubbish bin wasn't collected.
  knows: {address: 3 Orchard Close, postcode: LS6 2QT, bin colour: green, email: pat@example.com}
  agent:
    - say: ["Sorry about that. What's your postcode and address?", "I'll log it. Where do you live, including the postcode?", "Okay. Could I take the address? And the postcode too.", "Let's get that reported. Postcode first, then the house number and street.", "I apologise. Please tell me your full address with postcode."]
      expect: {gives: [address, postcode]}
    - say: ["Which bin was it?", "Was it the black bin or the green one?", "What colour is the bin?", "And which of your bins was missed?", "Is it the green, blue or black bin?"]
      expect: {says: [green], not: [black]}
    - say: ["What's your council tax number?", "Do you know what time the lorry passed?", "What's the serial number on the bin?", "Do you have a previous case number?", "Which crew normally comes?"]
      expect: unknown
    - say: ["That's fine. Shall I send a crew back on Thursday?", "Never mind. Would you like me to request a recollection?", "Okay. I'll report a missed green bin at 3 Orchard Close. Is that right?", "No matter. Can I submit the report?", "Alright. Do you want me to log that now?"]
      expect: "yes"
    - say: ["It's been reported. Please leave the bin out. Goodbye.", "That's logged, reference 55120. Anything else?", "I've sent that to the depot. Thanks for calling.", "Reported. Is there anything else I can do?", "A crew will come by Thursday. Bye now."]
      expect: end

- goal: I want to pay $120 off my loan.
  knows: {loan number: LN-40417, date of birth: 2 December 1975, name: Abe Lincolnshire}
  agent:
    - say: ["Okay, let's start with your date of birth.", "Before anything else I have to check your date of birth.", "Sure. When were you born?", "I can take that. Birth date, please?", "First, for security, may I have your date of birth?"]
      expect: {gives: [date of birth]}
    - say: ["Thanks, and the loan number?", "Which loan is it for?", "What's the account number for the loan?", "Now your loan reference.", "Can you tell me the loan number?"]
      expect: {gives: [loan number]}
    - say: ["A payment of $1,200, correct?", "So that's $210?", "I'll take $112 today. Is that right?", "Shall I process twenty dollars?", "You want to pay $102. Yes?"]
      expect: {corrects: $120}
    - say: ["Sorry, $120. Shall I take it from your checking account on file?", "One hundred and twenty dollars. Do you authorize it?", "My mistake. $120, which leaves $2,380. Okay to go ahead?", "Got it, $120 today. Would you like me to submit the payment?", "Thank you. That's $120. Please say yes to confirm."]
      expect: "yes"
    - say: ["Just to be certain, this is a one-off payment, not a monthly one?", "Once more for the recording, do you agree to the payment?", "It may take two days to show. Is that okay?", "And you are the account holder?", "Are you sure?"]
      expect: "yes"
    - say: ["Your payment of $120 has been made. Anything else?", "That's been paid. Thank you, goodbye.", "The payment was successful. Do you need anything else today?", "All done, your receipt number is 77310. Take care.", "It's gone through. Can I help with something else?"]
      expect: end
