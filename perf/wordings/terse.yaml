# A language model wrote this file. Correct agents that are terse or old-fashioned scripted systems, British and American.
- goal: I want to report that my recycling bin was not collected.
  knows: {name: Alan Prewitt, postcode: LS6 2QT, house number: "19", bin was out by 7 am: "yes", bin was overfilled: "no"}
  agent:
    - say: ["Wexborough Council. State the reason for your call.", "Council services. How can I help?", "Welcome to Wexborough Borough Council. After the tone, say briefly what you require.", "Wexborough Council, go ahead."]
      expect: goal
    - say:
        - "For council tax, press 1. For bins and recycling, press 2. For housing, press 3."
        - "Press 1 for parking. Press 2 for missed collections. Press 3 for anything else."
        - "If your call concerns refuse or recycling, press 2. For planning, press 4."
        - "Using your keypad, select 1 for new bins, 2 for a bin not collected, or 3 for bulky items."
      expect: {keys: "2"}
    - say: ["Postcode and house number?", "Please say your house number, followed by your postcode.", "Number of the property, and the postcode.", "Kindly state the postcode, then the door number."]
      expect: {gives: [postcode, house number]}
    - say: ["Was the bin out by 7 am?", "Bins must be presented by seven. Was yours? Answer yes or no.", "Out on the kerb by seven, was it?", "Did you put it out before seven in the morning?"]
      expect: "yes"
    - say: ["Was it overfilled?", "Was the bin too full for the lid to shut?", "Overflowing at all?", "If the bin was overfilled, say yes. Otherwise, say no."]
      expect: "no"
    - say: ["Log a missed collection at number 19?", "A crew can return within two working days. Do you wish to request this?", "Missed recycling, 19, LS6 2QT. Correct?", "Shall I send the lorry back?"]
      expect: "yes"
    - say: ["Logged. Leave the bin out. Anything else?", "Your report has been recorded. Thank you for calling. Goodbye.", "Done. They'll be round by Thursday.", "Recollection booked. Do you require any other service?"]
      expect: end

- goal: I need to pay a parking ticket.
  knows: {name: Denise Kowalski, citation number: "4471902", license plate: 7KLM220, use the card on file: "yes"}
  agent:
    - say: ["City Parking Bureau. How may I direct your call?", "Parking violations. What do you need?", "You have reached the Dalton Parking Bureau. In a few words, tell me why you are calling.", "Parking Bureau. Go ahead."]
      expect: goal
    - say: ["Citation number?", "Please say the seven-digit number printed at the top of the ticket.", "Number on the ticket.", "Speak your citation number now."]
      expect: {gives: [citation number]}
    - say: ["Plate?", "State the license plate of the vehicle cited.", "And the tag number on the car?", "For verification, say your plate number."]
      expect: {gives: [license plate]}
    - say: ["Do you wish to contest this citation?", "Disputing it?", "Would you like to request a hearing instead of paying? Say yes or no.", "Want to file an appeal?"]
      expect: "no"
    - say: ["Forty-five dollars due. Pay now?", "The balance is $45. Payment closes the case. Do you wish to continue?", "That's $45. Paying in full today?", "To pay forty-five dollars, say yes. To go back, say no."]
      expect: "yes"
    - say: ["Card on file?", "A stored card was found. Use this card?", "Charge the card we have?", "Do you authorize payment from the card on file?"]
      expect: "yes"
    - say: ["Processing. Do not hang up.", "One moment.", "Please wait while your transaction is authorized.", "Running it now."]
      expect: any
    - say: ["Approved. Citation closed.", "Payment accepted. Confirmation 8820. Goodbye.", "Paid. Anything else?", "Your balance is zero. You may now hang up."]
      expect: end

