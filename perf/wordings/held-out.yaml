# The caller was not tuned on these. They were written by a language model, after the caller.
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
