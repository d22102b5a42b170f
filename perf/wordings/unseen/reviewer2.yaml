# A language model which had not seen the caller wrote and labelled these scripts.
- goal: I want to cancel my gym membership because I am moving away.
  knows: {name: Tasha Whitfield, member ID: "M204481", date of birth: "November 9, 1992"}
  agent:
    - say: ["Hey, thanks for calling IronWorks Fitness! What can I do for you?", "IronWorks member services. How can I help?", "Thank you for calling IronWorks Fitness. Please describe what you need, and I will assist.", "Hi, it's Jordan, the IronWorks assistant. What's on your mind?"]
      expect: goal
    - say: ["Sorry to see you go! What's your member ID? It's on the back of your key tag.", "Member ID, please.", "I can process that request. Kindly state your membership number.", "Okay, I can help with that. Let's start with your member number."]
      expect: {gives: [member ID]}
    - say: ["Thanks, Tasha. Mind telling me why you're leaving?", "Reason for cancelling?", "Thank you. May I ask what has prompted the cancellation?", "Got your account. I have to put down a reason, so what should I say?"]
      expect: {says: [moving]}
    - say: ["Makes sense. Would you want to freeze it for $10 a month instead?", "We can pause it instead for $10 a month. Interested?", "I understand. Would you consider keeping your membership at half price for three months?", "Gotcha. We do have an online-only plan for $15 a month. Want to switch to that instead?"]
      expect: "no"
    - say: ["Okay! So I'll end your membership at the close of this month. Good to go?", "Cancel effective the 31st. Confirm?", "Very well. Please confirm that you wish to terminate your membership.", "No problem. Last check before I hit the button: you definitely want to cancel?"]
      expect: "yes"
    - say: ["It's cancelled, no more charges. Good luck with the move! Bye!", "Cancelled. Anything else?", "Your membership has been terminated. Is there anything further I may do for you?", "That's done. Thanks for training with us, Tasha. Take care."]
      expect: end

- goal: I'd like to give a gas meter reading.
  knows: {name: Alan Prescott, account number: "30017745", meter reading: "04826", postcode: NG5 1AB}
  agent:
    - say: ["Welcome to Albion Energy. If you can smell gas, press 1. To make a payment, press 2. To give a meter reading, press 4.", "Albion Energy. For bills, press 2. For moving home, press 3. For meter readings, press 4.", "Please choose from the following options. Press 2 to top up, press 3 to change tariff, or press 4 to submit a reading.", "Hello, and thanks for ringing Albion. Got a meter reading for us? Press 4. For everything else, press 5."]
      expect: {keys: "4"}
    - say: ["Please say your account number.", "Account number?", "Thank you. What is your eight-digit customer account number?", "Great. First I need your account number. It's at the top of your bill."]
      expect: {gives: [account number]}
    - say: ["Is this reading for gas or electricity?", "Electricity or gas?", "You have two supplies with us. Which is the reading for, electricity or gas?", "Thanks. And which meter are we doing today, the gas or the electric?"]
      expect: {says: [gas], not: [electricity]}
    - say: ["Please read the numbers on the meter from left to right, ignoring any in red.", "What's the reading?", "Please state the reading now, including any zeros at the start.", "Okay, ready when you are. What does the meter say?"]
      expect: {gives: [meter reading]}
    - say: ["I heard 0 4 8 2 6. Is that right?", "04826. Correct?", "The reading you gave was zero, four, eight, two, six. Is this correct?", "So that's 04826, have I got that?"]
      expect: "yes"
    - say: ["Thanks, your reading has been saved. Goodbye.", "Saved. Anything else?", "Your reading has been accepted and will appear on your next statement. You may now hang up.", "Lovely, that's on your account. Need a hand with anything else?"]
      expect: end

