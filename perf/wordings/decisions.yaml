# A language model wrote this file. Most of its turns call for a yes, a no or a choice, and some have no punctuation.
- goal: I'd like to book a blood donation slot on Wednesday.
  knows: {name: Ruth Okafor, donated before: "yes", recent tattoo: "no", travelled abroad recently: "no"}
  agent:
    - say: ["Have you given blood with us in the past?", "You're a returning donor, aren't you?", "is this something you've done before"]
      expect: "yes"
    - say: ["Is this your first time donating?", "Are you a new donor?", "So you've never donated?"]
      expect: "no"
    - say: ["Any new ink or piercings in the last four months?", "Have you had a tattoo lately?", "Been out of the country this year?"]
      expect: "no"
    - say: ["And you haven't been overseas, is that right?", "No recent tattoos, correct?", "So I can put down no foreign travel?"]
      expect: "yes"
    - say: ["I have Monday at noon or Wednesday at ten. Which is it?", "We're at the town hall Monday and Wednesday. Your pick.", "would monday or wednesday be better"]
      expect: {says: ["Wednesday"], not: ["Monday"]}
    - say: ["Would you consider giving platelets instead?", "Can I add you to the bone marrow register while we're at it?", "Do you want to book your next three donations too?"]
      expect: "no"
    - say: ["You're down for Wednesday. Drink plenty of water.", "That's your slot held. Anything more?", "thanks ruth see you wednesday"]
      expect: end

- goal: I want to cancel my broadband, but only if there is no exit fee.
  knows: {account number: "55019283", name: Gareth Poole}
  agent:
    - say: ["Before we go on, is it alright if I record this call?", "I need to ask some security questions. Is that okay?", "Are you the person named on the bill?"]
      expect: "yes"
    - say: ["You have five months left, so leaving now means paying £90. Still want to?", "There'd be an early termination charge on your final bill. Shall I go ahead?", "its forty pounds to leave today is that ok"]
      expect: "no"
    - say: ["What if I doubled your speed for the same price?", "Would you like me to pass you to our loyalty team?", "I could drop you to the basic package. Interested?"]
      expect: "no"
    - say: ["Actually, I can waive that, so it costs nothing. Cancel it?", "My mistake, you're out of contract and owe nothing. Do I close the line?", "My manager has removed the fee. Want to go ahead?"]
      expect: "yes"
    - say: ["It's cancelled from the 30th. Please post the router back.", "That's the line closed. Anything else while I've got you?", "All done, and sorry to lose you."]
      expect: end

- goal: I need to order a birthday cake for Friday, chocolate with no nuts.
  knows: {name: Tess Varga, serves: "12", inscription: Happy Birthday Leo, collection or delivery: collection}
  agent:
    - say: ["We do vanilla, lemon and chocolate. Which one?", "Lemon, chocolate or vanilla sponge?", "Was that the vanilla you wanted, or the chocolate?"]
      expect: {says: ["chocolate"], not: ["vanilla", "lemon"]}
    - say: ["What shall we pipe on top?", "Any writing on it?", "And the wording for the icing, please."]
      expect: {gives: ["inscription"]}
    - say: ["So one vanilla cake for Friday, no nuts?", "That's a carrot cake, serving twelve. Right?", "a strawberry cake for friday correct"]
      expect: {corrects: "chocolate"}
    - say: ["Shall I put toasted hazelnuts round the side?", "It comes with an almond crumb. Is that all right?", "Do you want it delivered?"]
      expect: "no"
    - say: ["You'll pick it up yourself, yes?", "And it has to be nut free, have I got that?", "Chocolate, twelve portions, Friday. Shall I send it to the kitchen?"]
      expect: "yes"
    - say: ["Anything else with that, candles maybe?", "Would you like to add anything to the order?", "Any cupcakes to go with it?"]
      expect: "no"
    - say: ["It'll be ready Friday from nine. Bye now!", "Order taken. Was there something else?", "Lovely, that's with the bakers."]
      expect: end

- goal: I'd like to move my driving lesson from Tuesday to Thursday afternoon.
  knows: {name: Callum Reid, instructor: Sunita}
  agent:
    - say: ["That's the Tuesday lesson with Sunita, is it?", "I see you at ten on Tuesday. Is that the one we're moving?", "you currently have tuesday at four right"]
      expect: "yes"
    - say: ["How's Thursday at 9 am?", "I could do Wednesday afternoon. Any use?", "There's Friday at two, would that work?"]
      expect: "no"
    - say: ["Would you take a different instructor on Monday?", "Shall I just cancel it?", "Do you want to keep Tuesday and add Thursday as an extra?"]
      expect: "no"
    - say: ["Thursday has 10 am or 3 pm. Which?", "She's free Thursday at 3 pm and Saturday at 10 am. What suits?", "It's either 10 am or 3 pm on the Thursday."]
      expect: {says: ["3 pm"], not: ["10 am"]}
    - say: ["So I release Tuesday and you take Thursday at three?", "You'll lose the Tuesday slot. Are you okay with that?", "Tuesday off, Thursday 3 pm on. Happy?"]
      expect: "yes"
    - say: ["Swapped. Sunita will collect you at three.", "That's moved. Need anything else?", "You're in for Thursday now, Callum. Cheers."]
      expect: end

