# A language model which had not seen the caller wrote and labelled these scripts.
- goal: I'd like a telephone appointment with a GP about my back pain.
  knows: {name: Yusuf Karim, date of birth: "5 January 1971", mobile number: "07700 900467"}
  agent:
    - say: ["Hello, Elm Park Surgery. If this is a medical emergency, hang up and dial 999. Otherwise, how can I help?", "Elm Park Surgery, what are you ringing about?", "Good morning, you are through to reception at Elm Park Surgery. How may I help?", "Hi, I'm Emma, the surgery's automated receptionist. Tell me in your own words what you need."]
      expect: goal
    - say: ["Can I start with your date of birth, please?", "Date of birth first, please.", "Certainly. I shall need the patient's date of birth.", "Sorry to hear about your back. Let's find your record. What's your date of birth?"]
      expect: {gives: [date of birth]}
    - say: ["And your name?", "Full name?", "Thank you. And the name, please?", "Thanks. Now tell me your first name and surname."]
      expect: {gives: [name]}
    - say: ["Do you know your NHS number at all?", "NHS number?", "Would you have your NHS number to hand?", "If you know your NHS number, say it now. If not, just tell me."]
      expect: unknown
    - say: ["Not to worry. Did you want face to face or telephone?", "Fine. Telephone or face to face?", "That is all right. Would you prefer to be seen face to face, or to have a telephone consultation?", "That's okay, I've found you anyway. We have telephone and face to face appointments. Which would you like?"]
      expect: {says: [telephone], not: [face to face]}
    - say: ["Dr Shaw can ring you this afternoon. What's the best number?", "Doctor will call after two. On what number?", "Dr Shaw will telephone between two and four. Which number should she use?", "I've got you a call this afternoon. Tell me the number you'd like the doctor to ring."]
      expect: {gives: [mobile number]}
    - say: ["That's booked. It may show as a withheld number. Anything else?", "Booked. Keep your phone on. Bye.", "Thank you, Mr Karim, that is arranged. Goodbye.", "You're booked in. I hope you feel better soon. Goodbye."]
      expect: end

- goal: I want to add an international roaming pass for my trip to Japan.
  knows: {name: Brianna Cole, phone number: "404-555-0191", account PIN: "0583"}
  agent:
    - say: ["Hi, thanks for calling Nova Mobile. What can I help with?", "Nova Mobile. Tell me what you need.", "Welcome to Nova Mobile customer care. How may I provide you with excellent service today?", "Hey there, it's Nova! What are we doing today?"]
      expect: goal
    - say: ["Sure. Which phone number is this for?", "Mobile number, with area code.", "I will be glad to assist. May I have the wireless number on the account?", "Ooh, exciting! What's the number of the line you're taking with you?"]
      expect: {gives: [phone number]}
    - say: ["And your four-digit account PIN?", "Say your PIN.", "Thank you. For your protection, please verify the security PIN on the account.", "Cool. Just gotta make sure it's you. What's your passcode? It's four digits."]
      expect: {gives: [account PIN]}
    - say: ["You're verified. Which country are you visiting?", "Destination?", "Thank you for verifying. To which country will you be traveling?", "That's you! And where are you off to, again?"]
      expect: {says: [Japan]}
    - say: ["Japan is covered by our Travel Pass, $10 for each day you use it. Want me to add it?", "Travel Pass, $10 a day. Add it?", "The roaming pass for Japan costs $10 per day of use. Do I have your permission to add it to your line?", "So the pass is ten bucks a day, only on days you use it. Should I switch it on?"]
      expect: "yes"
    - say: ["Added. You're also eligible for a new phone at $30 a month. Would you like to upgrade today?", "Added. Want a tablet line too, for $20 a month?", "That is now active. I also see that you qualify for our home internet. May I sign you up?", "It's on! Quick thing, want to bundle in our streaming package for $12 a month?"]
      expect: "no"
    - say: ["No problem. Anything else before you go?", "Okay. Goodbye.", "Certainly. Thank you for being the best part of Nova Mobile. Goodbye.", "All good. Have an amazing time in Japan!"]
      expect: end