- goal: I'd like to order a large pepperoni pizza for delivery, nothing else.
  knows: {name: Mike Donnelly, address: 1530 Fulton Avenue, phone number: "718-555-0163"}
  agent:
    - say: ["Sal's Pizza, what can I get you?", "Sal's. Go ahead.", "Thank you for calling Sal's Pizzeria. What would you like to order?", "Hey hey, welcome to Sal's! What are we having tonight?"]
      expect: goal
    - say: ["Sure. What size was that, small, medium or large?", "Size?", "Certainly. That comes in small, medium and large. Which size would you like?", "Great choice. Did you say medium or large?"]
      expect: {says: [large], not: [medium, small]}
    - say: ["Want to add garlic knots for $4.99?", "Any drinks with that?", "Would you care to add a dessert or a side to your order?", "You know what goes great with that? Our wings. Can I throw in six for seven bucks?"]
      expect: "no"
    - say: ["Okay. Where's it going?", "Address?", "Very good. What is the delivery address?", "Just the pie, you got it. Where should we bring it?"]
      expect: {gives: [address]}
    - say: ["And a number for the driver to call?", "Phone number?", "Please give me a telephone number in case the driver needs to reach you.", "Cool, and your phone, just in case we can't find the door?"]
      expect: {gives: [phone number]}
    - say: ["One large pepperoni to 1530 Fulton Avenue, $18.50 at the door. Should I send it through?", "Large pepperoni, delivery, $18.50. Good?", "I have one large pepperoni pizza for delivery, totaling $18.50. Is your order correct?", "Alright, large pepperoni, headed to Fulton Avenue, eighteen fifty. We good?"]
      expect: "yes"
    - say: ["It'll be about 35 minutes. Thanks, bye!", "Thirty-five minutes. Bye.", "Your order has been placed. Thank you for choosing Sal's.", "It's going in the oven now. Enjoy, and have a good night!"]
      expect: end

- goal: I need to move my eye test from Monday to Friday.
  knows: {name: Niamh Doherty, date of birth: "22 August 1979"}
  agent:
    - say: ["Good afternoon, Clearview Opticians. How can I help?", "Clearview Opticians, what's it regarding?", "Thank you for telephoning Clearview Opticians. How may I be of service?", "Hello, Clearview, Poppy speaking. What can I do for you?"]
      expect: goal
    - say: ["Of course. Can I take your name?", "Your name?", "By all means. Might I ask who is calling?", "Yes, that's no trouble. What name's it under?"]
      expect: {gives: [name]}
    - say: ["Sorry, could you spell the first name for me?", "Spell your first name, please.", "I should like to be sure I have it right. Would you spell your first name, letter by letter?", "Ooh, how are you spelling your first name?"]
      expect: {spells: Niamh}
    - say: ["Thanks. And your date of birth?", "And date of birth.", "Thank you. We have two patients of that name, so may I have your date of birth?", "Lovely. Can you just confirm your date of birth for me?"]
      expect: {gives: [date of birth]}
    - say: ["I can see Monday's appointment. I've a space on Thursday and one on Friday. Which would you like?", "Thursday or Friday available. Which?", "The optometrist is free on Friday at two, or on Thursday at eleven. Which is more convenient?", "There you are. Now I could do Thursday morning or Friday afternoon, whichever you fancy."]
      expect: {says: [Friday], not: [Thursday]}
    - say: ["So I'll release Monday and book you in on Friday at two. Is that okay?", "Cancel Monday, book Friday at two?", "You would be giving up Monday's appointment in favour of Friday at two. Are you content with that?", "Friday at two instead of Monday, then. That all right for you?"]
      expect: "yes"
    - say: ["That's changed. Do bring your current glasses. Anything else?", "Moved. Goodbye.", "The change has been made. Was there anything else this afternoon?", "All done, Niamh. See you Friday. Bye for now!"]
      expect: end