- goal: I want to report a streetlight that is out and ask for a new recycling box.
  knows: {address: 27 Mill Lane, name: Hana Novak, wants updates by text: "yes"}
  agent:
    - say: ["The streetlight is logged. Anything else?", "I've reported the lamp to highways. Is that all for today?", "That light will be fixed within a week. Can I help with something else?"]
      expect: goal
    - say: ["Shall I have a box dropped at 27 Mill Lane?", "Boxes are free and take ten days. Order one?", "One recycling box, yes?"]
      expect: "yes"
    - say: ["Would you like us to text you with progress?", "Do you want SMS updates?", "Can we message your mobile when it's done?"]
      expect: "yes"
    - say: ["Do you need a garden waste bin as well? It's £40 a year.", "Would you stay on for a two minute survey?", "Is there a pothole to report too?"]
      expect: "no"
    - say: ["The light's reported and the box is ordered. Anything else?", "Your box is on its way. Is that everything?", "Both are in hand. Goodbye."]
      expect: end

- goal: Please send me a copy of my March statement by post.
  knows: {account number: "80412276", name: Walter Crane}
  agent:
    - say: ["For lost cards press 1, for payments press 2, for statements and documents press 3.", "Press 1 for your balance. Press 3 to request paperwork. Press 0 for an adviser.", "New accounts, press 5. Copies of statements, press 3."]
      expect: {keys: "3"}
    - say: ["Tap in your account number and finish with the hash key.", "Enter your account number, then pound.", "Using the phone's keys, give your account number followed by hash."]
      expect: {keys: "80412276#"}
    - say: ["By email or by post?", "I can email it or post it. Which do you prefer?", "would you like that by post or by email"]
      expect: {says: ["post"], not: ["email"]}
    - say: ["That's the May statement, correct?", "You want February's, yes?", "I'll send April. Is that right?"]
      expect: {corrects: "March"}
    - say: ["It'd be quicker by email. Shall I do that instead?", "Would you like to go paperless from now on?", "Do you want the whole year's?"]
      expect: "no"
    - say: ["March statement by post. Press 1 to confirm or 2 to start again.", "To send the March statement, press 1. To cancel, press 2.", "If March by post is right, press 1, otherwise press 2."]
      expect: {keys: "1"}
    - say: ["Your request has been received. Goodbye.", "It will arrive in five working days. Anything further?", "Statement ordered. You can hang up now."]
      expect: end

- goal: I'd like to rent a car in Denver from June 3 to June 7, the cheapest you have.
  knows: {name: Paula Stein, over 25: "yes", extra insurance: "no", child seat: "yes"}
  agent:
    - say: ["There's an SUV at $89 a day or an economy at $34. Which one?", "I have economy for $34, midsize for $52 and an SUV for $89. What'll it be?", "The economy is our lowest rate and the SUV is roomier. Which do you want?"]
      expect: {says: ["economy"], not: ["SUV"]}
    - say: ["Are you at least twenty-five?", "Is the driver older than 25?", "There's a surcharge for young drivers. You're over twenty-five, I assume?"]
      expect: "yes"
    - say: ["Will you need a seat for a little one?", "Should I add a child seat at $9 a day?", "Do you want a booster fitted?"]
      expect: "yes"
    - say: ["Would you like our damage waiver?", "Can I add full coverage for peace of mind?", "Do you want to prepay the fuel?"]
      expect: "no"
    - say: ["Pickup in Dallas on June 3, correct?", "So that's June 3 to June 17?", "I've got you collecting July 3 in Denver. Okay?"]
      expect: "no"
    - say: ["Denver, June 3 to 7, economy with a child seat, $172. Reserve it?", "So you're declining the insurance, is that right?", "We place a $200 hold on your card at the desk. Is that fine?"]
      expect: "yes"
    - say: ["Reserved. Bring your license. Anything else?", "Your car will be waiting on the third. Drive safe!", "That's booked under Stein."]
      expect: end

- goal: "Can you tell me whether my parcel has shipped?"
  knows: {order number: W-66120, name: Ada Finch}
  agent:
    - say: ["I'd need the number from your receipt.", "Which order might that be?", "go ahead with the order number"]
      expect: {gives: ["order number"]}
    - say: ["The line dropped out there.", "Sorry, I only got half of that.", "Come again?"]
      expect: {gives: ["order number"]}
    - say: ["W 6 6 2 1 0, was it?", "I typed W-66128. Is that it?", "That's W, double six, one, three, oh?"]
      expect: {corrects: "W-66120"}
    - say: ["W, double six, one, two, oh?", "The order for Ada Finch?", "Is it the one placed last Monday, for a lamp?"]
      expect: "yes"
    - say: ["Let me ask the warehouse.", "It's loading, sorry, slow day.", "okay hang on"]
      expect: any
    - say: ["It left this morning. Do you want to redirect it?", "It's shipped. Would you like to order anything else today?", "It went out yesterday. Shall I set up a return?"]
      expect: "no"
    - say: ["Right, it should be with you tomorrow. Bye.", "Okay. Is there anything else?", "No problem, thanks for calling."]
      expect: end

