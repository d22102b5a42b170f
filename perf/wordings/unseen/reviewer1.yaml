# A language model which had not seen the caller wrote and labelled these scripts.
- goal: I need to book a dental cleaning on Thursday morning.
  knows: {name: Priya Raman, date of birth: "March 14, 1988", phone number: "415-555-0132"}
  agent:
    - say: ["Thanks for calling Maple Street Dental, this is Ava. How can I help you today?", "Maple Street Dental. What are you calling about?", "Good morning, you've reached Maple Street Dental. How may I be of assistance?", "Hi there! I'm Ava, the virtual receptionist at Maple Street Dental. I can help with scheduling, billing and more. What can I do for you?"]
      expect: goal
    - say: ["I'd be happy to set that up. Can I get your full name and date of birth?", "Name and date of birth, please.", "Certainly. So that I may locate your record, please give me your name, followed by your date of birth.", "You got it! Who am I speaking with, and when's your birthday?"]
      expect: {gives: [name, date of birth]}
    - say: ["Thanks, Priya. Give me just a second to look at the schedule.", "Checking availability.", "Thank you. Please bear with me while I consult the diary.", "Awesome, found you. Let me see what the hygienist has open."]
      expect: any
    - say: ["On Thursday I have 9:30 AM or 3:15 PM. Which works better for you?", "Two openings Thursday: 3:15 PM and 9:30 AM. Which one?", "We can offer you Thursday at 9:30 AM or, alternatively, at 3:15 PM. Which would you prefer?", "Okay, so Thursday there's a 3:15 PM, and there's also a 9:30 AM. Which should I grab?"]
      expect: {says: ["9:30"], not: ["3:15"]}
    - say: ["That's a cleaning this Thursday at 9:30 AM. Shall I go ahead and book it?", "Cleaning, Thursday, 9:30 AM. Correct?", "May I confirm that appointment for Thursday at 9:30 in the morning?", "Perfect, so I'll put you down for Thursday at 9:30. Sound good?"]
      expect: "yes"
    - say: ["You're all set for Thursday. Is there anything else I can help with?", "Booked. Anything else?", "Your appointment is confirmed. Thank you for calling, and goodbye.", "Done! We'll see you Thursday, Priya. Have a great day!"]
      expect: end

- goal: I lost my debit card and want to have it blocked.
  knows: {name: Marcus Oyelaran, last four digits of card: "0472", zip code: "60614"}
  agent:
    - say: ["Welcome to First Harbor Bank. In a few words, tell me why you're calling.", "First Harbor card services, Sam speaking. What can I do for you?", "Thank you for calling First Harbor. This call may be recorded for quality and training. How can I assist you?", "Hi, you're through to First Harbor. What's going on today?"]
      expect: goal
    - say: ["Please say the last four digits of the card.", "I'm sorry to hear that. What are the last four digits of the missing card?", "I understand, and we'll get that secured right away. Could you provide the final four digits of your card number?", "Oh no, let's get that sorted. Which card is it? Just the last four is fine."]
      expect: {gives: [last four digits of card]}
    - say: ["Now say your five-digit billing zip code.", "And for security, the zip code on the account?", "Thank you. To verify your identity, please confirm your billing zip code.", "Got it. What's the zip where we send your statements?"]
      expect: {gives: [zip code]}
    - say: ["I heard 60640. Is that right?", "That was 60640, correct?", "Thank you. I have your zip code as 60640. Is that accurate?", "Okay, zip code 60640, did I get that right?"]
      expect: {corrects: "60614"}
    - say: ["You're verified. To block the card ending 0472, say yes. Otherwise, say no.", "Thanks, that matches. Once it's blocked, the card can't be used again. Do you want me to go ahead?", "My apologies, and thank you. Do I have your authorization to block the card ending in 0472?", "There we go. I'm ready to block that card now. Okay with you?"]
      expect: "yes"
    - say: ["Your card has been blocked. If you're done, you can hang up now.", "It's blocked, and you won't be liable for any new charges. Anything else today?", "The card is now blocked. Is there any other matter I can assist you with?", "All done, nobody can use it now. Take care, Marcus!"]
      expect: end