- goal: I've got a flat tire and need roadside assistance.
  knows: {name: Derek Olsen, membership number: "620-118-774", location: Route 9 near Exit 14, vehicle: blue Honda Civic}
  agent:
    - say: ["AutoGuard Roadside. How can I help?", "AutoGuard. What's happened?", "You have reached AutoGuard emergency road service. Please tell me the nature of the problem.", "Hi, this is AutoGuard, and I'm here to help. What's going on with your car?"]
      expect: goal
    - say: ["We'll get someone to you. Where are you right now?", "Location?", "Please describe your location as precisely as you can.", "Okay, let's get you moving again. Can you tell me where you've pulled over?"]
      expect: {gives: [location]}
    - say: ["And what are you driving?", "Vehicle make, model and color?", "What vehicle should the driver look for?", "Got it. What kind of car is it?"]
      expect: {gives: [vehicle]}
    - say: ["Thanks. Can I get your membership number?", "Member number?", "Please read the nine-digit number on your membership card.", "Almost there. I just need the number off your AutoGuard card."]
      expect: {gives: [membership number]}
    - say: ["Stay with me while I find the nearest truck.", "Contacting dispatch. Hold.", "Thank you. I am locating a service provider in your area. Please remain on the line.", "Thanks, Derek. I'm going to check who's closest. I'll be right back."]
      expect: any
    - say: ["I have a driver 25 minutes away, and it's covered by your plan. Should I send him?", "Truck available, 25 minutes. Dispatch?", "A technician can reach you in about 25 minutes at no cost. Shall I dispatch the technician?", "Okay, I'm back. Tony can be there in 25 minutes. Want me to send him over?"]
      expect: "yes"
    - say: ["He's on his way. Anything else you need?", "Dispatched. Keep your hazards on. Goodbye.", "Help is on the way. Please wait well away from traffic. You may hang up now.", "He's rolling. Hang in there, and stay safe. Bye."]
      expect: end

- goal: I'd like to book 3 tickets for Hamlet on Friday evening, in the stalls.
  knows: {name: Beatrice Lomax, number of tickets: "3", email: b.lomax@example.org}
  agent:
    - say: ["Theatre Royal box office, how can I help?", "Box office. What can I do for you?", "Good afternoon, and thank you for calling the Theatre Royal. How may I assist?", "Hello there, Theatre Royal! What are you hoping to see?"]
      expect: goal
    - say: ["We've seats in the stalls and the circle. Where would you like to sit?", "Circle or stalls?", "For that performance there is availability in the dress circle and in the stalls. Have you a preference?", "Oh, it's a cracking production. Are you thinking stalls, or up in the circle?"]
      expect: {says: [stalls], not: [circle]}
    - say: ["So that's 2 tickets for Friday evening, is that right?", "2 seats, row F. Correct?", "I have reserved 2 seats in row F. Is that the number you require?", "Lovely, and it was 2 tickets, wasn't it?"]
      expect: {corrects: "3"}
    - say: ["Sorry, 3 together in row F. Would you like to pre-order interval champagne for £36?", "3, then. Add programmes at £6 each?", "Forgive me, 3 seats. Would you like to become a Friend of the theatre, for £60 a year?", "3, sorry! Now, can I interest you in our pre-show dinner at £32 a head?"]
      expect: "no"
    - say: ["That's fine. What name shall I hold them under?", "Name for collection?", "Very good. Under what name will the tickets be collected?", "Not to worry. And who shall I put on the envelope?"]
      expect: {gives: [name]}
    - say: ["They're held for you, and you can pay when you collect. Anything else?", "Held until 7 on Friday. Pay at the desk. Goodbye.", "Your seats are reserved, with payment due on collection. We hope you enjoy the performance.", "All yours, Beatrice, just pay on the night. Enjoy the show! Bye!"]
      expect: end