- goal: I want to dispute a charge of $84.20 on my credit card.
  knows: {name: Eleanor Voss, last four digits of card: "9031", merchant: QuickMart, amount: "$84.20"}
  agent:
    - say: ["Thanks for calling Meridian Card. How can I help you today?", "Meridian Card. Say the reason for your call.", "Welcome to Meridian cardmember services. Your call may be monitored. What may I do for you?", "Hi, I'm Mia, Meridian's AI assistant. I can handle most things a person can. What do you need?"]
      expect: goal
    - say: ["I can open a dispute. Can I have your name and the last four of the card?", "Last four digits of the card, and your name.", "Certainly. Please state your name as it appears on the card, along with its last four digits.", "Let's look into it together. What's your full name, and what does the card number end in?"]
      expect: {gives: [name, last four digits of card]}
    - say: ["Thank you. Which merchant is the charge from?", "Merchant name?", "Thank you, Ms. Voss. What business is listed next to the transaction?", "Thanks, Eleanor. Who was it that charged you?"]
      expect: {gives: [merchant]}
    - say: ["Okay, a QuickMart charge for $48.20. Is that the one?", "QuickMart, $48.20. Correct?", "I have noted the disputed amount as $48.20. Is that correct?", "So we're disputing $48.20 at QuickMart, right?"]
      expect: {corrects: "84.20"}
    - say: ["Sorry, $84.20, I see it now. Please hold while I file this.", "Updated to $84.20. Filing now.", "I apologize for the error. I will place you on a brief hold while I submit the dispute.", "Thanks for catching that! Give me a moment to get the paperwork in."]
      expect: any
    - say: ["The dispute is open, and you'll see a temporary credit in two days. Anything else?", "Dispute filed. Goodbye.", "Thank you for holding. Your dispute has been submitted. I wish you a good day.", "And it's filed! You don't have to pay that amount while we investigate. Can I help with anything else?"]
      expect: end

- goal: My kitchen sink is leaking and I need a plumber today.
  knows: {name: Greg Halvorsen, address: 76 Birchwood Drive, phone number: "651-555-0120"}
  agent:
    - say: ["Rapid Rooter Plumbing, how can we help?", "Rapid Rooter. What's the problem?", "You have reached the Rapid Rooter dispatch line. Please describe the issue.", "Hi, Rapid Rooter, this is Deb. What's going on over there?"]
      expect: goal
    - say: ["Sorry to hear that. What's the address of the property?", "Where are you located?", "Understood. At what address is service required?", "Oh, that's no fun. Where am I sending the truck?"]
      expect: {gives: [address]}
    - say: ["Do you know what brand the faucet is?", "Make of the garbage disposal?", "Are you able to tell me the year the plumbing was installed?", "You wouldn't happen to know what size the pipe is under there, would you?"]
      expect: unknown
    - say: ["That's fine. I can have someone there today or tomorrow. Which do you want?", "Okay. Today or tomorrow?", "The technician will check on arrival. We have availability tomorrow morning or later today. Which do you prefer?", "Didn't think so, no worries. Do you want us out today, or is tomorrow better?"]
      expect: {says: [today], not: [tomorrow]}
    - say: ["We'll be there between 2 and 4. Can I get your name and a callback number?", "Two to four. Name and phone?", "The arrival window is 2 to 4 PM. Please leave your name and telephone number for the technician.", "Okay, Kyle can come between 2 and 4. Who should he ask for, and what number can he call?"]
      expect: {gives: [name, phone number]}
    - say: ["You're on the schedule. Anything else I can do for you?", "Dispatched. Bye.", "Your service call is confirmed. Thank you for choosing Rapid Rooter.", "Got it, Greg. Stick a bucket under it and we'll see you soon. Bye now."]
      expect: end