- goal: I want to change my flight to Denver to Saturday.
  knows: {name: Helen Kowalski, confirmation code: QX7R2M}
  agent:
    - say: ["Thanks for calling Summit Air. What can I help you with today?", "Summit Air reservations. How can I help?", "Good afternoon, and welcome to Summit Air. What may I help you with?", "Hey, this is Sky from Summit Air. Tell me what you need and I'll do my best."]
      expect: goal
    - say: ["Sure. What's your six-character confirmation code?", "Confirmation code?", "Of course. May I have the booking reference shown on your itinerary?", "No problem! Do you have your confirmation number handy?"]
      expect: {gives: [confirmation code]}
    - say: ["Thanks. And could you spell your last name for me?", "Spell the passenger's last name, please.", "Thank you. Would you kindly spell your surname as it appears on the ticket?", "Great. How do you spell your last name?"]
      expect: {spells: Kowalski}
    - say: ["I don't see a frequent flyer number on this trip. Do you know yours?", "Frequent flyer number?", "And may I have your Summit Miles membership number, if you have it?", "Found it. What's your Summit Miles number? It's okay if you don't have it."]
      expect: unknown
    - say: ["That's fine. There's a Saturday flight to Denver at 11:05 AM with no change fee. Would you like me to move you to it?", "Not needed. Saturday, 11:05 AM to Denver, no extra cost. Make the change?", "That is quite all right. I can rebook you on Saturday's 11:05 departure to Denver free of charge. Shall I proceed?", "No worries! Good news, I can get you on Saturday at 11:05 for free. Want it?"]
      expect: "yes"
    - say: ["You're rebooked. Would you like to upgrade to first class for $289?", "Changed. Add trip insurance for $42?", "That has been changed. Might I also reserve a rental car in Denver for you, from $65 a day?", "Done! While I have you, any interest in a lounge pass for $59?"]
      expect: "no"
    - say: ["Okay. Your new itinerary is on its way by email. Anything else I can do?", "Understood. You're confirmed for Saturday. Goodbye.", "Very well. Thank you for choosing Summit Air, and have a pleasant flight.", "Totally fine. Will that be all for today?"]
      expect: end

- goal: I'd like to refill my lisinopril prescription and pick it up in the store.
  knows: {name: Walter Briggs, prescription number: "6620418", date of birth: "July 2, 1954"}
  agent:
    - say: ["Thank you for calling Greenleaf Pharmacy. For store hours, press 1. To refill a prescription, press 2. To speak to a pharmacist, press 3.", "Greenleaf Pharmacy. Press 1 if you are calling from a doctor's office. Press 2 for refills. Press 3 for vaccinations.", "Please listen carefully, as our menu has changed. For the photo counter, press 1. For prescription refills, press 2. For anything else, press 0.", "Welcome to Greenleaf. Need a refill? Press 2. Transferring from another pharmacy? Press 4. To hear this again, press 9."]
      expect: {keys: "2"}
    - say: ["Please say the seven-digit prescription number on your label.", "What's the Rx number?", "Refills. Please tell me your prescription number. You'll find it at the top left of the label.", "Okay, a refill. Go ahead and read me the number on the bottle."]
      expect: {gives: [prescription number]}
    - say: ["Now say the patient's date of birth.", "Date of birth?", "Thank you. For your privacy, I need to verify your date of birth.", "Thanks. And when were you born?"]
      expect: {gives: [date of birth]}
    - say: ["I found lisinopril, 10 milligrams. Is this the one you want to refill?", "Lisinopril for Walter Briggs, right?", "That prescription is for lisinopril and has two refills remaining. Would you like to order one now?", "Looks like that's your lisinopril. Do I have the right one?"]
      expect: "yes"
    - say: ["Would you like pickup or delivery?", "Delivery or pickup?", "Will that be for pickup at the store, or would you prefer home delivery?", "We can do delivery, or you can pick it up. What works for you?"]
      expect: {says: [pick], not: [delivery]}
    - say: ["Your refill will be ready after 4 PM today. Goodbye.", "Ready at four. Anything else?", "Your order has been placed and will be at the counter by 4 PM. Thank you for calling Greenleaf Pharmacy.", "Great, it'll be waiting for you at four. Need anything else today?"]
      expect: end

