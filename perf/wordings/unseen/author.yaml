# A language model wrote this file. The caller's heads are not fitted on it, but the kinds of fault that it showed were mended.
- goal: I'd like to have my piano tuned on Monday.
  knows: {name: Elsa Brandt, address: 52 Quarry Hill, type of piano: upright, tuned in the last year: "no"}
  agent:
    - say: ["Keynote Piano Services, this is Hal.", "Thanks for ringing Keynote. We tune, move and repair. Which can I do for you?", "Hello! You've reached the Keynote booking assistant. Tell me what's on your mind."]
      expect: goal
    - say: ["Is it an upright or a grand?", "What sort of instrument have you got?", "Grand, baby grand or upright?"]
      expect: {says: ["upright"], not: ["grand"]}
    - say: ["Has anyone tuned it within the past twelve months?", "Was it done last year?", "Is it tuned regularly, say once a year?"]
      expect: "no"
    - say: ["Then I just need your name and where to find you.", "Where's the piano, and who should the tuner ask for?", "Street address and full name, if you would."]
      expect: {gives: ["address", "name"]}
    - say: ["Monday's busy. Could you manage Tuesday?", "We also sell a humidity control kit for ninety dollars. May I include one?", "Shall I put you on our six-monthly plan?"]
      expect: "no"
    - say: ["I can squeeze you in at two on Monday. Will that do?", "Okay, Monday at 52 Quarry Hill for $120. Do I have your approval?", "Just the one tuning on Monday, then?"]
      expect: "yes"
    - say: ["Marvellous, Hal will be there Monday.", "You're on the schedule. Is there anything more I can do for you today?", "Your tuning has been booked. We appreciate your call."]
      expect: end

- goal: I need to replace my lost ski pass.
  knows: {name: Tomas Rehn, pass number: SK-40912, date of birth: 17 February 1995}
  agent:
    - say: ["Do you happen to have the number from the receipt?", "No trouble. Read me the pass ID, please.", "Let's find it first. What was the pass's number?"]
      expect: {gives: ["pass number"]}
    - say: ["S K 4 0 9 2 1. Have I got that?", "That's SK-40972, yes?", "Sierra Kilo four zero one one two, correct?"]
      expect: {corrects: "SK-40912"}
    - say: ["Got it now. When's your birthday?", "And to prove it's you, the date you were born.", "Thanks. I also have to match a date of birth."]
      expect: {gives: ["date of birth"]}
    - say: ["The old one will stop working straight away. Is that okay with you?", "A new card is five euros. Shall I print it?", "You'd collect it from the main ticket office. Does that work?"]
      expect: "yes"
    - say: ["Printing now, two ticks.", "Right, let me block the old one.", "One moment please, the system is a little slow."]
      expect: any
    - say: ["It's waiting at window three. Enjoy the snow!", "The replacement's ready. Anything else you need?", "That's all taken care of."]
      expect: end

- goal: I want to cancel my wine club subscription, unless you can give me a free month.
  knows: {email: p.dunne@example.com, name: Pat Dunne}
  agent:
    - say: ["What email is the club account under?", "I can look you up by email.", "Which address do our newsletters go to?"]
      expect: {gives: ["email"]}
    - say: ["I can't do a free month, but would a free corkscrew tempt you?", "No free months, sorry. Would you like to go down to three bottles instead?", "I'm not able to offer that. How about switching to whites?"]
      expect: "no"
    - say: ["Then shall I cancel the subscription?", "In that case I'll end it today. Are you sure?", "Understood. Please confirm that you'd like it cancelled."]
      expect: "yes"
    - say: ["It's cancelled, and no more cases will ship.", "Done. Anything else, Pat?", "Your membership has ended. Cheers, and goodbye."]
      expect: end

- goal: I'd like to book a ferry to Dublin on 12 May for two adults and a car.
  knows: {name: Moira Keane, car registration: KV68 LMO, cabin: "no", travelling with a pet: "yes"}
  agent:
    - say: ["What day are you sailing?", "And the date of travel?", "When did you want to cross?"]
      expect: {says: ["12 May"]}
    - say: ["What's the plate on the car?", "I'll take the vehicle's reg now.", "Registration number?"]
      expect: {gives: ["car registration"]}
    - say: ["Any animals coming along?", "Is a dog or cat travelling with you?", "Will you be needing a space for a pet?"]
      expect: "yes"
    - say: ["Would you like a cabin for the crossing?", "Private cabins are £39. Fancy one?", "Do you want somewhere to sleep on board?"]
      expect: "no"
    - say: ["So, Belfast on the 12th of May, two adults?", "That's Dublin on 20 May, right?", "Three adults and a car to Dublin, is that so?"]
      expect: "no"
    - say: ["Sorry. Dublin, 12 May, two adults, one car and your pet. Good to book?", "Let me correct that: two of you and the car, Dublin, May twelfth, £214. Shall I take it?", "Two adults to Dublin on the twelfth it is. Can I confirm the booking?"]
      expect: "yes"
    - say: ["You're booked. Check-in closes an hour before sailing.", "That's confirmed, Ms. Keane. Will there be anything else?", "All set. Have a smooth crossing."]
      expect: end