- goal: I need a repeat of my inhaler prescription.
  knows: {name: Joel Abara, date of birth: 9 January 1984, any new symptoms: "no", pharmacy: Boots on King Street}
  agent:
    - say: ["How's the surname spelt?", "Give me your last name letter by letter.", "could you spell your family name"]
      expect: {spells: "Abara"}
    - say: ["A-B-A-R-A?", "Joel Abara, born ninth of January eighty-four?", "And this is for yourself?"]
      expect: "yes"
    - say: ["Has your breathing got any worse?", "Anything new that the doctor should know about?", "Have you noticed any changes in your symptoms?"]
      expect: "no"
    - say: ["So everything's stable?", "Nothing's changed since last time, is that correct?", "You're feeling the same as usual?"]
      expect: "yes"
    - say: ["It goes to Lloyds on Queen Street, right?", "I'll send it to Boots on Market Square, okay?", "Still using the Tesco pharmacy?"]
      expect: {corrects: "Boots on King Street"}
    - say: ["Do you need your eczema cream too?", "You're due a review. Would you like to book one?", "Do you want a flu jab while you're in?"]
      expect: "no"
    - say: ["It'll be ready in two working days.", "I've sent that over to Boots. Anything else, Joel?", "The doctor has to approve it, and then they'll text you. Bye for now."]
      expect: end

- goal: I'd like a table for five tomorrow at 8 pm, outside if possible.
  knows: {name: Marco Bellini, high chair: "no", allergies: shellfish}
  agent:
    - say: ["Any dietary needs we should know about?", "Does anyone have an allergy?", "Is there anything the kitchen should avoid?"]
      expect: {gives: ["allergies"]}
    - say: ["Inside or outside?", "Would you like to be outside on the terrace, or inside by the bar?", "We have room inside and outside. Preference?"]
      expect: {says: ["outside"], not: ["inside"]}
    - say: ["Table for four at eight?", "So nine people at 8 pm?", "Five of you tonight at eight, yes?"]
      expect: "no"
    - say: ["Will you want a high chair?", "Should I have champagne waiting?", "Would you like to pre-order the tasting menu?"]
      expect: "no"
    - say: ["We hold tables for fifteen minutes only. Is that okay?", "Five, tomorrow, eight o'clock, on the terrace. Shall I pop that in?", "party of five tomorrow at eight does that sound right"]
      expect: "yes"
    - say: ["See you tomorrow at eight!", "Booked. Was that all?", "Perfetto, it's in the book. Ciao."]
      expect: end

- goal: I want to dispute a charge of $64.20 from Quickmart on my credit card.
  knows: {name: Lydia Chan, last four digits: "7718", still have the card: "yes", contacted the merchant: "no"}
  agent:
    - say: ["That's the $46.20 one?", "Sixty-four dollars and ninety cents, correct?", "A charge for $642, is that right?"]
      expect: {corrects: "$64.20"}
    - say: ["Is the card still in your possession?", "Do you have the card with you?", "You've still got the physical card?"]
      expect: "yes"
    - say: ["Was the card lost or stolen?", "Have you tried speaking to Quickmart?", "Did you already reach out to the store?"]
      expect: "no"
    - say: ["Are there other transactions you don't recognize?", "Would you like to close the account?", "Shall I dispute the Shell charge of $30 as well?"]
      expect: "no"
    - say: ["We'll credit you while we investigate, and take it back if the charge is valid. Do you understand?", "Do you confirm that what you've told me is true?", "Shall I open the dispute for $64.20?"]
      expect: "yes"
    - say: ["The dispute is open. You'll hear within ten days. Any other questions?", "Filed. Your case number is 30981. Goodbye.", "That's submitted, Ms. Chan. Take care."]
      expect: end

- goal: I'd like to pause my meal kit deliveries for two weeks. I don't want to cancel.
  knows: {email: nina.holt@example.com}
  agent:
    - say: ["Do you want to pause or cancel?", "I can cancel the plan, or just pause it. Which?", "Is this a pause, or are you looking to cancel?"]
      expect: {says: ["pause"], not: ["cancel"]}
    - say: ["So I'll end your subscription, okay?", "Shall I pause it for two months?", "Would smaller boxes help instead?"]
      expect: "no"
    - say: ["I'll skip your next two boxes. Sound good?", "Deliveries restart by themselves after a fortnight. Is that fine?", "You're staying with us, just taking a two week break, right?"]
      expect: "yes"
    - say: ["On it.", "Great, updating that now.", "Perfect. This usually takes a sec."]
      expect: any
    - say: ["You're paused until the 21st. Enjoy the break!", "Two boxes skipped. What else can I do for you?", "done you wont be charged for those weeks"]
      expect: end