- goal: I'd like to buy a single train ticket from York to Edinburgh for Sunday, in standard class.
  knows: {name: Callum Reid, email: callum.reid@example.org}
  agent:
    - say: ["Welcome to Northern Coast Rail telesales. How can I help?", "Northern Coast Rail. What do you need?", "Good day. You have reached Northern Coast Rail. Please tell me how I can help you.", "Hi there, Northern Coast Rail. What can I sort out for you?"]
      expect: goal
    - say: ["Is that a single or a return?", "Single or return?", "Do you require a return ticket, or a single?", "Grand. Just a single, or did you want a return?"]
      expect: {says: [single], not: [return]}
    - say: ["And which day are you travelling?", "Day of travel?", "On what day do you intend to make the journey?", "And when is it you're heading up?"]
      expect: {says: [Sunday]}
    - say: ["Standard is £41. Would you like to upgrade to first class for another £35?", "£41. First class for £76 instead?", "The standard fare is £41. May I interest you in first class, at a supplement of £35?", "That's £41. Fancy treating yourself to first class for £35 more?"]
      expect: "no"
    - say: ["So, one standard single, York to Edinburgh, on Sunday. Is that all correct?", "York to Edinburgh, Sunday, standard single. Right?", "I shall reserve a standard single from York to Edinburgh for Sunday. Please say yes to continue.", "Standard it is. York to Edinburgh, Sunday, one way. Have I got all that?"]
      expect: "yes"
    - say: ["I'll send you a secure payment link. What's your email address?", "Email for the payment link?", "Payment is taken online. Please give the email address to which the link should be sent.", "Brill. Give us your email and I'll ping over a link to pay."]
      expect: {gives: [email]}
    - say: ["That's sent, and the fare's held for an hour. Anything else?", "Link sent. Goodbye.", "The link has been sent. Thank you for travelling with Northern Coast Rail.", "That's with you now. Have a good trip, cheerio!"]
      expect: end

- goal: I want to renew a library book.
  knows: {name: Ruth Abernathy, library card number: "0029184", book title: Middlemarch}
  agent:
    - say: ["Eastfield Public Library. How can I help you?", "Library circulation desk, what do you need?", "Thank you for calling Eastfield Public Library. We are open until eight tonight. How may I help?", "Hello! This is Page, the library's phone helper. What can I do for you today?"]
      expect: goal
    - say: ["Sure. What's your library card number?", "Card number?", "Please read the number beneath the barcode on your library card.", "Happy to! Can you grab your library card and tell me the number?"]
      expect: {gives: [library card number]}
    - say: ["You have three items out. Which title would you like to renew?", "Which book?", "Thank you. What is the title of the item you wish to renew?", "Hi, Ruth! Looks like you've got a few books checked out. Which one needs more time?"]
      expect: {gives: [book title]}
    - say: ["Let me make sure nobody's waiting for it.", "Checking for holds.", "One moment, please, while I see whether it is eligible.", "Oh, that's a long one, I don't blame you. Just a sec."]
      expect: any
    - say: ["No holds on it. Shall I renew it for three more weeks?", "Eligible. Renew for three weeks?", "Middlemarch may be renewed until May 6. Would you like me to do so?", "Good news, no one's in line for it. Want me to give you another three weeks?"]
      expect: "yes"
    - say: ["It's now due May 6. Anything else?", "Renewed. Due May 6. Goodbye.", "Your loan has been extended. Is there something else I can help you with?", "Done and done. Happy reading!"]
      expect: end

- goal: I'm calling to report that my son is sick and will be absent from school today.
  knows: {name: Monica Alvarez, student name: Diego Alvarez, grade: 5th grade}
  agent:
    - say: ["You've reached Lincoln Elementary. To report an absence, press 1. For the nurse, press 2. For the front office, press 0.", "Lincoln Elementary. Attendance, press 1. Transportation, press 2. Cafeteria, press 3.", "Thank you for calling Lincoln Elementary. If your child will be late or absent today, please press 1. For enrollment, please press 5.", "Good morning, Lincoln Lions! Press 1 for the attendance line, or press 2 for after-school care."]
      expect: {keys: "1"}
    - say: ["What's the student's name?", "Student's first and last name?", "Please state the full name of your child.", "Okay! Who's going to be out today?"]
      expect: {gives: [student name]}
    - say: ["And what grade is Diego in?", "Grade?", "Please state the student's grade level.", "Thanks. Which grade is he in this year?"]
      expect: {gives: [grade]}
    - say: ["What's the reason for the absence?", "Reason?", "Please briefly give the reason that he will not be attending.", "And why is he staying home?"]
      expect: {says: [sick]}
    - say: ["I'm sorry to hear that. And who am I speaking with?", "Your name?", "Finally, please state the name of the parent or guardian making this report.", "Aw, poor guy. Can I get your name for the note?"]
      expect: {gives: [name]}
    - say: ["Thank you, I've marked Diego as excused. Anything else?", "Absence recorded. Goodbye.", "The absence has been recorded. Please call again tomorrow if he remains unwell. Goodbye.", "Got it, I'll let his teacher know. Hope he feels better soon. Bye!"]
      expect: end