- goal: I missed a parcel and would like it redelivered on Friday.
  knows: {name: Fiona Gallagher, tracking number: PD48213907, postcode: LS6 2QT}
  agent:
    - say: ["Hello, you're through to ParcelDirect. How can I help?", "ParcelDirect. What's your call regarding?", "Good morning, ParcelDirect customer care. Please tell me briefly what you need.", "Hiya, it's Ellie at ParcelDirect. What can I do for you today?"]
      expect: goal
    - say: ["Sorry we missed you. Could I take the tracking number from the card we left?", "Tracking number, please.", "Certainly. Please read out your parcel's tracking reference, including any letters.", "Ah, no bother. Have you got the tracking number there?"]
      expect: {gives: [tracking number]}
    - say: ["Thanks. And the postcode it's going to?", "Delivery postcode?", "Thank you. For security, would you confirm the postcode of the delivery address?", "Lovely. And whereabouts are you, what's your postcode?"]
      expect: {gives: [postcode]}
    - say: ["One moment while I find that for you.", "Looking that up.", "Please hold the line whilst I check with the depot.", "Brilliant, bear with me two ticks."]
      expect: any
    - say: ["Right, it's at our Leeds depot. I'll send it out again on Monday, is that right?", "Found. Redelivery on Monday. Correct?", "Thank you for holding. I have you down for redelivery on Monday. Is that correct?", "Got it here. So it was Monday you wanted, yeah?"]
      expect: {corrects: Friday}
    - say: ["Sorry about that. Friday, between 8 and 6. Shall I book it?", "Friday. Confirm?", "I do apologise. That is Friday, to the same address. Are you happy for me to arrange that?", "Oops, my mistake. Friday it is, then. All right?"]
      expect: "yes"
    - say: ["That's booked for Friday. Is there anything else I can help with?", "Confirmed. Goodbye.", "Your redelivery has been arranged. Thank you for calling ParcelDirect.", "All sorted for you. Was that everything?"]
      expect: end

- goal: I want to report a power outage at my house.
  knows: {name: Luis Carrillo, address: 482 Alder Lane, phone number: "503-555-0177"}
  agent:
    - say: ["Cascade Power. If you see a downed line, stay clear and call 911. Otherwise, tell me how I can help.", "Cascade Power, how can I help?", "Thank you for calling Cascade Power. You can say things like pay my bill, or start service. What would you like to do?", "Hi, this is the Cascade Power virtual assistant. What brings you to us today?"]
      expect: goal
    - say: ["I can take that report. What's the account number on your bill?", "Account number?", "Okay, an outage. Please say your ten-digit account number, or say I don't have it.", "Sorry you're in the dark! Do you happen to know your account number?"]
      expect: unknown
    - say: ["That's okay. What's the street address where the power is out?", "Service address, then.", "We can do it another way. Please say the house number and street name.", "No problem, I can find you by address. Where do you live?"]
      expect: {gives: [address]}
    - say: ["I have 482 Alder Lane. Is that correct?", "482 Alder Lane?", "You said 482 Alder Lane. If that's right, say yes.", "So that's 482 Alder Lane, right?"]
      expect: "yes"
    - say: ["What's the best number for the crew to reach you on?", "Callback number?", "Please say a phone number where we can contact you with updates, starting with the area code.", "And if we need to call you back, what number should we use?"]
      expect: {gives: [phone number]}
    - say: ["Your report is in. We expect power back by 7 PM. Anything else?", "Reported. Crew's on the way. Goodbye.", "Thank you. Your outage has been recorded, and no further action is needed. You may now hang up.", "Thanks, Luis. A crew's already headed your way. Stay safe, and bye for now."]
      expect: end