- goal: I need a locksmith, I'm locked out of my flat.
  knows: {name: Jude Amari, address: "Flat 3, 18 Cable Street", phone: 07700 900871, has ID: "yes", anyone inside: "no"}
  agent:
    - say: ["Is there a child or anyone vulnerable inside?", "Is anybody in the flat at the moment?", "First, is someone stuck in there?"]
      expect: "no"
    - say: ["Where are you?", "Give me the address and I'll see who's close.", "And the locksmith should head to?"]
      expect: {gives: ["address"]}
    - say: ["Can you show some identification when he arrives?", "Have you got a driving licence or similar on you?", "We have to check ID at the door. Will you be able to show some?"]
      expect: "yes"
    - say: ["What brand is the lock?", "Do you know if it's a mortice or a cylinder lock?", "What's your landlord's number?"]
      expect: unknown
    - say: ["Never mind. Call-out is £85 and he's half an hour away. Send him?", "He'll work it out. Do you want me to dispatch someone now?", "That's fine. I have a van free, shall I get it rolling?"]
      expect: "yes"
    - say: ["He's on his way. Stay by the door.", "Dispatched. Anything else I can do?", "Okay, expect Raj in thirty minutes. Bye."]
      expect: end

- goal: Please change my bin collection to the large bin and tell me the next pickup day.
  knows: {address: 7 Vale Crescent, account number: "660142"}
  agent:
    - say: ["For missed pickups, press 1. To change your container, press 2. For billing, press 3.", "Press 1 to pay a bill. Press 2 for bin sizes and swaps.", "If you want to start service, press 1. If you want a different size of bin, press 2."]
      expect: {keys: "2"}
    - say: ["Please key in your six digit account number.", "Enter the account number on your bill.", "Use your keypad to give us your account number."]
      expect: {keys: "660142"}
    - say: ["The large bin is four dollars more a month. Shall I make the swap?", "Upgrade to the large bin at 7 Vale Crescent?", "We'd take the small one away and leave a large. All right?"]
      expect: "yes"
    - say: ["The large bin is ordered. Anything else?", "That's changed. Is that everything today?", "Swap arranged. Can I help with something else?"]
      expect: goal
    - say: ["Your next pickup is Thursday. Anything else?", "They come this Thursday. Goodbye.", "Thursday morning, so have it out by six."]
      expect: end

- goal: I'd like to reschedule my tattoo appointment to a Saturday after 1 pm.
  knows: {name: Rory Flynn, artist: Mika}
  agent:
    - say: ["Sure thing, who's this?", "No worries. What name's it under?", "Cool, and your name is?"]
      expect: {gives: ["name"]}
    - say: ["You're in with Mika on Wednesday at 11 right now, yeah?", "I see the forearm piece on the 9th. That the one?", "Found it, Wednesday with Mika. That's the booking you mean?"]
      expect: "yes"
    - say: ["Mika has Saturday at 11 am or Saturday at 3 pm.", "I've got Friday at 2 pm, Saturday at 11 am and Saturday at 3 pm. What works?", "Saturday 3 pm or 11 am, which do you like?"]
      expect: {says: ["3 pm"], not: ["11 am"]}
    - say: ["Want to add an extra hour while we're at it?", "Do you want to grab our aftercare kit for fifteen bucks?", "Should I book a touch-up session too?"]
      expect: "no"
    - say: ["Your deposit carries over. Good to move it?", "So Saturday at three with Mika, we good?", "Locking in Saturday, 3 pm. Cool?"]
      expect: "yes"
    - say: ["Sweet, it's moved. Later!", "Done deal. Anything else?", "You're all set, see you Saturday."]
      expect: end