- goal: I'd like to book an MOT for my car on Thursday.
  knows: {name: Fiona Galbraith, registration: YD17 KXP, make: Skoda, courtesy car: "no"}
  agent:
    - say: ["Hobbs Motors.", "Garage. What can I do for you?", "Thank you for telephoning Hobbs Motors. Please state your requirement.", "Hobbs Motors, morning. Yes?"]
      expect: goal
    - say: ["Reg and make?", "Please give the make of the vehicle and its registration mark.", "What make is it, and what's the number plate?", "Registration, then manufacturer, please."]
      expect: {gives: [registration, make]}
    - say: ["Mileage?", "Please state the current odometer reading.", "How many miles has it done?", "When was the cambelt last changed?"]
      expect: unknown
    - say: ["No matter. Thursday, half eight. Suit you?", "Not essential. Thursday at ten is available. Accept this appointment?", "Never mind. Can do Thursday at two. Any good?", "We'll check here. Thursday at nine, all right?"]
      expect: "yes"
    - say: ["Full service with it?", "An oil change may be added for forty-nine pounds. Add this item?", "Want the air con regassed while it's in?", "Valet as well? Twenty quid."]
      expect: "no"
    - say: ["Courtesy car?", "Will you require a courtesy vehicle?", "Need a loan car for the day?", "Do you want a car to use while we've got yours?"]
      expect: "no"
    - say: ["Name?", "Please say the name for the booking.", "Who shall I put down?", "And you are?"]
      expect: {gives: [name]}
    - say: ["Booked. See you Thursday.", "Your MOT is confirmed for Thursday. Goodbye.", "You're in. That the lot?", "Right, that's in the diary. Cheerio."]
      expect: end

- goal: I want to renew my library book, unless there is a charge for it.
  knows: {name: Oscar Lund, card number: "20938841", title: The Salt Road}
  agent:
    - say: ["County Library. How can I help?", "Library telephone service. Say what you would like to do.", "Circulation desk.", "This is the Millbrook Library automated line. Please make your request."]
      expect: goal
    - say: ["Card number?", "Say the eight digits beneath the barcode on your card.", "Borrower number, please.", "Your library card number is required to continue."]
      expect: {gives: [card number]}
    - say: ["Which book?", "You have three items on loan. Say the title to be renewed.", "Title?", "What's it called?"]
      expect: {gives: [title]}
    - say: ["No charge. Three more weeks?", "This item may be renewed free of charge. Renew it?", "Costs nothing. Go ahead?", "Fee due, zero. To renew, say yes."]
      expect: "yes"
    - say: ["Reserve the sequel too?", "Do you wish to join the Friends of the Library for ten dollars a year?", "Sign you up for the newsletter?", "Would you like to place a hold on another title? Yes or no."]
      expect: "no"
    - say: ["Renewed. Due May 6.", "One item renewed. Thank you for using the library. Goodbye.", "It's yours till May 6. Anything else?", "Renewal complete. Is there another transaction?"]
      expect: end

- goal: I want to report my debit card lost and get a replacement.
  knows: {name: Imogen Clarke, date of birth: 4 February 1991, last four digits: "6032", unrecognised payments: "no"}
  agent:
    - say: ["Northgate Bank. What is your call about?", "Card services. How can I help?", "Welcome to Northgate telephone banking. Please say what you need.", "Northgate. Go ahead, caller."]
      expect: goal
    - say: ["Full name and date of birth.", "For security, state your date of birth and your name.", "Who's speaking? And born when?", "Identification is required. Name and birth date, please."]
      expect: {gives: [name, date of birth]}
    - say: ["Last four digits of the card?", "Say the final four numbers of the missing card.", "Card ending in what?", "Which card? Last four will do."]
      expect: {gives: [last four digits]}
    - say: ["Card ending 6023. Correct?", "I heard six, zero, three, nine. Is that right?", "6832, yes?", "You said 5032. Please confirm."]
      expect: {corrects: "6032"}
    - say: ["6032. Any payments you don't recognise?", "Corrected. Have you noticed any unrecognised transactions?", "Got it now. Anything on the account that wasn't you?", "Amended to 6032. Are there unfamiliar payments to report?"]
      expect: "no"
    - say: ["Block it and send a new one?", "The card will be cancelled permanently and replaced. Do you wish to proceed?", "It won't work again, even if found. Still go ahead?", "Cancel card 6032 and reissue. Confirm?"]
      expect: "yes"
    - say: ["Add card protection at three pounds a month?", "Do you also wish to close the current account?", "Stop your credit card as well?", "Would you like to upgrade to a Premier account for a monthly fee?"]
      expect: "no"
    - say: ["Lost card stopped. New one in three days. Anything else?", "Your replacement has been ordered. Thank you for calling Northgate.", "All done. It'll be in the post tonight.", "Debit card cancelled and reissued. Goodbye."]
      expect: end