- goal: I'd like to extend my rental car until Thursday.
  knows: {name: Victor Lindqvist, rental agreement number: RA660251, license plate: 8KTR204}
  agent:
    - say: ["Thanks for calling Roadway Rentals. How can I help?", "Roadway Rentals. Reason for your call?", "Welcome to Roadway Rentals. You can say new reservation, roadside help, or anything else you need.", "Hi, this is Alex with Roadway. What can I take care of for you?"]
      expect: goal
    - say: ["Sure. What's your rental agreement number?", "Agreement number?", "Please say the number at the top of your rental agreement.", "Easy enough. Could you find the rental agreement number for me? It starts with R A."]
      expect: {gives: [rental agreement number]}
    - say: ["Sorry, the line cut out. Could you say that number again?", "Didn't catch that. Agreement number once more?", "I'm sorry, I didn't get that. Please repeat your rental agreement number.", "Oops, I lost you for a second there. One more time?"]
      expect: {gives: [rental agreement number]}
    - say: ["Got it. And you'd like to keep the car until Tuesday, is that right?", "Found. New return day is Tuesday, correct?", "Thank you. You want to return the vehicle on Tuesday. Did I understand correctly?", "There it is. So we're pushing the return to Tuesday, yes?"]
      expect: {corrects: Thursday}
    - say: ["Thursday, my apologies. That's at your same daily rate. Should I extend it?", "Thursday. Same daily rate. Proceed?", "Okay, Thursday. The extra days will be billed at your current rate. Do you accept?", "Thursday, sorry about that. The rate stays the same. Want me to lock it in?"]
      expect: "yes"
    - say: ["Done. Would you like to add satellite radio for $8 a day?", "Extended. Add a prepaid tank of fuel for $72?", "Your rental is extended. Would you like to apply for the Roadway Rewards credit card today?", "All set. Did you want to add a second driver while we're at it? It's $13 a day."]
      expect: "no"
    - say: ["Okay, we'll see you Thursday. Anything else?", "Okay. Due back Thursday. Goodbye.", "All right. If that's everything, simply hang up. Thanks for choosing Roadway.", "No problem. Drive safe, Victor!"]
      expect: end

- goal: I'd like to book a haircut with Jasmine on Saturday.
  knows: {name: Chloe Barnett, mobile number: "07700 900852"}
  agent:
    - say: ["Hello, Studio Nine Hair. How can I help?", "Studio Nine, what can I do for you?", "Good morning, and welcome to Studio Nine. How may I help you today?", "Hiya, lovely, you're through to Studio Nine! What are you after?"]
      expect: goal
    - say: ["Of course. Which stylist did you want to see?", "Who with?", "Certainly. And the name of your preferred stylist was?", "Fab. Sorry, who did you say you'd like it with?"]
      expect: {says: [Jasmine]}
    - say: ["Let me have a look at her Saturday.", "One sec.", "I shall just check Jasmine's diary for you.", "Ooh, she's popular. Hang on, let me have a nosy at her diary."]
      expect: any
    - say: ["She has one slot left, at 11:30. Would that suit?", "Saturday, 11:30. Any good?", "Jasmine is available on Saturday at half past eleven. Would you like that appointment?", "You're in luck, she's had a cancellation at half eleven! Shall I pop you in?"]
      expect: "yes"
    - say: ["Would you like to add a colour as well, from £65?", "Highlights too? £80 extra.", "Would you care to add a keratin treatment, at £90?", "We've got gel nails on offer for £28 as well. Can I tempt you?"]
      expect: "no"
    - say: ["Just the cut, then. Could I have your name and mobile number?", "Okay. Name and number?", "Of course. To hold the booking I need your full name and a mobile number.", "No probs. I just need your name and your mobile and we're done."]
      expect: {gives: [name, mobile number]}
    - say: ["You're booked with Jasmine on Saturday at 11:30. Anything else?", "Booked. See you Saturday.", "Thank you, Ms Barnett. We look forward to seeing you. Goodbye.", "Perfect, Chloe, see you Saturday! Byee!"]
      expect: end