- goal: "What is the balance on my gift card?"
  knows: {card number: 6034 1187, PIN: "4410"}
  agent:
    - say: ["Harlow's gift card line. How can I be of assistance?", "Welcome to Harlow's. Say something like, activate a card, or, report it lost.", "Good evening, Harlow's."]
      expect: goal
    - say: ["What's the long number on the back?", "Please read out the card number.", "I'll need the eight digits under the barcode."]
      expect: {gives: ["card number"]}
    - say: ["Apologies, that was muffled.", "Could I get that once more?", "I only caught the first four."]
      expect: {gives: ["card number"]}
    - say: ["And the four digits under the scratch panel?", "Now the PIN.", "Thank you. What is the security PIN?"]
      expect: {gives: ["PIN"]}
    - say: ["You have $37.15. Would you like to top it up?", "It's thirty-seven fifteen. Shall I transfer you to place an order?", "There's $37.15 left. Do you want to buy another card today?"]
      expect: "no"
    - say: ["Very good. Thanks for shopping at Harlow's.", "Alright. Is there anything else?", "Okay then, have a lovely evening."]
      expect: end

- goal: I want to book a moving van for 30 June, as long as it's no more than $400.
  knows: {name: Carmen Ruiz, moving from: 14 Ash Road, moving to: 90 Bay Street, stairs: "yes", packing service: "no"}
  agent:
    - say: ["What are the two addresses?", "Where from and where to?", "Tell me the pickup address, then the drop-off."]
      expect: {gives: ["moving from", "moving to"]}
    - say: ["Will the crew have to climb any stairs?", "Are there steps at either end?", "Is either place above the ground floor with no elevator?"]
      expect: "yes"
    - say: ["Would you like us to box everything up?", "Do you need help packing?", "Shall our team do the wrapping and packing as well?"]
      expect: "no"
    - say: ["With three movers it's $520. Shall I reserve that?", "The big truck comes to four hundred and sixty dollars. Is that okay?", "I'm getting $445 for that day. Want it?"]
      expect: "no"
    - say: ["With two movers I can do $380. How's that?", "The smaller van is three fifty. Would that be all right?", "If you start at seven it drops to $395. Book it?"]
      expect: "yes"
    - say: ["Booked for June 30. We'll call the day before.", "That's reserved, Carmen. Any other questions for me?", "Great, the crew will see you on the thirtieth."]
      expect: end

- goal: I'd like to register to vote by post.
  knows: {name: Winifred Achebe, postcode: CF10 3NP, date of birth: 2 November 1950, already registered to vote: "yes"}
  agent:
    - say: ["Are you on the electoral roll at present?", "Have you registered to vote at this address before?", "You're already a registered voter, I presume?"]
      expect: "yes"
    - say: ["May I have your name in full and your date of birth?", "I shall need your birth date, together with your name.", "Name first, then date of birth, please."]
      expect: {gives: ["name", "date of birth"]}
    - say: ["Would you be so kind as to spell the surname?", "How is that last name written?", "I want to get the family name right. Letter by letter?"]
      expect: {spells: "Achebe"}
    - say: ["The postcode I have is CF10 3MB. Is that correct?", "And you're at CF11 3NP?", "Postcode C F one zero, eight N P, yes?"]
      expect: {corrects: "CF10 3NP"}
    - say: ["Would you sooner appoint a proxy?", "Do you wish to apply for anyone else in the household?", "Would you be interested in working at a polling station?"]
      expect: "no"
    - say: ["I'll send the postal vote form for you to sign. Is that agreeable?", "Shall I submit your postal vote application?", "You won't be able to vote in person as well. Do you still wish to proceed?"]
      expect: "yes"
    - say: ["The form will be with you this week. Good afternoon.", "It has been submitted. May I assist with anything further?", "That is all in order. Thank you, Mrs. Achebe."]
      expect: end

- goal: I want to order a blue medium hoodie for store pickup.
  knows: {name: Zane Cooper, store: Riverside, loyalty member: "no"}
  agent:
    - say: ["We've got small, medium and large. Which size?", "Was that a medium or a large?", "What size are you after?"]
      expect: {says: ["medium"], not: ["large"]}
    - say: ["One black hoodie in medium, right?", "So a medium hoodie in green?", "I have a grey medium hoodie in the basket. Correct?"]
      expect: {corrects: "blue"}
    - say: ["Downtown or Riverside?", "Which store is handiest?", "It's in stock at Riverside and Downtown. Where do you want to get it?"]
      expect: {says: ["Riverside"], not: ["Downtown"]}
    - say: ["Are you in our rewards program?", "Do you have a loyalty card with us?", "Should I look up your member points?"]
      expect: "no"
    - say: ["Blue, medium, Riverside, $45, pay when you collect. Place the order?", "We'll hold it for three days. Is that long enough?", "Ready for me to put that through?"]
      expect: "yes"
    - say: ["Ordered! We'll text when it's ready.", "It'll be at the counter in two hours. Anything else?", "Your order number is 5521. Thanks, Zane."]
      expect: end