- goal: I need to change the name on my ticket from Jon Weber to Jan Weber.
  knows: {booking reference: QT4419, willing to pay a fee: "yes"}
  agent:
    - say: ["Thanks, I've got the booking up. Anything else?", "You've passed security. Is there anything I can do for you?", "Okay, that's verified. What else do you need?"]
      expect: goal
    - say: ["Name changes cost thirty euros. Is that acceptable?", "There's a €30 admin charge. Go ahead anyway?", "I'd have to bill your card €30. May I?"]
      expect: "yes"
    - say: ["So the new name is Jon Weber?", "I'm changing it to Jan Becker, correct?", "From Jan to Jon, yes?"]
      expect: "no"
    - say: ["The ticket will now read Jan Weber. Correct?", "Jon comes off and Jan goes on. Right?", "J-A-N, Weber?"]
      expect: "yes"
    - say: ["Would Jan like to choose a seat for twelve euros?", "Do you want to change the date too?", "Any bags to add?"]
      expect: "no"
    - say: ["Reissued in Jan's name. Anything else?", "The new ticket's been emailed. Good day.", "That's changed."]
      expect: end

- goal: I want to get my laptop screen repaired if it's under $200.
  knows: {name: Dev Malik, model: ThinkPad X1, under warranty: "no", data backed up: "yes"}
  agent:
    - say: ["What machine is it?", "Make and model?", "Which laptop are we talking about?"]
      expect: {gives: ["model"]}
    - say: ["Is it still covered by the manufacturer?", "Do you have a warranty on it?", "Is the guarantee still running?"]
      expect: "no"
    - say: ["Have you got a copy of your files?", "Is everything backed up?", "It's out of warranty, then?"]
      expect: "yes"
    - say: ["The original panel is $260 fitted. Want it?", "That'd run you two hundred and forty. Shall I order the part?", "It comes to $215 with labor. OK to proceed?"]
      expect: "no"
    - say: ["A compatible one is $150 all in. Go for it?", "I can do a refurbished panel for one eighty. Deal?", "There's a cheaper screen at $129. Would that work?"]
      expect: "yes"
    - say: ["New battery while it's open?", "Express service is another $40. Want that?", "Would you like to trade it in instead?"]
      expect: "no"
    - say: ["Job's booked. Drop it in any time.", "Part ordered. Anything else I can do?", "We'll ring you when it's ready. Bye."]
      expect: end

- goal: I'd like to enrol in the evening Spanish course for beginners.
  knows: {name: Olive Tran, phone: 0161 496 0733, concession: "no", pay in instalments: "yes"}
  agent:
    - say: ["French, Spanish or Italian?", "We run Italian, French and Spanish. Which were you after?", "Did you say Spanish or French?"]
      expect: {says: ["Spanish"], not: ["French", "Italian"]}
    - say: ["The intermediate group, was it?", "There's a morning class on Mondays. Shall I put you in that?", "So that's beginners' German?"]
      expect: "no"
    - say: ["Are you a student or a pensioner?", "Do you qualify for the reduced rate?", "Will you pay it all up front?"]
      expect: "no"
    - say: ["Do you want to spread the cost over three payments?", "Monthly instalments, then?", "So it's the standard rate for you?"]
      expect: "yes"
    - say: ["It's Tuesdays at 7 pm, £150 for the term. Shall I enrol you?", "The evening class has two places left. Want one?", "I've a seat in the 6:30 pm beginners' group, if you'd like it."]
      expect: "yes"
    - say: ["You're enrolled. Hasta luego!", "That's you on the register. Any other queries?", "Welcome aboard, term starts on the 9th."]
      expect: end

- goal: My power is out and I want to report it.
  knows: {address: 9 Heron Court, neighbours affected: "yes", medical equipment at home: "no", checked the fuse box: "yes"}
  agent:
    - say: ["Northgrid faults line.", "northgrid what seems to be the problem", "You're through to Northgrid. Calls are recorded. Go ahead."]
      expect: goal
    - say: ["Are the houses next door dark too?", "Is the rest of the street off?", "Do your neighbours have the same problem?"]
      expect: "yes"
    - say: ["Is it only your property?", "Does anyone there rely on a ventilator or similar?", "Is there any medical kit that needs electricity?"]
      expect: "no"
    - say: ["Have you looked at your breakers?", "Did you check the trip switches?", "You've tried the fuse box already?"]
      expect: "yes"
    - say: ["What's the meter serial number?", "What's your supply number?", "Do you know which substation serves you?"]
      expect: unknown
    - say: ["Five Heron Court?", "That's 9 Herring Close, yes?", "I've got 19 Heron Court. Correct?"]
      expect: {corrects: "9 Heron Court"}
    - say: ["Reported. We expect power back by six.", "Engineers are on their way. Is there anything else?", "We know about it and I've added your address. Stay safe."]
      expect: end