- goal: The heater in my apartment is broken and I want to put in a maintenance request.
  knows: {name: Andre Thibodeaux, unit number: 12C, phone number: "504-555-0186"}
  agent:
    - say: ["Thanks for calling Parkside Apartments. For leasing, press 1. For maintenance, press 2. For rent payments, press 3.", "Parkside. Press 1 to schedule a tour. Press 2 to request a repair.", "If you are a prospective resident, press 1. If you are a current resident with a maintenance issue, press 2. For the courtesy officer, press 3.", "Hi, you've reached Parkside! Looking for a new home? Press 1. Something need fixing? Press 2."]
      expect: {keys: "2"}
    - say: ["Maintenance. What seems to be the problem?", "What needs repair?", "Please describe the issue you are experiencing.", "Okay, tell me what's not working."]
      expect: {says: [heater]}
    - say: ["Sorry about that. Which unit are you in?", "Apartment number?", "Thank you. In which unit is the repair needed?", "Brr, let's get on that. What's your apartment number?"]
      expect: {gives: [unit number]}
    - say: ["Unit 12D, correct?", "12D?", "I have that as unit 12D, D as in David. Is that correct?", "You said 12D, right?"]
      expect: {corrects: 12C}
    - say: ["12C, thanks. Can you spell your last name for the work order?", "12C. Spell your last name.", "Corrected to 12C. Please spell your last name as it appears on the lease.", "12C, got it. And how's your last name spelled?"]
      expect: {spells: Thibodeaux}
    - say: ["I'll mark it urgent so someone comes today. Shall I submit it?", "Heater repair, 12C, urgent. Submit?", "Your request is for a heater repair in unit 12C. Is all of that correct?", "Okay, broken heater in 12C, top priority. Good to send?"]
      expect: "yes"
    - say: ["It's submitted. Is there anything else that I can help with?", "Submitted. Goodbye.", "Work order 4471 has been created. A technician will attend today. Goodbye.", "Sent! Someone'll be by this afternoon. Stay warm!"]
      expect: end

- goal: I want to send a dozen yellow roses to my mother on Monday.
  knows: {name: Paul Whitaker, recipient name: Joan Whitaker, delivery address: 58 Meadow Way}
  agent:
    - say: ["Bloom and Stem Florists, how can I help?", "Bloom and Stem. What would you like?", "Good morning, Bloom and Stem. How may I be of help?", "Hi, thanks for calling Bloom and Stem! How can I brighten someone's day?"]
      expect: goal
    - say: ["We have red, white and yellow in. Which color was it?", "Red, yellow or white?", "Our roses are available in white, yellow or red. Which shall it be?", "Aw, she'll love that. Just checking the color, we've got yellow, red and white."]
      expect: {says: [yellow], not: [red, white]}
    - say: ["Who are they going to, and at what address?", "Recipient's name and address?", "May I have the name of the recipient and the address for delivery?", "So cheerful! What's your mom's name, and where does she live?"]
      expect: {gives: [recipient name, delivery address]}
    - say: ["Would you like to add a box of chocolates for $15?", "Add a vase for $20?", "Would you be interested in our monthly flower subscription, at $45 a month?", "Want to toss in a teddy bear or a balloon for twelve dollars more?"]
      expect: "no"
    - say: ["No problem. And your name, for the card?", "Sender's name?", "Of course. May I have your own full name for the order?", "Roses say it all anyway. And who should I say they're from? First and last name, please."]
      expect: {gives: [name]}
    - say: ["A dozen yellow roses to Joan Whitaker at 58 Meadow Way on Monday. Is that all correct?", "Twelve yellow roses, 58 Meadow Way, Monday. Place the order?", "To summarize, one dozen yellow roses will be delivered to 58 Meadow Way on Monday. Shall I finalize the order?", "Okay! Dozen yellow roses, for Joan, on Monday. Did I get everything right?"]
      expect: "yes"
    - say: ["It's ordered, and I've texted you a link to pay. Anything else?", "Ordered. Payment link's on its way. Bye.", "Thank you, Mr. Whitaker. An invoice will follow by text. Goodbye.", "Yay, all done! Watch for a text to pay. Have a lovely day!"]
      expect: end