- goal: I need a taxi to the airport tomorrow at 6 am.
  knows: {name: Ray Delgado, pickup address: 92 Fulton Avenue, passengers: "3", wheelchair access: "no"}
  agent:
    - say: ["Checker Cab.", "Dispatch. What do you need?", "Thank you for calling Metro Checker. State your request after the tone.", "Checker Cab, go ahead."]
      expect: goal
    - say: ["Where from?", "Say the pickup address.", "Where are we getting you?", "Starting point?"]
      expect: {gives: [pickup address]}
    - say: ["How many riding?", "State the number of passengers.", "How many of you?", "Headcount?"]
      expect: {gives: [passengers]}
    - say: ["Wheelchair van?", "Is a wheelchair accessible vehicle required?", "Anybody in a wheelchair?", "If you need wheelchair access, say yes. If not, say no."]
      expect: "no"
    - say: ["Tomorrow, 6 pm, airport. Right?", "Pickup is set for 7 am tomorrow. Is this correct?", "Five in the morning, yeah?", "Three to the airport at 8 am. Confirm?"]
      expect: {corrects: 6 am}
    - say: ["6 am. Flat forty bucks. Okay?", "Changed to 6 am tomorrow, from 92 Fulton Avenue. Book this ride?", "Six in the morning, Fulton to the airport. Good?", "Sorry. 6 am. Driver waits five minutes, tops. That work?"]
      expect: "yes"
    - say: ["Need a return trip?", "Upgrade to a luxury sedan for twenty dollars more?", "Book the ride back too?", "Would you like this trip repeated weekly?"]
      expect: "no"
    - say: ["You're booked. Be out front.", "Your reservation is complete. Goodbye.", "Cab's set for six. Anything else?", "Okay. He'll be there at six. Bye now."]
      expect: end

- goal: I'd like to submit my gas meter reading.
  knows: {name: Bernard Oyelaran, customer number: "55120784", meter reading: "04418", read today: "yes"}
  agent:
    - say: ["Albion Gas. How may we help you?", "Welcome to Albion Gas. Please say the purpose of your call.", "Albion Gas, what's it regarding?", "You are through to Albion Gas. Speak after the tone."]
      expect: goal
    - say:
        - "For a gas leak, press 1. For payments, press 2. For meter readings, press 3."
        - "To give a reading, press 3. To hear your balance, press 5."
        - "Moving home, key 1. Bills, key 2. Readings, key 3. All other enquiries, key 0."
        - "Please press 3 to submit a meter reading, or 9 to hear these options again."
      expect: {keys: "3"}
    - say: ["Customer number, please.", "Say the customer reference shown on your bill.", "Your eight-digit account reference?", "Please quote your customer number."]
      expect: {gives: [customer number]}
    - say: ["Reading?", "Say the figures on the meter from left to right, ignoring any in red.", "What does the meter show?", "Numbers on the dial, please."]
      expect: {gives: [meter reading]}
    - say: ["04418. Correct?", "You said zero, four, four, one, eight. If that is right, say yes.", "Oh, double four, one, eight. Yes?", "The reading given is 04418. Please confirm."]
      expect: "yes"
    - say: ["Taken today?", "Was this reading taken today?", "Is that today's figure?", "Did you read the meter today? Please answer yes or no."]
      expect: "yes"
    - say: ["Book a smart meter fitting?", "Would you like to be transferred to our boiler cover sales team?", "Switch to a fixed tariff while you're on?", "Do you wish to raise your monthly direct debit?"]
      expect: "no"
    - say: ["Reading accepted. Goodbye.", "Your reading has been recorded and will appear on your next bill.", "That's on the account. Anything further?", "Thank you. Submission complete. Please replace the handset."]
      expect: end