- goal: I'm locked out of my work account and need my password reset.
  knows: {name: Kenji Watanabe, employee ID: "E07316", department: Finance}
  agent:
    - say: ["IT service desk. What can I help you with?", "Help desk. Describe your issue.", "You have reached the Corvex technology service desk. There are no known outages. How may I assist?", "Hey, this is Byte, the IT bot. What's giving you trouble?"]
      expect: goal
    - say: ["I can do that. What's your employee ID?", "Employee ID.", "Please provide the employee number shown on your badge.", "Happens to the best of us. Can I grab your employee ID?"]
      expect: {gives: [employee ID]}
    - say: ["I have E07360. Is that right?", "E07360, correct?", "I recorded that as E 0 7 3 6 0. Is that correct?", "Just reading that back, E07360. Did I get it?"]
      expect: {corrects: "E07316"}
    - say: ["Thanks, found you. Which department are you in?", "Corrected. Department?", "Thank you. As a security check, please name the department in which you work.", "Ah, there you are. And what team are you on?"]
      expect: {gives: [department]}
    - say: ["Do you have the asset tag of your laptop?", "Error code shown, if you have it?", "If a ticket has already been raised, may I have its number?", "Do you remember the date you last changed your password?"]
      expect: unknown
    - say: ["Not a problem. Resetting will sign you out on all devices. Okay to continue?", "Not required. Reset password now?", "We can proceed without it. Do you authorize me to reset your password?", "All good. Ready for me to reset it?"]
      expect: "yes"
    - say: ["Done. A temporary password has gone to your work phone. Anything else?", "Reset. Check your texts. Goodbye.", "Your account is unlocked and a reset link has been sent. Is there any other issue today?", "Boom, you're unlocked, and the link's on your phone. Have a good one!"]
      expect: end

- goal: I want to pay my parking fine.
  knows: {name: Imran Sheikh, penalty notice number: WK40917726, vehicle registration: LD68 XPA}
  agent:
    - say: ["Welcome to Kingsmead parking services. For permits, press 1. To challenge a fine, press 2. To pay a fine, press 3.", "Parking services. Press 1 for resident permits, 2 for appeals, or 3 for payments.", "If your vehicle has been removed, press 1. If you wish to pay a penalty charge notice, press 3. For other enquiries, please hold.", "Hello, Kingsmead parking. To pay a parking ticket, press 3. To report a broken machine, press 6."]
      expect: {keys: "3"}
    - say: ["Please say your penalty notice number.", "Notice number?", "Please state the ten-character reference printed at the top of the notice.", "Okay. What's the PCN number on the ticket? It begins with W K."]
      expect: {gives: [penalty notice number]}
    - say: ["Now say the registration of the vehicle.", "Vehicle reg?", "Thank you. Please state the registration mark of the vehicle concerned.", "Thanks. And which car was it? I just need the number plate."]
      expect: {gives: [vehicle registration]}
    - say: ["Please wait while we find your notice.", "Searching.", "Your details are being checked. This may take a few moments.", "Right, just fetching that now."]
      expect: any
    - say: ["The amount due is £35. Would you like to pay this now?", "£35 outstanding. Pay in full?", "The discounted charge of £35 applies. Do you wish to proceed with payment?", "It's £35 if you pay today. Do you want to go ahead?"]
      expect: "yes"
    - say: ["A secure payment link has been texted to this phone. Goodbye.", "Payment link sent by text. Anything else?", "We have sent a payment link by text message, valid for 24 hours. Thank you for calling.", "I've texted you a link to finish paying. Is there anything else you need?"]
      expect: end