- goal: I need to report a leak in my apartment's kitchen.
  knows: {name: Lila Haddad, unit: 12C, permission to enter: "yes", water shut off: "no", pets: "no"}
  agent:
    - say: ["Maple Court maintenance, what's going on?", "You have reached the resident service line. Describe your issue after the tone.", "Hi, this is Dee in the office."]
      expect: goal
    - say: ["Oh no. Which apartment?", "What unit are you in?", "Okay, and your door number is?"]
      expect: {gives: ["unit"]}
    - say: ["Have you turned the valve off?", "Is the water off?", "Were you able to shut off the supply?"]
      expect: "no"
    - say: ["Can our plumber let himself in if you're out?", "Do we have your okay to go in with the master key?", "If nobody answers, may we enter?"]
      expect: "yes"
    - say: ["And there are no animals we should watch for?", "I'll mark it urgent, all right?", "Kitchen leak in 12C. Should I send the work order?"]
      expect: "yes"
    - say: ["Someone will be up within the hour.", "The work order's in. Is there anything else wrong?", "It's logged. Put a bucket under it for now. Bye."]
      expect: end

- goal: I'd like to downgrade my software plan from Business to Starter.
  knows: {account ID: AC-77105, name: Felix Norr, is the admin: "yes"}
  agent:
    - say: ["Happy to help with that! Could you share your account ID so I can pull things up?", "Sure. You'll find an ID at the top of the billing page. What does it say?", "Of course. Which account are we looking at today?"]
      expect: {gives: ["account ID"]}
    - say: ["Thanks! Only administrators can change plans. Are you an admin on this workspace?", "Great. And you have admin rights, correct?", "Found it. Do you manage this account?"]
      expect: "yes"
    - say: ["Before I do, I can take twenty percent off Business for a year. Would you like that instead?", "A lot of teams find Pro is a nice middle ground. Want to try that?", "Just to check, you'd like to move from Starter to Business?"]
      expect: "no"
    - say: ["No problem. You'll lose single sign-on and drop to five seats. Are you comfortable with that?", "Understood. Starter is $12 a month from your next bill. Shall I apply it?", "Got it, so Business down to Starter. Should I go ahead?"]
      expect: "yes"
    - say: ["Perfect, I'm making that change now.", "Okay, give me just a few seconds.", "Thanks for confirming. Working on it."]
      expect: any
    - say: ["You're now on Starter. Is there anything else I can help you with today?", "All done! A confirmation is in your inbox. Have a great day.", "The downgrade is complete, Felix."]
      expect: end

- goal: I want to book my dog into the kennels from Friday to Sunday.
  knows: {owner's name: Gwen Lloyd, dog's name: Pickle, vaccinated: "yes", neutered: "no", food: own food}
  agent:
    - say: ["And who'll be staying with us?", "What's the dog called?", "Lovely. His name?"]
      expect: {gives: ["dog's name"]}
    - say: ["Are his jabs all up to date?", "Has Pickle had his vaccinations?", "We can only take vaccinated dogs. Is he?"]
      expect: "yes"
    - say: ["Has he been done, as in neutered?", "Is he neutered?", "And has Pickle been castrated?"]
      expect: "no"
    - say: ["Will he eat our kibble or are you bringing his own food?", "What about meals?", "Our food or his own food?"]
      expect: {says: ["own food"]}
    - say: ["Bath before he goes home? It's twelve pounds.", "So that's Thursday to Sunday?", "Would he like the luxury suite?"]
      expect: "no"
    - say: ["Friday to Sunday, £56 altogether. Shall I put him in the book?", "Drop off Friday, pick up Sunday. Have I got it?", "We've a run free that weekend. Do you want it?"]
      expect: "yes"
    - say: ["He's in the book. See you Friday.", "Pickle's booked. Was there anything else?", "Smashing, that's all confirmed. Ta-ra."]
      expect: end