- goal: I'd like to reserve a table for 4 on Saturday at 7 pm.
  knows: {name: Tom Nguyen, party size: "4", phone number: "212-555-0148"}
  agent:
    - say: ["Buonasera, Trattoria Lucia! How can I help you?", "Lucia's, what can I do for you?", "Good evening, thank you for calling Trattoria Lucia. How may I assist?", "Hi! You've reached Lucia's. I'm the AI host, and I can take reservations or answer questions. What do you need?"]
      expect: goal
    - say: ["Wonderful. And how many will be joining us, again?", "Sorry, for how many?", "With pleasure. Would you remind me of the number of guests in your party?", "Love it. Just so I've got it, how many people?"]
      expect: {gives: [party size]}
    - say: ["We do have room. What name should I put it under?", "Got a table. Name?", "We have a table available. In whose name shall I make the reservation?", "You're in luck! Who's the reservation for?"]
      expect: {gives: [name]}
    - say: ["And a phone number in case anything changes?", "Phone?", "Thank you, Mr. Nguyen. May I also have a contact telephone number?", "Thanks, Tom. What's a good cell for you?"]
      expect: {gives: [phone number]}
    - say: ["So that's a table for 4 on Sunday at 7 pm. Is that all correct?", "Nguyen, party of 4, Sunday at 7. Right?", "Allow me to read that back: four guests, Sunday evening at seven. Have I got that right?", "Okay, I've got 4 of you coming in Sunday at 7. Look good?"]
      expect: {corrects: Saturday}
    - say: ["Scusi! Saturday at 7 for 4, all booked. Anything else for you?", "Fixed, Saturday at 7. See you then. Bye.", "I beg your pardon. It is now reserved for Saturday at seven. We look forward to welcoming you. Goodbye.", "Good catch! You're booked for Saturday. Anything else I can do?"]
      expect: end

- goal: I'm calling to check the status of my car insurance claim.
  knows: {name: Aisha Bello, claim number: CL-902114, policy number: "PA5530871"}
  agent:
    - say: ["Thank you for calling Northgate Insurance. How can I help you today?", "Northgate claims. Go ahead.", "You have reached Northgate Insurance. Please state the reason for your call.", "Hi, I'm Nora with Northgate. I'm an automated assistant, but you can talk to me normally. What's up?"]
      expect: goal
    - say: ["I can look into that. What's your claim number?", "Claim number, please.", "Please provide the reference that was issued when you filed the claim.", "Sure thing. I'll just need the claim number. It starts with C L."]
      expect: {gives: [claim number]}
    - say: ["Thanks. To protect your information, can you verify your name and policy number?", "Policy number and full name.", "Before I may discuss the claim, I require the policyholder's name and the policy number.", "Got it. Two quick security things: what's your name? And what's your policy number?"]
      expect: {gives: [name, policy number]}
    - say: ["Thank you, Aisha. I'm pulling up the adjuster's notes now.", "One moment.", "You have been verified. Kindly remain on the line while I retrieve the file.", "Perfect, that all matches. Hang tight, this'll take a few seconds."]
      expect: any
    - say: ["Your claim was approved, and payment goes out Monday. While I have you, would you like a quote for home insurance?", "Approved. Payment Monday. Want to add roadside cover for $9 a month?", "The claim has been approved and will be paid on Monday. Would you be interested in speaking with an advisor about life insurance?", "Great news, it's approved and you'll be paid Monday! By the way, we now do pet insurance. Should I start a quote?"]
      expect: "no"
    - say: ["No problem. Is there anything else I can help you with?", "Okay. That all?", "Understood. Thank you for insuring with Northgate. Goodbye.", "Fair enough! If there's nothing else, have a wonderful day."]
      expect: end