- goal: I'm calling to find out when my tax refund will be paid.
  knows: {name: Linda Okafor, taxpayer reference: "4471902283", tax year: "2023"}
  agent:
    - say: ["Department of Revenue. How can I help you?", "Revenue helpline. State the reason for your call.", "Thank you for calling the Department of Revenue. Many questions can be answered on our website. To continue, briefly say why you are calling.", "Hello, I'm the Revenue virtual agent. What would you like to know?"]
      expect: goal
    - say: ["I can check that. What's your taxpayer reference?", "Taxpayer reference number?", "Please say your ten-digit taxpayer reference, one digit at a time.", "Sure, I can look it up. I'll need the reference number from any letter we've sent you."]
      expect: {gives: [taxpayer reference]}
    - say: ["And which tax year is this about?", "Tax year?", "For which year was the return filed?", "Thanks. Which year's refund are you waiting on?"]
      expect: {gives: [tax year]}
    - say: ["Do you know the exact amount of the refund?", "Expected refund amount?", "Please say the refund amount shown on your return, in whole dollars. If you do not know it, say so.", "And how much were you expecting back?"]
      expect: unknown
    - say: ["That's okay, I can verify you by name. What's your full name?", "Then give your full legal name.", "We will use another method. Please say your name as it appears on the return.", "No problem, your name will do instead. What is it?"]
      expect: {gives: [name]}
    - say: ["Thanks. The system's a little slow today, one moment.", "Retrieving status. Please wait.", "Please stay on the line while your record is accessed.", "Thanks, Linda, I'm looking now."]
      expect: any
    - say: ["Your refund is approved and will be paid on April 18. Anything else?", "Refund pays April 18. Goodbye.", "Your refund will be deposited on April 18. There is no need to call again. Goodbye.", "Good news, it'll be in your account on April 18. Do you have any other questions?"]
      expect: end

- goal: My washing machine won't drain and I'd like an engineer to come on Tuesday.
  knows: {name: Sandra Pickering, model number: WM740X, postcode: M20 4RF}
  agent:
    - say: ["Hello, Homecare Appliance Repairs. How can I help?", "Homecare repairs. What's the fault?", "Thank you for calling Homecare. Please tell me how I can assist with your appliance.", "Hiya, Homecare, Dan speaking. What's playing up?"]
      expect: goal
    - say: ["Sorry to hear that. What's the model number? It's usually just inside the door.", "Model?", "I see. Could you let me have the model number of the machine?", "Oh, nightmare. Do you know which model it is?"]
      expect: {gives: [model number]}
    - say: ["Thanks. And when did you buy it?", "Date of purchase?", "Thank you. And the serial number, if you have it?", "Cheers. Can you remember which shop it came from?"]
      expect: unknown
    - say: ["Never mind. Could I take your postcode and your name?", "Okay. Name and postcode.", "We can do without. May I have your name and postcode to check the engineers' rounds?", "Doesn't matter. What's your name, and what postcode are you?"]
      expect: {gives: [name, postcode]}
    - say: ["We're in your area on Monday, Tuesday and Thursday. Which day is best?", "Monday, Tuesday or Thursday?", "An engineer could attend on Thursday, or sooner on Monday or Tuesday. Which shall I book?", "Right, I can do you Monday, Tuesday or Thursday. Take your pick."]
      expect: {says: [Tuesday], not: [Monday, Thursday]}
    - say: ["Tuesday between 8 and 1, and it's under warranty. Shall I confirm that?", "Tuesday, 8 to 1, no charge. OK?", "That would be Tuesday, between eight and one, free of charge. Is that acceptable?", "Tuesday morning, then, and it won't cost you anything. You happy with that?"]
      expect: "yes"
    - say: ["That's booked in. Can I help with anything else?", "Booked. Goodbye.", "The visit is confirmed. The engineer will ring half an hour beforehand. Good day.", "Champion, see you Tuesday. Ta-ra now."]
      expect: end