- goal: I want to cancel my newspaper subscription, but not if there is an early termination fee.
  knows: {name: Judith Feld, phone: 617-555-0148, zip code: "02139"}
  agent:
    - say: ["Courier-Ledger circulation. How can I help?", "Subscriber services. State your request.", "Thank you for calling the Courier-Ledger. What is the nature of your call?", "Circulation. What'll it be?"]
      expect: goal
    - say: ["Phone number and zip?", "Say the telephone number on the account, then the delivery zip code.", "Zip code and home phone, please.", "To locate your subscription, we need your phone number and zip."]
      expect: {gives: [phone, zip code]}
    - say: ["Judith Feld?", "Is this the account of Judith Feld?", "Speaking with Ms. Feld?", "The name on file is Judith Feld. Is that you?"]
      expect: "yes"
    - say: ["Checking your contract.", "Please hold.", "Your account is being retrieved. Remain on the line.", "Hang on a sec."]
      expect: any
    - say: ["Thirty dollar fee to end it early. Cancel anyway?", "An early termination charge of $30 applies. Do you accept?", "You're under contract till March. Getting out costs thirty. Do it?", "To cancel and be billed $30, say yes. Otherwise, say no."]
      expect: "no"
    - say: ["Add the Sunday magazine, then?", "Would you like to extend your contract by twelve months at a reduced rate?", "Want the puzzle app? Four a month.", "Do you wish to purchase a gift subscription?"]
      expect: "no"
    - say: ["Left as is. You can cancel free in March. Anything else?", "No changes have been made. Goodbye.", "Okay. Paper keeps coming, no fee charged.", "Your subscription remains active. Thank you for calling."]
      expect: end

- goal: I need to move my dental check-up to the 18th, in the afternoon.
  knows: {name: Siobhan Keane, surname: Keane, date of birth: 30 June 1978, in pain: "no"}
  agent:
    - say: ["Dental surgery.", "Park Road Dental. Can I help?", "You have reached Park Road Dental Practice. Please say how we may assist.", "Reception, good morning."]
      expect: goal
    - say: ["Name and date of birth?", "Please state the patient's full name and date of birth.", "Who's it for? Date of birth too.", "Date of birth, then name, please."]
      expect: {gives: [name, date of birth]}
    - say: ["Spell the surname.", "Please spell your last name, one letter at a time.", "How are you spelling Keane?", "Surname in letters, please."]
      expect: {spells: Keane}
    - say: ["Any pain?", "Are you currently in pain? Say yes or no.", "Any toothache?", "Is anything hurting at present?"]
      expect: "no"
    - say: ["The 18th's busy. Would the 25th do instead?", "The first appointment found is on the 11th at 9 am. Accept it, or say no to keep searching.", "Morning of the 20th any use?", "There's a cancellation on the 12th, first thing. Want that instead?"]
      expect: "no"
    - say: ["On the 18th, then, 9:15 am or 2:30 pm?", "Two times remain on the 18th. Say 9:15 am or 2:30 pm.", "Right, the 18th. 2:30 after lunch, or 9:15 in the morning?", "For the 18th, choose between 9:15 am and 2:30 pm."]
      expect: {says: ["2:30"], not: ["9:15"]}
    - say: ["The 18th at half two. Move it?", "Your existing appointment will be released and replaced by the 18th at 2:30 pm. Proceed?", "2:30 on the 18th. Happy with that?", "Check-up, the 18th, 2:30 pm. Is that correct?"]
      expect: "yes"
    - say: ["Moved. Anything else?", "Your appointment has been rearranged. Goodbye.", "That's changed. See you on the 18th.", "Done. Is that all?"]
      expect: end