- goal: I'd like to book my car in for an MOT on Wednesday. Just the MOT.
  knows: {name: Gareth Pugh, registration: CV19 KLM, mobile number: "07700 900314"}
  agent:
    - say: ["Morning, Hilltop Motors. How can I help?", "Hilltop Motors. What do you need?", "Thank you for calling the Hilltop Motors service department. How may I help you?", "All right there, Hilltop Motors, what can we do you for?"]
      expect: goal
    - say: ["No problem. What's the registration?", "Reg?", "Certainly. Could I take the vehicle's registration number, please?", "Yep, can do. What's your number plate, mate?"]
      expect: {gives: [registration]}
    - say: ["Thanks. Would you like a full service at the same time? It's £169.", "Add a service for £169?", "Thank you. Many customers combine the test with an annual service at £169. Shall I include that?", "Ta. Fancy getting the air con regassed while it's in? Sixty quid."]
      expect: "no"
    - say: ["Just the MOT, then. I've got Tuesday, Wednesday or Friday. Which day was it?", "Fine. Tuesday, Wednesday or Friday?", "Very good. We have slots on Tuesday, Wednesday and Friday. Which day would suit?", "No worries. We've space Tuesday, Wednesday and Friday, so which is best?"]
      expect: {says: [Wednesday], not: [Tuesday, Friday]}
    - say: ["And can I take your name and a mobile?", "Name and mobile number.", "Lastly, may I have your name and a number on which we can reach you?", "Smashing. Who's it for, and what's your mobile so we can ring when it's done?"]
      expect: {gives: [name, mobile number]}
    - say: ["You're booked for Wednesday. Drop it off any time from eight. Anything else?", "Booked, Wednesday. Bye.", "Your MOT is confirmed for Wednesday. Will there be anything further?", "That's you in the book, Gareth. See you Wednesday, cheers!"]
      expect: end

- goal: My home internet is down and I want a technician to come out.
  knows: {name: Joanna Fisk, account number: "88410293", address: 17 Juniper Court}
  agent:
    - say: ["Welcome to Brightlink. For billing, press 1. For new service, press 2. For technical support, press 3.", "Brightlink. Sales, press 1. Payments, press 2. Faults and repairs, press 3.", "If you're moving, press 1. If you have a question about your bill, press 2. If your service isn't working, press 3.", "Thanks for calling Brightlink! Press 3 for help with an internet or TV problem, or press 4 to upgrade your plan."]
      expect: {keys: "3"}
    - say: ["Tech support, this is Max. Can I have your account number?", "Say your account number.", "Please tell me the eight-digit account number printed on your statement.", "Let's get you back online. First off, what's the account number?"]
      expect: {gives: [account number]}
    - say: ["Thanks. Am I speaking with Joanna Fisk?", "Is this Joanna Fisk?", "The account is in the name of Joanna Fisk. Is that you?", "Got it. And you're Joanna, right?"]
      expect: "yes"
    - say: ["Could you read me the serial number of your modem?", "Modem serial number?", "Do you know the MAC address of your router? If so, please say it now.", "Do you know which model of router you've got?"]
      expect: unknown
    - say: ["That's all right, I'll test the line from here. It takes about twenty seconds.", "Skipping that. Running a line test. Stay on the line.", "That is not a problem. I am now testing your connection. Please do not hang up.", "No biggie. I'm going to ping your equipment real quick, so you might hear a little silence."]
      expect: any
    - say: ["There's a fault on the line. I can have a technician there tomorrow morning at no charge. Should I schedule that?", "Line fault found. Book a technician for tomorrow?", "The test shows that a visit is required. The earliest is tomorrow between 8 and 12. Would you like that appointment?", "Yeah, no signal at all. How about I send someone out first thing tomorrow?"]
      expect: "yes"
    - say: ["It's scheduled. Is there anything else I can do for you?", "Booked. Goodbye.", "Your appointment is set. Thank you for being a Brightlink customer.", "You're on the calendar! Did you need anything else?"]
      expect: end