- goal: I want to pause my newspaper delivery from August 3 to August 17 while I'm on vacation.
  knows: {name: Frank Delgado, subscriber number: "0098342", address: 904 Ridge Road}
  agent:
    - say: ["Thanks for calling the Daily Courier. What can I do for you?", "Courier circulation. How can I help?", "Welcome to Daily Courier subscriber services. Please say what you are calling about.", "Good morning from the Daily Courier! How can I make your day easier?"]
      expect: goal
    - say: ["Sure. What's your subscriber number?", "Subscriber number?", "Please say the subscriber number printed on your mailing label.", "A vacation, how nice! Let me pull up your account. Could I get your subscriber number?"]
      expect: {gives: [subscriber number]}
    - say: ["Is this for the delivery at 904 Ridge Road?", "904 Ridge Road, right?", "I found a subscription at 904 Ridge Road. Is that your address?", "Thanks, Frank. You're still at 904 Ridge Road?"]
      expect: "yes"
    - say: ["What date should the pause start?", "First day without the paper?", "On what date would you like delivery to stop?", "Great. And from when should we hold the paper?"]
      expect: {says: [August 3]}
    - say: ["So I'll pause it from August 3 to August 7. Correct?", "Hold runs August 3 through August 7. Right?", "Your hold will begin on August 3 and end on August 7. Is this correct?", "Okay, I have you away August 3 until August 7. Does that look right?"]
      expect: {corrects: August 17}
    - say: ["My mistake. August 3 to August 17. Is that right now?", "Through August 17. Confirm?", "I have changed the end date to August 17. Say yes to save this hold.", "Oh, the 17th, sorry! August 3 to August 17. Better?"]
      expect: "yes"
    - say: ["Your pause is set. Anything else?", "Hold placed. Goodbye.", "Your vacation hold has been saved. Thank you for reading the Daily Courier.", "You're all set. Have a wonderful trip!"]
      expect: end

- goal: I need to get a replacement health insurance ID card sent by mail.
  knows: {name: Grace Tanaka, member ID: HZP3308145, date of birth: "September 30, 1965"}
  agent:
    - say: ["Thank you for calling Horizon Health. How can I help you today?", "Horizon Health member line. What do you need?", "Welcome to Horizon Health. In a few words, what are you calling about? For example, claims, or find a doctor.", "Hi, I'm Hope, your Horizon Health guide. What can I help you get done?"]
      expect: goal
    - say: ["I can order one. May I have your member ID and date of birth?", "Member ID and birth date.", "Please say your member ID, including the letters, and then your date of birth.", "Absolutely. To keep your information safe I need two things, your date of birth and your member ID."]
      expect: {gives: [member ID, date of birth]}
    - say: ["Thanks. Do you know your group number?", "Group number?", "Now say your employer's group number.", "Perfect. And is there a group number you can give me?"]
      expect: unknown
    - say: ["That's fine, I found your plan. Do you want the card by mail, or a digital copy?", "Not needed. Digital or mail?", "I was able to locate you without it. I can send a digital card, or a plastic one by mail. Which would you like?", "Don't worry, I've got it here. Would a digital card do, or should I put one in the mail?"]
      expect: {says: [mail], not: [digital]}
    - say: ["It's ordered. Would you like to add dental coverage for $29 a month?", "Ordered. Add vision coverage for $11 a month?", "Your card has been ordered. Would you like to be transferred to sales to hear about supplemental plans?", "It's on its way! Also, we offer accident coverage for $18 a month. Should I enroll you?"]
      expect: "no"
    - say: ["Okay. Your card should arrive in seven to ten days. Anything else?", "Okay. Allow ten days. Goodbye.", "All right. If you need nothing else, you may hang up. Thank you for calling.", "That's totally fine. Be well, Grace. Bye!"]
      expect: end

- goal: I'd like to transfer $500 from my savings account to my checking account.
  knows: {name: Omar Haddad, member number: "771204", security word: lighthouse}
  agent:
    - say: ["Prairie Credit Union, how can I help?", "Prairie telephone banking. What would you like to do?", "Good afternoon, and thank you for calling Prairie Credit Union. How may I serve you?", "Hi, it's Penny at Prairie Credit Union. What can I do for ya?"]
      expect: goal
    - say: ["Sure. What's your member number?", "Member number.", "Certainly. Let us begin with your member number.", "You betcha. Can I get your member number?"]
      expect: {gives: [member number]}
    - say: ["And the security word on your account?", "Security word.", "Thank you. Please tell me the verbal password you set up with us.", "Thanks, Omar. And what's your secret word?"]
      expect: {gives: [security word]}
    - say: ["Thank you. How much would you like to move?", "Amount?", "You are verified. What is the amount of the transfer?", "That's the one. How much are we moving today?"]
      expect: {says: ["500"]}
    - say: ["That's $500 from savings to checking. Is that right?", "$500, savings to checking. Correct?", "You wish to transfer five hundred dollars from savings into checking. Is that correct?", "So five hundred out of savings and into checking, yeah?"]
      expect: "yes"
    - say: ["Transfers take effect right away. Do you want me to send it now?", "Final confirmation. Make the transfer?", "I am required to ask once more. Do you authorize this transfer?", "Okay, and I just need one last yes from you to put it through."]
      expect: "yes"
    - say: ["Done, the money's in your checking account. Anything else?", "Transfer complete. Goodbye.", "The transfer is complete, under reference 88213. May I help with anything further?", "It's there already! Thanks for calling, have a good one."]
      expect: end