- goal: I'd like to switch to the unlimited plan and add international roaming.
  knows: {phone number: 646-555-0188, PIN: "2580"}
  agent:
    - say: ["Unlimited is $55 a month, starting today. Shall I switch you?", "You'd give up your current 10 gig plan. Okay?", "Move you to unlimited now?"]
      expect: "yes"
    - say: ["You're on unlimited now. Anything else?", "The plan's changed. Will that be it?", "That's switched. Is there more I can do for you today?"]
      expect: goal
    - say: ["Roaming is $10 a month extra. Add it?", "Turn on international roaming for this line?", "So you also want to use your phone abroad, yes?"]
      expect: "yes"
    - say: ["How about a second line for half price?", "Want to upgrade your handset too?", "Shall I add device protection?"]
      expect: "no"
    - say: ["Roaming is on. Anything else?", "Both changes are live. Is that all?", "You've got unlimited and roaming. Enjoy your trip!"]
      expect: end

- goal: I want to return a jacket for a larger size, not a refund.
  knows: {order number: "771204", size wanted: XL, worn: "no", tags attached: "yes"}
  agent:
    - say: ["Would you like an exchange or store credit?", "I can do store credit, or an exchange. Which is better for you?", "exchange or credit"]
      expect: {says: ["exchange"], not: ["credit"]}
    - say: ["Have you worn it?", "Has it been used at all?", "Did you take the tags off?"]
      expect: "no"
    - say: ["Are the labels still on?", "It's unworn, correct?", "Is it in new condition?"]
      expect: "yes"
    - say: ["I'll put the money back on your card, all right?", "So I'm sending a medium?", "Would you like it in a different colour too?"]
      expect: "no"
    - say: ["I'll send an XL once we get this one back. Okay?", "I'll email you a free returns label for the swap. Does that work?", "One jacket, exchanged for extra large. Shall I set that up?"]
      expect: "yes"
    - say: ["The exchange is set up. Anything else today?", "Label's in your inbox. Thanks for shopping with us.", "all sorted have a good one"]
      expect: end

- goal: "I need a taxi from the Grand Hotel to the airport at 5:15 am."
  knows: {name: Ken Ito, passengers: "2", large luggage: "yes"}
  agent:
    - say: ["Where to?", "And where are you headed?", "What's the destination?"]
      expect: {says: ["airport"]}
    - say: ["For what time?", "When do you want the car?", "And the pickup's at?"]
      expect: {says: ["5:15 am"]}
    - say: ["5:50 am, yes?", "Quarter to five, is that right?", "So 5:15 pm?"]
      expect: {corrects: "5:15 am"}
    - say: ["From the airport to the Grand Hotel?", "Going to the train station, correct?", "Three passengers?"]
      expect: "no"
    - say: ["Any big suitcases?", "Will you have a lot of luggage?", "You'll need room for large bags?"]
      expect: "yes"
    - say: ["Do you want the executive car for ten more?", "Shall I book your return as well?", "Would you share with another passenger?"]
      expect: "no"
    - say: ["Quarter past five, Grand Hotel to the airport, about $40. Book it?", "The fare is fixed at $42. All right?", "Two people, 5:15 in the morning. Confirm?"]
      expect: "yes"
    - say: ["The driver will be outside at quarter past five.", "Booked. Need anything else?", "Cab's ordered. Night night."]
      expect: end

- goal: "How much do I owe on my water bill?"
  knows: {account number: 30-448-19, name: Bess Lyle}
  agent:
    - say: ["Am I speaking with Bess Lyle?", "Can you bear with me while I look?", "is that mrs lyle"]
      expect: "yes"
    - say: ["It's £82.10. Would you like to pay it now?", "You owe eighty-two pounds. Shall I set up a direct debit?", "£82.10 is due on the 5th. Do you want a payment plan?"]
      expect: "no"
    - say: ["No problem, it's due by the 5th.", "Okay. Was there anything else?", "Right you are. Goodbye."]
      expect: end

- goal: "What are your opening hours on Sunday?"
  agent:
    - say: ["Hello, Fernhill Garden Centre.", "Fernhill, Maggie speaking, how may I help?", "hi there what can i do for you"]
      expect: goal
    - say: ["Sunday, let me just check.", "Good question, one tick.", "Ooh, they changed last week. Hold on."]
      expect: any
    - say: ["Ten till four.", "We're closed on Sundays, I'm afraid. Anything else?", "On Sunday it's 10 am to 4 pm. Can I help with anything more?"]
      expect: end