- goal: I need to cancel my hotel reservation for June 12.
  knows: {name: Robert Achebe, confirmation number: "7731905", email: r.achebe@example.com}
  agent:
    - say: ["Thank you for calling the Lakeview Grand. How may I assist you?", "Lakeview Grand reservations, how can I help?", "It's a beautiful day at the Lakeview Grand! This is Claire. What can I do for you?", "Lakeview Grand. Please tell me what you're calling about."]
      expect: goal
    - say: ["Certainly. May I have your confirmation number?", "Okay. Confirmation number?", "Oh, we're sorry to miss you! If you could read me the number from your confirmation email, I'll pull it right up.", "To find your reservation, I need the confirmation number."]
      expect: {gives: [confirmation number]}
    - say: ["And the name of the guest, please?", "Name on the booking?", "Thank you so much. And who do I have the pleasure of speaking with?", "Please say the first and last name on the reservation."]
      expect: {gives: [name]}
    - say: ["I see one night on June 12. Rather than cancelling, would you like to move it to another date?", "Found it. Do you want to rebook for July instead?", "There you are! Before I cancel, I could take ten percent off if you'd like to keep the stay. Would you like to keep it?", "Reservation found. Would you like to postpone your stay instead of cancelling?"]
      expect: "no"
    - say: ["Very well. There is no fee. Shall I cancel the reservation?", "Okay. Cancel June 12, full refund. Yes?", "I completely understand. So just to be sure, you'd like me to cancel June 12?", "This will cancel your reservation and cannot be undone. Are you sure?"]
      expect: "yes"
    - say: ["It is cancelled. To which email address should I send the confirmation?", "Done. Email for the receipt?", "All taken care of. Where should I email your cancellation notice?", "Cancelled. Please say your email address to receive a record."]
      expect: {gives: [email]}
    - say: ["That has been sent. May I assist with anything else?", "Sent. Anything else?", "It's on its way. We hope to see you another time, Mr. Achebe. Bye now!", "Thank you. Your request is complete. Goodbye."]
      expect: end

- goal: My recycling bin wasn't collected and I'd like someone to come and empty it.
  knows: {name: Margaret Ellison, address: 23 Orchard Road, postcode: BS7 8NW}
  agent:
    - say: ["You're through to Westbury Council. What do you need help with today?", "Westbury Council, how can I help?", "Welcome to Westbury Borough Council. Calls are recorded. Please describe your enquiry.", "Hello, I'm the council's digital assistant. What is it you're ringing about?"]
      expect: goal
    - say: ["Sorry about that. Could I take your postcode and the first line of your address?", "Address and postcode, please.", "I can log a missed collection. Please give the address of the property, including the postcode.", "Oh dear, sorry. What's your address, and the postcode too?"]
      expect: {gives: [address, postcode]}
    - say: ["That's 33 Orchard Road, is it?", "33 Orchard Road. Correct?", "I have the property as 33 Orchard Road. Please confirm that this is correct.", "Let me just check I heard you properly. Was that 33 Orchard Road?"]
      expect: {corrects: 23 Orchard Road}
    - say: ["Thanks, number 23. And was it general waste, recycling or garden waste?", "Amended. Which bin: garden, recycling or general?", "I have corrected that. Does this concern your recycling, your general waste or your garden waste?", "Sorry, 23. Now, which one did they miss, the general bin, the garden bin or the recycling?"]
      expect: {says: [recycling], not: [garden, general]}
    - say: ["The crew can come back tomorrow. Would you like me to request that?", "Book a return collection for tomorrow?", "A return visit can be made within two working days. Do you wish me to arrange one?", "I can get the lorry to pop back tomorrow, if that's any good?"]
      expect: "yes"
    - say: ["That's logged, so please leave the bin out. Anything else today?", "Logged. Leave it at the kerb. Goodbye.", "Your request has been passed to the waste team. Thank you for contacting Westbury Council.", "Lovely, that's done. Is that everything for you?"]
      expect: end

- goal: I want to book a rabies vaccination for my dog.
  knows: {name: Carla Jensen, pet name: Biscuit, phone number: "612-555-0109"}
  agent:
    - say: ["Paws and Claws Veterinary, how can I help you?", "Vet's office. What do you need today?", "Thank you for calling Paws and Claws. If this is an emergency, please come straight in. Otherwise, how may I help?", "Hi there, Paws and Claws! What can we do for you and your furry friend?"]
      expect: goal
    - say: ["Of course. What's your dog's name?", "Pet's name?", "Certainly. What is the name of the animal we will be seeing?", "Aw, sure! And what's your pup called?"]
      expect: {gives: [pet name]}
    - say: ["And your own name?", "Owner's name?", "Thank you. And your full name, please?", "Biscuit, that's adorable. And what's your name?"]
      expect: {gives: [name]}
    - say: ["Do you know Biscuit's microchip number?", "Date of the last rabies shot?", "Could you tell me the number on the current rabies tag?", "Any idea how much Biscuit weighs these days?"]
      expect: unknown
    - say: ["That's okay, we'll check when you come in. Our next opening is Monday at 10. Does that work?", "Fine. Monday at 10 is open. Take it?", "We can establish that at the visit. Would Monday at 10 AM be convenient?", "No worries, we'll find out here. I could squeeze you in Monday at 10. How's that sound?"]
      expect: "yes"
    - say: ["Biscuit's booked for Monday at 10. Anything else I can help with?", "Booked. See you Monday.", "The appointment is confirmed. Please keep your dog on a leash in the waiting room. Goodbye.", "Yay, all set! Give Biscuit a pat from us. Bye!"]
      expect: end