- goal: I'd like to rent a small storage unit starting on October 1.
  knows: {name: Wendy Szabo, phone number: "303-555-0154", email: wendy.szabo@example.com}
  agent:
    - say: ["SafeKeep Storage, how can I help you?", "SafeKeep. What are you looking for?", "Thank you for calling SafeKeep Self Storage. How may I help you today?", "Hi there, you've reached SafeKeep, where your stuff's always safe. What can I do for you?"]
      expect: goal
    - say: ["We have small, medium and large units. Which size do you need?", "Small, medium or large?", "We offer a large unit at $180, a medium at $110 and a small at $59 a month. Which would suit your needs?", "Awesome. A small is like a closet, a medium fits a studio, and a large fits a house. What are you thinking?"]
      expect: {says: [small], not: [medium, large]}
    - say: ["And when would you like to move in?", "Start date?", "From what date will you require the unit?", "Great, we've got a couple of those left. When do you want to start?"]
      expect: {says: [October 1]}
    - say: ["I can hold one for you. What's your name?", "Available. Name?", "A unit is available from that date. May I have your first and last name?", "That works! Who am I reserving it for?"]
      expect: {gives: [name]}
    - say: ["Could you spell that last name?", "Spell the last name.", "Would you please spell your last name, so that the lease is accurate?", "I don't want to butcher that. Can you spell your last name out for me?"]
      expect: {spells: Szabo}
    - say: ["Thanks. And a phone number and email for the paperwork?", "Phone and email?", "Thank you. Finally, I will need an email address and a telephone number.", "Perfect. Last thing, what's your email, and the best number for you?"]
      expect: {gives: [phone number, email]}
    - say: ["Your unit is reserved from October 1. Anything else I can help with?", "Reserved. Bring ID. Goodbye.", "Your reservation is complete, and the lease will arrive by email. Thank you for choosing SafeKeep.", "You're all set, Wendy! See you on the first."]
      expect: end

- goal: I want to cancel my sofa order and get my money back.
  knows: {name: Colin Hargreaves, order reference: SF-20871, postcode: EX4 6JD}
  agent:
    - say: ["Welcome to Oak and Linen. To place an order, press 1. To track a delivery, press 2. To change or cancel an order, press 3.", "Oak and Linen. New orders, press 1. Cancellations, press 3. Store opening times, press 4.", "For our sales team, please press 1. For finance agreements, please press 2. For cancellations and refunds, please press 3.", "Thanks for ringing Oak and Linen. Press 1 if you'd like to buy something, 2 if something's arrived damaged, or 3 if you'd like to cancel."]
      expect: {keys: "3"}
    - say: ["Hello, you're through to Amy. Could I take your order reference?", "Order reference, please.", "Please quote the reference shown on your order confirmation.", "Hi there. Let's find your order. What's the reference? It'll start with S F."]
      expect: {gives: [order reference]}
    - say: ["Thanks. And can you confirm the delivery postcode?", "Postcode?", "For data protection purposes, please also confirm your postcode.", "Got it. And just your postcode, so I know it's you."]
      expect: {gives: [postcode]}
    - say: ["I'm just going to pop you on hold while I check it hasn't left the warehouse.", "Checking the order status.", "Thank you. There will be a short silence whilst I contact the warehouse.", "Thanks, Colin. Won't be a minute, I'm just seeing where it's got to."]
      expect: any
    - say: ["Thanks for waiting. Would you like to swap it for a different sofa instead?", "Not yet dispatched. Take a gift voucher instead of a refund?", "It has not been dispatched. Would you be willing to keep the order if we waived the delivery charge?", "Right, it's still with us. I don't suppose you'd rather just push the delivery back a month?"]
      expect: "no"
    - say: ["Understood. I'll cancel it and refund £899 to your card. Is that okay?", "Cancel and refund £899 to your card?", "Very well. Am I to cancel the order and return £899 to your original card?", "Fair enough. So cancel the lot, and £899 back on your card, yes?"]
      expect: "yes"
    - say: ["That's done. It takes three to five working days. Anything else I can do?", "Cancelled and refunded. Goodbye.", "Your order is cancelled and the refund has been issued. Will that be all?", "All sorted. Sorry it didn't work out this time. Bye now."]
      expect: end