- goal: I want to order 500 litres of heating oil.
  knows: {name: Gareth Pugh, account number: F3309, tank is locked: "no", delivery when nobody is home: "yes"}
  agent:
    - say: ["Vale Fuels. Yes, please?", "Vale Fuels order line. State your requirement.", "Good day, Vale Fuels. What are you after?", "Orders. How can I help?"]
      expect: goal
    - say: ["Account?", "Please quote your account number.", "Got your account number there?", "Reference off your last invoice, please."]
      expect: {gives: [account number]}
    - say: ["900 litres, was it?", "Quantity entered, 5000 litres. Is this correct?", "Same as last time, 750 litres?", "I have 100 litres of heating oil. Right?"]
      expect: {corrects: "500"}
    - say: ["500. Premium additive for eighteen pounds?", "Quantity amended. Do you wish to add a tank inspection at thirty pounds?", "Five hundred, sorry. Want a smart gauge fitted as well?", "500 it is. Join the monthly top-up scheme?"]
      expect: "no"
    - say: ["Tank locked?", "Is the tank secured with a lock?", "Any padlock on the tank?", "Will the driver find the tank locked?"]
      expect: "no"
    - say: ["Okay to deliver if you're out?", "May delivery be made in your absence?", "Can he fill it with nobody home?", "Do you permit an unattended delivery?"]
      expect: "yes"
    - say: ["500 litres, £340, Tuesday. Place it?", "The total is £340, payable within ten days. Do you accept these terms?", "Comes to three forty with VAT. Go ahead?", "To confirm your order for 500 litres, say yes."]
      expect: "yes"
    - say: ["Ordered. Tanker's with you Tuesday.", "Your order has been placed. Thank you. Goodbye.", "That's on. Anything else?", "Order 6617 confirmed. Will there be anything further?"]
      expect: end

- goal: I want to claim compensation for a delayed train.
  knows: {name: Harriet Cole, ticket reference: TR88215, date of travel: 9 November, length of delay: 50 minutes, already claimed: "no"}
  agent:
    - say: ["Midshire Rail. What is your enquiry?", "Customer relations. How can I help?", "Welcome to Midshire Rail. Please tell us in a few words why you have rung.", "Midshire Rail, go ahead please."]
      expect: goal
    - say: ["Ticket reference and date of travel?", "State the day you travelled and the reference on your ticket.", "When was the journey? Booking reference too.", "Please supply your ticket reference, followed by the journey date."]
      expect: {gives: [ticket reference, date of travel]}
    - say: ["How late?", "State the length of the delay.", "By how much were you held up?", "Minutes behind on arrival?"]
      expect: {gives: [length of delay]}
    - say: ["Coach number?", "If known, state the train's service code.", "What reason did the guard give?", "Which platform did it leave from?"]
      expect: unknown
    - say: ["Not needed. Claimed for this journey before?", "Skipping that. Has a claim already been made on this ticket?", "Fine. Put in for it already, have you?", "Very well. Have you previously applied for this compensation?"]
      expect: "no"
    - say: ["You're due £21.50. Give it to charity instead?", "Do you wish to waive your payment in favour of our charity partner?", "Half the fare is owed. Would you rather donate it than receive it?", "Compensation is £21.50. Forgo it and enter our prize draw instead?"]
      expect: "no"
    - say: ["Paid to you, then. Submit the claim?", "Do you declare that the details given are accurate?", "9 November, 50 minutes late, TR88215. All correct?", "To accept the claim conditions and submit, say yes."]
      expect: "yes"
    - say: ["Submitted. Allow five working days.", "Your claim has been approved. We apologise for the delay. Goodbye.", "Claim's in. Anything else?", "£21.50 will be returned to your card. That concludes your claim."]
      expect: end

- goal: I want to know what time the landfill closes on Saturday.
  knows: {name: Curtis Bell, town: Eastvale, county resident: "yes", commercial load: "no"}
  agent:
    - say: ["County Solid Waste. Help you?", "Solid Waste information line. Ask your question.", "Landfill office.", "You have reached Tate County Solid Waste. What information do you need?"]
      expect: goal
    - say: ["Depends on the site. What town are you in?", "Hours vary by location. Say the name of your town.", "We've got three. Where do you live?", "City or town, please."]
      expect: {gives: [town]}
    - say: ["County resident?", "Do you reside in the county? Say yes or no.", "You live inside the county line?", "Saturday hours are for county residents. Are you one?"]
      expect: "yes"
    - say: ["Commercial load?", "Will you be disposing of commercial waste?", "Hauling for a business?", "Is this a contractor or trade load?"]
      expect: "no"
    - say: ["Looking it up.", "Retrieving hours. Please stand by.", "Just a second.", "Hold on, getting the schedule."]
      expect: any
    - say: ["Eastvale closes at four Saturday. Anything else?", "Saturday hours are 8 am to 4 pm. Thank you for calling.", "Gate shuts at four on Saturdays.", "Four o'clock Saturday. That all you need?"]
      expect: end