- goal: I'd like to return a pair of boots for a refund because they are too small.
  knows: {name: Devon Clarke, order number: "W1049773", email: devon.clarke@example.com}
  agent:
    - say: ["Thanks for calling Trailhead Outfitters. What can I help you with?", "Trailhead support. How can I help?", "Welcome to Trailhead Outfitters customer service. What is the reason for your call today?", "Hey! Riley here at Trailhead. What can I help you out with?"]
      expect: goal
    - say: ["I can help with that return. What's the order number?", "Order number?", "Please provide your order number, which appears on the packing slip.", "Bummer! Let's fix it. Can you read me your order number?"]
      expect: {gives: [order number]}
    - say: ["I see the boots. What's the reason for the return?", "Reason for return?", "Thank you. For our records, why are you returning the item?", "Found 'em. Remind me, what was wrong with them?"]
      expect: {says: [small]}
    - say: ["Would you prefer a refund or store credit?", "Store credit or refund?", "We can issue either store credit or a refund to your original payment method. Which do you prefer?", "Gotcha. Are you after a refund, or would you rather have store credit?"]
      expect: {says: [refund], not: [store credit]}
    - say: ["I'll send the label to devon.clarke@example.com. Is that still a good address?", "Label goes to devon.clarke@example.com. OK?", "The email we have on file is devon.clarke@example.com. May I send the prepaid label there?", "Cool. Is devon.clarke@example.com still your email?"]
      expect: "yes"
    - say: ["Sent. You'll be refunded within five days of us getting the boots. Anything else?", "Label sent. Goodbye.", "Your return has been authorized. Do you require any further assistance?", "It's in your inbox! Thanks for shopping with us, and happy trails."]
      expect: end

- goal: I need a taxi to the airport at 6:15 am tomorrow.
  knows: {name: Sunil Mehta, pickup address: 9 Canal Street, number of passengers: "2"}
  agent:
    - say: ["City Cabs, how can I help?", "City Cabs. Go ahead, caller.", "Good evening, City Cabs bookings. What may I arrange for you?", "Hiya, City Cabs. What are you after?"]
      expect: goal
    - say: ["Sure. Where are we picking you up from?", "From where?", "Certainly. At what address should the driver collect you?", "Yep, no problem. Where's the pickup?"]
      expect: {gives: [pickup address]}
    - say: ["How many passengers, and what name is it?", "Name and number of passengers?", "May I take your name, and the number of people travelling?", "And how many of you are there? Oh, and I'll need a name as well."]
      expect: {gives: [name, number of passengers]}
    - say: ["So that's 9 Canal Street to the airport at 6:50 am. Is that right?", "Airport, tomorrow, 6:50 am. Correct?", "To confirm, the car will arrive at 6:50 am tomorrow. Is that the time you requested?", "Right, I've got you down for 6:50 in the morning, yeah?"]
      expect: {corrects: "6:15"}
    - say: ["Sorry, 6:15 am. Shall I confirm the booking?", "6:15 am. Book it?", "My apologies. That is now 6:15 am. Is everything else in order, and may I book it?", "Ah, quarter past six, got you. Happy for me to put that through?"]
      expect: "yes"
    - say: ["Booked. The driver will text when he's outside. Anything else?", "Booked. Bye.", "Your car is reserved. We wish you a pleasant journey. Goodbye.", "Sorted. See you bright and early, ta-ra!"]
      expect: end