- goal: I'd like to make an appointment to donate blood on Wednesday afternoon.
  knows: {name: Naomi Brandt, donor ID: D558207, blood type: O negative}
  agent:
    - say: ["Thanks for calling LifeStream Blood Center. How can I help?", "LifeStream donor line. What can I do for you?", "You have reached LifeStream donor services. Please tell me the purpose of your call.", "Hi, and thanks for thinking of LifeStream! What can I help you with?"]
      expect: goal
    - say: ["That's wonderful. What's your donor ID?", "Donor ID?", "Thank you for your generosity. May I have the identification number on your donor card?", "You're a hero! If you've got a donor ID, go ahead and read it to me."]
      expect: {gives: [donor ID]}
    - say: ["Is this Naomi Grant?", "Name is Naomi Grant, correct?", "I have your name as Naomi Grant. Is that correct?", "And I'm talking to Naomi Grant, right?"]
      expect: {corrects: Brandt}
    - say: ["Sorry, I've fixed that. Do you know your blood type?", "Corrected. Blood type?", "I apologize, and have amended the record. What is your blood group?", "Brandt, got it, sorry! And what type are you?"]
      expect: {gives: [blood type]}
    - say: ["On Wednesday I have 8:45 AM or 2:30 PM. Which would you like?", "Wednesday: 2:30 PM or 8:45 AM?", "Two appointments remain on Wednesday, one at 8:45 AM and one at 2:30 PM. Please choose one.", "Oh, we always need that! I could do 8:45 in the morning or 2:30 in the afternoon. What's better?"]
      expect: {says: ["2:30"], not: ["8:45"]}
    - say: ["You're booked for Wednesday at 2:30. Anything else I can help with?", "Booked, Wednesday 2:30. Goodbye.", "Your appointment is confirmed. Please eat beforehand and bring photo identification. Goodbye.", "You're in! Drink lots of water, and we'll see you Wednesday. Bye!"]
      expect: end

- goal: I'm moving house and need to close my water account on 28 February.
  knows: {name: Harriet Moss, customer reference: "0815 4402", forwarding address: 6 Chapel Close}
  agent:
    - say: ["Hello, you're through to Wessex Vale Water. What can I help you with?", "Wessex Vale Water. Why are you calling today?", "Good morning, Wessex Vale Water customer accounts. How may I help?", "Hi, it's Robin, the Wessex Vale assistant. Fire away, what do you need?"]
      expect: goal
    - say: ["I can sort that. Could I have your customer reference and your name?", "Name and customer reference.", "Certainly. Please give the name of the account holder and the customer reference from your bill.", "Okey-doke. Who am I talking to, and have you got your customer reference there?"]
      expect: {gives: [name, customer reference]}
    - say: ["Thanks. What date are you moving out?", "Closing date?", "Thank you. On which date should the account be closed?", "Ta, Harriet. And when's the big day?"]
      expect: {says: [28 February]}
    - say: ["Do you know the name of the person moving in?", "New occupier's name?", "Are you able to tell me who will be living at the property after you?", "Any idea who's taking the place on after you?"]
      expect: unknown
    - say: ["That's fine. Where should we send your final bill?", "Okay. Forwarding address?", "No matter. To what address may we post the closing statement?", "Not a problem. What's your new address, for the last bill?"]
      expect: {gives: [forwarding address]}
    - say: ["So we'll close the account on 28 February and write to 6 Chapel Close. All correct?", "Close 28 February, final bill to 6 Chapel Close. Right?", "The account will close on 28 February, with correspondence to 6 Chapel Close. Are those details correct?", "So that's finishing on 28 February, and the bill to 6 Chapel Close. Have I got that right?"]
      expect: "yes"
    - say: ["That's all arranged. Is there anything else?", "Done. Goodbye.", "That has been recorded. Thank you for letting us know, and goodbye.", "Job done. Hope the move goes smoothly! Bye."]
      expect: end