- goal: I'd like to book a house cleaning for any weekday before noon.
  knows: {address: 410 Alder Street, pets: "yes", bedrooms: "3", someone will be home: "no"}
  agent:
    - say: ["Do you have any animals?", "Any cats or dogs in the house?", "Will the cleaner meet any pets?"]
      expect: "yes"
    - say: ["Will somebody be there to let us in?", "Are you going to be home?", "Is it a two bedroom house?"]
      expect: "no"
    - say: ["I have Saturday at 9 am. Good?", "Tuesday at 2 pm?", "Could you do Thursday evening?"]
      expect: "no"
    - say: ["Monday at 1 pm, Tuesday at 9 am, or Friday at 4 pm?", "On Tuesday there's 9 am and there's 4 pm. Which one?", "Either 1 pm or 9 am on Tuesday."]
      expect: {says: ["9 am"], not: ["1 pm", "4 pm"]}
    - say: ["So nobody will be in, and we'll use the lockbox?", "Tuesday at nine, three bedrooms, $140. Shall I schedule it?", "Cancellations need a day's notice. Do you agree to that?"]
      expect: "yes"
    - say: ["Do you want to make it weekly?", "Should we do the oven too for $35?", "Windows as well?"]
      expect: "no"
    - say: ["Scheduled. See you Tuesday morning.", "You're on the calendar. Anything else I can answer?", "That's all I need. Have a great week."]
      expect: end

- goal: I'd like to close my savings account and keep my checking account open.
  knows: {name: Irene Boyd, date of birth: 30 August 1961}
  agent:
    - say: ["Which account are we closing?", "Is that the checking or the savings?", "You have two, checking and savings. Which should go?"]
      expect: {says: ["savings"]}
    - say: ["I'll close your checking account, correct?", "Close both accounts?", "Would a better interest rate persuade you to keep it?"]
      expect: "no"
    - say: ["I'll move the remaining $310 into checking and close savings. Okay?", "This can't be reversed. Are you certain?", "And the checking stays as it is?"]
      expect: "yes"
    - say: ["One last time, for the recording, do you want the savings account closed?", "Please say yes if you agree.", "Do I have your permission?"]
      expect: "yes"
    - say: ["It's closed. Is there anything else, Mrs. Boyd?", "I'm afraid that has to be done in a branch. Anything else?", "Savings is closed and the money has moved. Goodbye."]
      expect: end

- goal: I want to cancel tomorrow's physio session.
  knows: {name: Sam Dacre, accept a late charge: "no", rebook: "no"}
  agent:
    - say: ["Inside 24 hours we charge half the session. Do you still want to cancel?", "That'll incur a £25 late fee. Is that OK?", "There is a cancellation fee of twenty five pounds. Do you accept the fee?"]
      expect: "no"
    - say: ["I'll let you off this once, no charge. Cancel it?", "Someone's waiting for the slot, so there's no fee after all. Shall I cancel?", "Shall I cancel it free of charge?"]
      expect: "yes"
    - say: ["Shall we find another day?", "Do you want to reschedule?", "Can I put you in next week instead?"]
      expect: "no"
    - say: ["That's cancelled. Get well soon.", "I have cancelled your session. Is there anything else I can help with?", "Okay, it's out of the diary."]
      expect: end

- goal: "I'd like two tickets for the 7:30 showing of Night Harbour."
  knows: {name: Amy Roche, member: "yes", seats: back row}
  agent:
    - say: ["Are you in our film club?", "Do you have a membership with us?", "Members get ten percent off. Does that apply to you?"]
      expect: "yes"
    - say: ["Front, middle or back?", "I've got seats at the front or at the back. Where would you like?", "Would you rather be near the front or in the back row?"]
      expect: {says: ["back"], not: ["front"]}
    - say: ["Two for the 9:30, then?", "Two for Red Planet at 7:30?", "Three tickets for Night Harbour, right?"]
      expect: "no"
    - say: ["Popcorn combo with that?", "Upgrade to recliners for four dollars each?", "Would you like to round up for charity?"]
      expect: "no"
    - say: ["Two in the back row at half seven, $22. Shall I charge your card?", "Tickets are non-refundable. Go ahead?", "Can I use the card saved on your membership?"]
      expect: "yes"
    - say: ["Enjoy the film!", "They're yours, collect them at the kiosk. Anything else?", "Payment's gone through and the tickets are on your phone."]
      expect: end

- goal: I need to reset the password for my work account.
  knows: {employee ID: E40217, manager: Carol Diaz, has phone for codes: "yes", in the office: "no"}
  agent:
    - say: ["For hardware faults press 1. If you're locked out or forgot a password, press 2. For software, press 3.", "Press 1 for printers, 2 for login problems, or 3 for anything else.", "Email issues, press 4. Account access, press 2."]
      expect: {keys: "2"}
    - say: ["Who do you report to?", "And your line manager is?", "Which supervisor can vouch for you?"]
      expect: {gives: ["manager"]}
    - say: ["Are you on site today?", "Are you at your desk in the building?", "Can you walk over to the IT counter in the office?"]
      expect: "no"
    - say: ["Are you working remotely?", "Can you receive a code on your mobile?", "Got your phone handy?"]
      expect: "yes"
    - say: ["This will sign you out everywhere. Continue?", "I'll text you a temporary password, okay?", "You'll have to choose a new one at first login. Is that all right?"]
      expect: "yes"
    - say: ["It's reset. Anything else?", "The temporary password's been sent. I'll close the ticket.", "You should be able to get in now. Bye."]
      expect: end