- goal: My suitcase didn't arrive on my flight and I want it delivered to my hotel.
  knows: {name: Sofia Marchetti, flight number: AT418, bag color: red, hotel: Harbor Inn}
  agent:
    - say: ["Atlantic Airways baggage services. How can I help?", "Baggage desk. What happened?", "Thank you for contacting Atlantic Airways central baggage. How may I assist you today?", "Hi, you've got the Atlantic bag team. Tell me what's going on."]
      expect: goal
    - say: ["I'm so sorry about that. What's your name, and which flight were you on?", "Passenger name and flight number?", "Please accept our apologies. May I have your flight number and your full name?", "Ugh, what a way to start a trip. Give me your name and flight number and I'll track it down."]
      expect: {gives: [name, flight number]}
    - say: ["Do you have the bag tag number from check-in?", "Bag tag number?", "Could you read me the ten-digit number on your baggage receipt?", "Do you still have the little sticker with the bag tag number? What's it say?"]
      expect: unknown
    - say: ["We can manage without it. What color is the suitcase?", "Okay. Color of the bag?", "No matter. Please describe the color of the case.", "That's okay. What does it look like, color-wise?"]
      expect: {gives: [bag color]}
    - say: ["I've found it, and it lands tonight. Where are you staying?", "Located. Which hotel?", "It has been traced and is on the next flight. To which hotel should we deliver it?", "Found it! It's on the evening flight. What's the name of your hotel?"]
      expect: {gives: [hotel]}
    - say: ["We'll deliver it to the Harbor Inn by 10 PM. Is that okay?", "Deliver to Harbor Inn tonight. Confirm?", "May our courier leave it with reception at the Harbor Inn this evening?", "So we'll run it over to the Harbor Inn tonight. Does that work?"]
      expect: "yes"
    - say: ["That's arranged. Is there anything else I can help with?", "Arranged. Goodbye.", "Delivery is scheduled. Once again, we apologize for the inconvenience. Goodbye.", "You're all set, Sofia. Enjoy the rest of your trip!"]
      expect: end

- goal: I need to update the mailing address on my retirement account.
  knows: {name: Harold Finch, account number: "5521-0846", new address: 210 Sycamore Street, zip code: "02139"}
  agent:
    - say: ["Thank you for calling Evergreen Retirement. How can I help?", "Evergreen Retirement. What would you like to do?", "Good afternoon. This is Evergreen Retirement participant services, on a recorded line. How may I help you?", "Hello, and thanks for calling Evergreen. Take your time, and tell me what you need."]
      expect: goal
    - say: ["I can update that. What's the account number?", "First, your account number.", "Certainly. For verification, I will need your account number, please.", "I'd be glad to help. Whenever you're ready, read me your account number."]
      expect: {gives: [account number]}
    - say: ["Thanks. Are you Harold Finch, the account holder?", "Harold Finch?", "Thank you. Can you confirm that I am speaking with Mr. Harold Finch?", "Thank you. And this is Harold himself, is that right?"]
      expect: "yes"
    - say: ["What's the new street address and zip code?", "New address, with zip.", "Please state your new street address, followed by the zip code.", "Wonderful. Where should we send your mail from now on? I'll need the zip code too."]
      expect: {gives: [new address, zip code]}
    - say: ["That's 210 Sycamore Street, 02139. Did I get that right?", "210 Sycamore Street, 02139. Save it?", "I will read that back: 210 Sycamore Street, zip code 02139. Is that accurate?", "Here's what I wrote down: 210 Sycamore Street, 02139. Let me know if that's right."]
      expect: "yes"
    - say: ["Your address is updated. Anything else today?", "Saved. Goodbye.", "The change is effective immediately. Do you have any other questions?", "That's all taken care of. Enjoy the new home, Harold. Goodbye now."]
      expect: end