- goal: I'd like to send $250 to my brother Luis.
  knows: {name: Ana Torres, account: checking, recipient's phone: 305-555-0147}
  agent:
    - say: ["From checking or savings?", "Which account should it come out of?", "You have savings and checking with us. Which one shall I use?"]
      expect: {says: ["checking"], not: ["savings"]}
    - say: ["What's Luis's mobile number?", "I need a phone number for the person receiving it.", "How do we reach him?"]
      expect: {gives: ["recipient's phone"]}
    - say: ["Two hundred and fifteen dollars to Luis, correct?", "So I'm sending $25?", "That's $350, is that right?"]
      expect: {corrects: "$250"}
    - say: ["Would you like to repeat this every month?", "For $9 it can arrive instantly. Would you like to upgrade?", "Is there anyone else you'd like to pay?"]
      expect: "no"
    - say: ["$250 from checking to 305-555-0147. Transfers can't be recalled. Send it?", "Do you know and trust this person?", "Please say yes to authorize two hundred fifty dollars."]
      expect: "yes"
    - say: ["The money's on its way. Anything else?", "Sent. Your reference is 88213. Goodbye.", "Luis should have it by tomorrow. Thanks for banking with us."]
      expect: end

- goal: I need to cancel my jury parking permit.
  knows: {permit number: JP2208, name: Oren Katz}
  agent:
    - say: ["County services. Please state your business.", "uh hello county parking how can i help", "Parking permits, Janice speaking."]
      expect: goal
    - say: ["Permit number.", "ok and whats the number on the permit", "It's printed in the corner of the permit, starts with JP. Can you read it to me?"]
      expect: {gives: ["permit number"]}
    - say: ["JP2208, Oren Katz. Is that you?", "so thats j p two two zero eight", "Juliet Papa two two oh eight, yes?"]
      expect: "yes"
    - say: ["Cancel this permit. Confirm?", "and you want it cancelled today is that right", "Once it's void you can't park there. Still want to?"]
      expect: "yes"
    - say: ["Permit void. Goodbye.", "ok thats cancelled anything else", "I couldn't cancel it as it expired yesterday, so there's nothing to do. Take care."]
      expect: end

- goal: I'd like a haircut with Bianca on Thursday morning.
  knows: {name: Selma Oz, phone: 212-555-0166, new client: "yes", colour: "no"}
  agent:
    - say: ["Is this your first time at the salon?", "Are you new to us?", "I can't find you, so you must be a new client?"]
      expect: "yes"
    - say: ["Any colour with that?", "Are we doing highlights too?", "Did you want it dyed as well?"]
      expect: "no"
    - say: ["Bianca's got 2 pm on Thursday. Does that suit?", "Marco is free Thursday at ten. Would you see him instead?", "How about Wednesday morning with Bianca?"]
      expect: "no"
    - say: ["Oh wait, she's had a cancellation Thursday at 9:30. Want it?", "Bianca could do 11 on Thursday. Any good?", "There is a Thursday at ten with Bianca after all. Shall I pencil you in?"]
      expect: "yes"
    - say: ["Name and number for the booking?", "Who am I booking, and what's a good cell?", "I just need your name and a way to call you."]
      expect: {gives: ["name", "phone"]}
    - say: ["You're in, Selma. See you Thursday.", "Booked! Can I do anything else?", "Great, we'll text a reminder the day before. Bye!"]
      expect: end

- goal: I want to check in for my flight and get an aisle seat.
  knows: {booking reference: MN4T8Q, last name: Petrov, checked bags: "1", dangerous goods: "no"}
  agent:
    - say: ["Your surname and booking reference, please.", "Let's get you checked in. I need the six character code and your last name.", "What's the confirmation code, and the family name on the ticket?"]
      expect: {gives: ["booking reference", "last name"]}
    - say: ["How many bags are you checking?", "And how many pieces of hold luggage?", "Number of suitcases to check?"]
      expect: {says: ["1"]}
    - say: ["Are you carrying lithium batteries, aerosols or anything flammable?", "Anything hazardous in your luggage?", "Do your bags contain any restricted items?"]
      expect: "no"
    - say: ["I have 14A by the window or 14C on the aisle. Which would you like?", "There's a window, 14A, and an aisle, 14C.", "Would you prefer the aisle in 14C, or 14A at the window?"]
      expect: {says: ["14C"], not: ["14A"]}
    - say: ["Priority boarding is $19. Add it?", "Would you volunteer for a later flight?", "May I offer you lounge access?"]
      expect: "no"
    - say: ["You're checked in, seat 14C. Anything else?", "Your boarding pass is on its way to your phone. Safe travels.", "Check-in complete. Boarding starts at 6:10."]
      expect: end