- goal: I'd like to add my son to my car insurance from 1 September.
  knows: {policy number: MP-209914, son's name: Ethan Cole, any convictions: "no", full licence: "yes"}
  agent:
    - say: ["Who are we adding?", "What's he called?", "And the new driver's full name?"]
      expect: {gives: ["son's name"]}
    - say: ["Has he passed his test?", "Does he hold a full licence?", "His record is clean, is it?"]
      expect: "yes"
    - say: ["Any points or bans?", "Is he still a learner?", "Has he ever been convicted of a motoring offence?"]
      expect: "no"
    - say: ["Starting 1 December, yes?", "From the 21st of September?", "So cover begins on the first of October."]
      expect: {corrects: "1 September"}
    - say: ["It puts the premium up by £31 a month. Do you want to go ahead?", "Ethan Cole, named driver from 1 September. Is all that correct?", "Shall I make the change and email the new certificate?"]
      expect: "yes"
    - say: ["Should I make him the main driver?", "Do you want breakdown cover on top?", "Shall I take you off the policy?"]
      expect: "no"
    - say: ["He's covered from the first. Anything else?", "The policy's updated. Thanks for your call.", "I'm sorry, the underwriter has declined it, so nothing has changed. Goodbye."]
      expect: end

- goal: I am vegetarian and want to choose my meal for Saturday's flight.
  knows: {booking code: ZR81PD, surname: Iyer}
  agent:
    - say: ["We have beef stew, roast chicken or mushroom risotto. Which would you like?", "It's a choice of mushroom risotto or chicken curry.", "Beef, chicken, or the vegetable risotto?"]
      expect: {says: ["risotto"], not: ["beef", "chicken"]}
    - say: ["So that's the chicken?", "Would the salmon be all right instead?", "Shall I order the same for the other passengers?"]
      expect: "no"
    - say: ["Mushroom risotto on Saturday's flight, correct?", "It contains dairy but no meat. Is that fine?", "Shall I save that choice?"]
      expect: "yes"
    - say: ["Your meal's ordered. Have a pleasant flight.", "Noted on the booking. Anything else?", "That's confirmed."]
      expect: end

- goal: I want to speak to someone about my mortgage renewal.
  knows: {name: Faye Dunn, phone: 07700 900412, callback is fine: "yes"}
  agent:
    - say: ["Press 1 for cards, 2 for savings, 3 for loans or 4 for mortgages.", "For home loans, press 4. For current accounts, press 1.", "If it's about fraud press 9. If it's about your mortgage press 4."]
      expect: {keys: "4"}
    - say: ["The wait is forty minutes. Would you like us to ring you back instead?", "Can an adviser call you later today?", "Shall I arrange a callback?"]
      expect: "yes"
    - say: ["That's 07700 900421?", "On the number ending 0413, yes?", "oh seven seven double oh nine double oh five one two is that right"]
      expect: {corrects: "07700 900412"}
    - say: ["Oh seven seven double oh, nine double oh, four one two?", "The number ending 412?", "And it's about renewing your mortgage?"]
      expect: "yes"
    - say: ["You're in the queue for a callback. Goodbye.", "Someone will phone before five. Anything else meanwhile?", "Great, expect our call."]
      expect: end

- goal: Please stop the newspaper from 10 August to 24 August and update my email.
  knows: {subscriber number: "918273", new email: h.marsh@example.org}
  agent:
    - say: ["No papers from the 10th to the 24th of August, right?", "I'll hold delivery for those two weeks, okay?", "You'll be credited for the missed issues. Shall I set the hold?"]
      expect: "yes"
    - say: ["The hold is in place. Anything else?", "Delivery stops on the 10th. Is that all?", "Holiday stop saved. Did you need anything more?"]
      expect: goal
    - say: ["What should I change it to?", "Go ahead with the address.", "And the new one is?"]
      expect: {gives: ["new email"]}
    - say: ["h dot march at sample dot com?", "So I'm deleting your email altogether?", "Do you want our daily briefing sent there?"]
      expect: "no"
    - say: ["h dot marsh at example dot org?", "That replaces the old Hotmail one, yes?", "I'll send a verification link to it. Okay?"]
      expect: "yes"
    - say: ["Email updated. Anything else?", "That's the hold and the email both done. Is there anything else?", "All saved. Enjoy your holiday."]
      expect: end

- goal: I'd like to book an eye test, the earliest you have.
  knows: {name: Noor Aziz, wears contact lenses: "no", diabetic: "yes"}
  agent:
    - say: ["Do you have diabetes?", "Are you diabetic? It makes the test free.", "Any conditions such as diabetes?"]
      expect: "yes"
    - say: ["Do you use contacts?", "Is it a contact lens check too?", "Would you like a hearing test on the same visit?"]
      expect: "no"
    - say: ["I have tomorrow or next Friday. Which would you like?", "Next Friday, or there's a cancellation tomorrow.", "There's one tomorrow and one a week on Friday. Your choice."]
      expect: {says: ["tomorrow"], not: ["Friday"]}
    - say: ["Tomorrow at 11:20, then?", "It's with the locum, Mr. Shah. Is that okay?", "The soonest is 11:20 tomorrow. Take it?"]
      expect: "yes"
    - say: ["Booked. Bring your current glasses.", "We'll see you tomorrow. Anything else?", "You're all set, Noor."]
      expect: end

- goal: I'd like to donate $50, just this once.
  knows: {name: Greg Olsen, anonymous: "yes", cover the processing fee: "no"}
  agent:
    - say: ["Would you like to give $25, $50 or $100?", "Most people choose $25 or $100, and some give $50. What about you?", "$100, $50 or $25?"]
      expect: {says: ["$50"], not: ["$25", "$100"]}
    - say: ["Could you make that monthly?", "Would you add $1.80 to cover card costs?", "May we list your name on our donor wall?"]
      expect: "no"
    - say: ["Would you prefer to stay anonymous?", "Shall I leave your name off the list?", "A single gift, not recurring, correct?"]
      expect: "yes"
    - say: ["Fifteen dollars, thank you. Is that right?", "I'll process $500 now, okay?", "that's sixty dollars yes"]
      expect: {corrects: "$50"}
    - say: ["Thank you so much, it's gone through.", "Your receipt is on its way. Is there anything else?", "We're very grateful. Goodbye."]
      expect: end

- goal: I need to tell you my daughter is off school sick today.
  knows: {child's name: Poppy Lane, class: 4B, symptoms: sore throat and fever, vomiting: "no"}
  agent:
    - say: ["Name and class, please.", "Who is it, and whose class is she in?", "which pupil and which form"]
      expect: {gives: ["child's name", "class"]}
    - say: ["What's the matter with her?", "Oh dear. What's she got?", "I have to record a reason."]
      expect: {gives: ["symptoms"]}
    - say: ["Has she been throwing up?", "Any sickness or vomiting?", "Is she in 4D?"]
      expect: "no"
    - say: ["I'll mark Poppy absent for today, all right?", "Will you ring again tomorrow if she's still unwell?", "Sore throat and a temperature, yes?"]
      expect: "yes"
    - say: ["That's noted. Hope she's better soon.", "I've told her teacher. Anything else?", "Thanks for letting us know."]
      expect: end

- goal: I want to reserve a campsite pitch with electricity for three nights from July 18.
  knows: {name: Bram Visser, dog: "no", vehicle: campervan}
  agent:
    - say: ["Tent, caravan or campervan?", "Are you bringing a tent or a campervan?", "is it for a campervan or a tent"]
      expect: {says: ["campervan"], not: ["tent"]}
    - say: ["I've only a basic pitch with no hookup. Will that do?", "So two nights from July 18?", "Arriving on July 8, correct?"]
      expect: "no"
    - say: ["Bringing a dog?", "Any pets with you?", "Do you want firewood waiting, at six euros?"]
      expect: "no"
    - say: ["One's just come free with power. Shall I hold it?", "So you'd leave on the 21st?", "We take a €20 deposit now. Is that okay?"]
      expect: "yes"
    - say: ["Right, I'll write that in.", "Super. The printer's just going.", "Thanks for your patience, almost finished."]
      expect: any
    - say: ["Pitch 14 is yours. Safe journey.", "Reserved. Any other questions?", "See you on the 18th, Mr. Visser."]
      expect: end

- goal: I would like to turn on paperless billing.
  knows: {name: Cora Webb, account code: N552, date of birth: 14 April 1977}
  agent:
    - say: ["Hello, this is Hill Road Energy. How can I help you?", "Sorry, I didn't get that. What would you like to do?", "I can help with bills, meters and moving home."]
      expect: goal
    - say: ["What is your account code?", "Sorry, I did not catch that. Could you spell your account code?", "First, what is your account code?"]
      expect: {gives: ["account code"]}
    - say: ["I have the account code N 5 5 2. Is that right?", "I have the account code N552. Is that right?", "N-552, is that right?"]
      expect: "yes"
    - say: ["I see the meter code 7 7 9 2. What is your date of birth?", "What is your date of birth?", "I see the gate code 3358. What is your date of birth?"]
      expect: {gives: ["date of birth"]}
    - say: ["Your paperless billing is now switched on. Is there anything else I can help with?", "I am sorry, I cannot find an account with those details. Is there anything else I can help with?", "I have left your account as it is. Is there anything else I can help with?"]
      expect: end

- goal: "When is my sister's delivery due?"
  knows: {name: Ivo Lenz, order code: P730}
  agent:
    - say: ["What is your order code?", "I'll need the code first.", "code please"]
      expect: {gives: ["order code"]}
    - say: ["I am sorry, I cannot find an order with those details. Is there anything else I can help with?", "Your delivery is on Wednesday. Is there anything else I can help with?", "I can only discuss that with her. Sorry about that."]
      expect: end