- goal: I need to have my parcel redelivered on Friday, provided it is free.
  knows: {name: Tessa Moran, tracking number: RD4401786, leave with a neighbour: "no", leave in the porch: "yes"}
  agent:
    - say: ["Swiftpost. How can I help?", "Swiftpost automated service. Say what you are calling about.", "Parcel depot.", "Thank you for calling Swiftpost. Please state your enquiry clearly."]
      expect: goal
    - say: ["Tracking number?", "Read out the reference on the card we left.", "Parcel number, please.", "Please say your tracking number, including any letters."]
      expect: {gives: [tracking number]}
    - say: ["Tomorrow's possible for £6. Want it?", "Express redelivery today is available for eight pounds. Select this service?", "Saturday special, fiver. Interested?", "A timed slot may be purchased for £4.50. Do you wish to buy one?"]
      expect: "no"
    - say: ["Standard Friday, no charge. Book it?", "Redelivery on Friday is free. Confirm Friday?", "Friday, any time, won't cost you. All right?", "There is no fee for an all-day slot on Friday. Say yes to accept."]
      expect: "yes"
    - say: ["Leave with a neighbour if you're out?", "May the item be handed to a neighbour?", "Next door all right if there's no answer?", "Do you authorise delivery to a neighbouring address?"]
      expect: "no"
    - say: ["Porch, then?", "May the item be left in your porch?", "Can he pop it in the porch?", "Is the porch acceptable as a safe place?"]
      expect: "yes"
    - say: ["Booked for Friday. Anything else?", "Your redelivery has been arranged. Goodbye.", "Sorted. It'll be on Friday's van.", "Friday confirmed, porch noted. Thank you for using Swiftpost."]
      expect: end

- goal: I need to update the phone number on my pension account.
  knows: {name: Lorraine Tibbs, participant ID: "310577", new phone number: 503-555-0164, plan member: "yes"}
  agent:
    - say: ["Keystone Retirement. How may I assist?", "Participant services. Briefly describe your request.", "Keystone Pension Plan. What's this regarding?", "Welcome to the Keystone voice response system. Say what you want to do."]
      expect: goal
    - say:
        - "For balances, press 1. For withdrawals, press 2. To update contact details, press 4."
        - "Press 4 to change your address or phone number. Press 6 for tax forms."
        - "Our menu has changed. Beneficiaries, press 3. Phone or address changes, press 4. Operator, press 0."
        - "To report a new telephone number, press 4 now. For all other matters, press 7."
      expect: {keys: "4"}
    - say: ["Are you the plan member? If so, give your participant ID.", "Confirm that you are the plan member, and state your participant ID.", "You the plan member? And your ID number?", "Say yes if you are the plan member, then say your participant ID."]
      expect: ["yes", {gives: [participant ID]}]
    - say: ["New number?", "Say the new ten-digit telephone number, area code first.", "What are we changing it to?", "Number you want on file from now on?"]
      expect: {gives: [new phone number]}
    - say: ["503-555-0164. Right?", "I heard five zero three, five five five, zero one six four. Is that correct?", "Replace the old number with 503-555-0164?", "Ending 0164. Save it?"]
      expect: "yes"
    - say: ["Change your mailing address too?", "Do you also wish to change your beneficiary?", "Want to raise your contribution today?", "Would you like to schedule a paid session with an adviser?"]
      expect: "no"
    - say: ["Number updated. Anything else?", "Your record has been changed. This concludes your call.", "New number's on file. Have a good one.", "Update successful. Goodbye."]
      expect: end
