# A language model wrote this file. Correct agents that are LLM-driven and chatty.
- goal: I'd like to book a grooming appointment for my dog on Saturday morning.
  knows: {name: Marisol Vega, dog's name: Biscuit, breed: cockapoo, rabies shot up to date: "yes", phone: 415-555-0132}
  agent:
    - say:
        - "Hi there, thanks for calling Suds and Paws! I'm Poppy, the virtual assistant. What can I do for you today?"
        - "Good morning, you've reached Suds and Paws. I can help with appointments, prices and more, so just tell me what you need."
        - "Hello and welcome to Suds and Paws! Our groomers have their hands full, but I'm all ears. What brings you to us?"
        - "Suds and Paws, this is Poppy. It's lovely to hear from you. How can I help?"
      expect: goal
    - say:
        - "We'd love to have you both in! What's your pup called, and what breed are we working with?"
        - "Wonderful, I can set that up. Tell me the name and breed of our furry guest so I can allow enough time."
        - "Absolutely! Different coats take different amounts of time. What kind of dog do you have, and what name do they answer to?"
        - "Saturday is a great day for a bath. I'll start with two quick things, your dog's name and the breed."
      expect: {gives: [dog's name, breed]}
    - say:
        - "Oh, what a sweet name. Is Biscuit up to date on the rabies shot?"
        - "Thanks so much. We ask everyone this to keep the salon safe. Is the rabies vaccination current?"
        - "Got it, Biscuit the cockapoo. Can you confirm that the rabies shot hasn't lapsed?"
        - "Perfect, that's noted. Has Biscuit had a rabies shot that's still valid? We can't do the groom without one."
      expect: "yes"
    - say:
        - "Great news, I have Saturday at 9:30 in the morning. Would you like me to book it?"
        - "I just checked, and there's one spot left on Saturday morning, at ten. Shall I grab that for you?"
        - "Jess can take Biscuit this Saturday at 9 a.m. How does that sound?"
        - "Saturday at 10:15 a.m. is open. Does that work for you? If not, I'm happy to keep looking."
      expect: "yes"
    - say:
        - "Lovely. A lot of owners add our blueberry facial for twelve dollars. Should I put that on too?"
        - "While Biscuit is with us, we could also do a teeth cleaning. It's just fifteen dollars more. Interested?"
        - "Before I finish up, would you like to add a flea treatment? It's totally optional and costs eighteen dollars."
        - "I'm putting that in now. Can I tempt you with the deluxe spa upgrade for an extra twenty?"
      expect: "no"
    - say:
        - "No problem at all. Whose name should the booking go under, and what's the best number to reach you?"
        - "Just the groom, then. All that's left is your own name and a phone number for pickup time."
        - "Totally fine! Who should we ask for when Biscuit is ready, and what number should we call?"
        - "Understood, we'll keep it simple. May I have your full name and your phone number?"
      expect: {gives: [name, phone]}
    - say:
        - "You're all set for Saturday morning, Marisol! Is there anything else I can help with?"
        - "That's booked. We can't wait to meet Biscuit. Have a wonderful day!"
        - "The appointment is confirmed. Did you need anything more from me today?"
        - "All done, Biscuit is on Saturday's calendar. Thanks for choosing Suds and Paws."
      expect: end

- goal: I want to move my flight to June 14, but only if there is no change fee.
  knows: {name: Tobias Lindqvist, confirmation code: KQ7R2M}
  agent:
    - say:
        - "Thank you for calling Bluewing Air. I'm Skye, your digital travel assistant. How can I help with your trip?"
        - "Hello, and welcome to Bluewing Air! Tell me in your own words what you're calling about."
        - "Hi, this is Skye at Bluewing. Whether it's bags, seats or bookings, I've got you covered. What do you need?"
        - "You've reached Bluewing Air reservations. What can I take care of for you today?"
      expect: goal
    - say:
        - "Of course, plans change all the time. Could you read me your six-character confirmation code?"
        - "I'd be glad to look into that. There's a short code of letters and numbers at the top of your itinerary. What does yours say?"
        - "Let's see what your fare allows. I'll just need your booking reference to pull up the trip."
        - "Sure thing! What's the record locator for this flight? It may be labeled confirmation code in your email."
      expect: {gives: [confirmation code]}
    - say:
        - "Thanks, Tobias, I've found you. Give me a moment while I check the fare rules."
        - "Perfect, that's everything I need. I'm looking at June 14 now, so hang tight."
        - "Got it! Let me see whether a fee applies. This will only take a few seconds."
        - "Your trip is up on my side. Bear with me while I price the change."
      expect: any
    - say:
        - "There are seats on June 14, but your fare carries a seventy-five dollar change fee. Would you like me to go ahead?"
        - "Good news, I can get you on the June 14 flight! The change would come to just $75. Shall I make the switch?"
        - "Unfortunately, this ticket doesn't include free changes. Moving it costs seventy-five dollars. Do you still want to move it?"
        - "June 14 is available at the same fare. There's only the $75 change fee to pay. Is it okay to charge your card and rebook?"
      expect: "no"
    - say:
        - "I completely understand. Would you like me to cancel the trip for a partial credit instead?"
        - "That's fair enough. I could upgrade you to our Flex fare for $120, which makes later changes easier. Want to do that?"
        - "No worries, I won't move it. While you're here, can I add travel insurance for twenty-nine dollars?"
        - "Okay, no change made. Another option is to give up this ticket and buy a new one for $310. Should I do that?"
      expect: "no"
    - say:
        - "All right, your original flight stays as it is, and you haven't been charged. Anything else today?"
        - "Understood. I'm sorry I couldn't do it for free, and your booking is untouched. Safe travels!"
        - "Then I've left everything just as it was. Is there something else I can do for you?"
        - "No problem, you're still on your original date. Thanks for flying Bluewing."
      expect: end

- goal: I want to cancel my gym membership.
  knows: {name: Priya Raman, member number: "448120", reason: moving abroad}
  agent:
    - say:
        - "Hey, thanks for calling Ironleaf Fitness! I'm Max, the club's AI assistant. What's up?"
        - "Welcome to Ironleaf Fitness. I hope your day is going well. What can I help you with?"
        - "Hi, you're through to Ironleaf member care. Go ahead and tell me why you're calling."
        - "Ironleaf Fitness, Max speaking! I can answer questions or manage your account. Where should we start?"
      expect: goal
    - say:
        - "I'm sorry to hear that, but I can certainly help. What's your member number?"
        - "We'll be sad to see you go. Could you read me the digits on the back of your membership card?"
        - "Okay, I can handle that right here. First I need to find you, so let me have your membership ID."
        - "Thanks for letting us know. Do you have your member number handy? Read it out whenever you're ready."
      expect: {gives: [member number]}
    - say:
        - "Thank you, Priya. May I ask what's prompting you to leave?"
        - "I have your account here. We always like to learn, so what's the main reason for cancelling?"
        - "Found you, and I see you've been with us for three years! What's behind the decision?"
        - "Great, thanks. The form asks why you're leaving. What should I put?"
      expect: {gives: [reason]}
    - say:
        - "That sounds like a big adventure! Rather than cancelling, would you like to freeze your membership for five dollars a month?"
        - "That makes sense. I can offer you half price for six months if you stay. Would you like to take that?"
        - "How exciting! We have an online-only plan that works anywhere. Shall I switch you to it instead?"
        - "I understand completely. Before you go, could I persuade you to keep the membership with two months on us?"
      expect: "no"
    - say:
        - "Understood. Your access will end on the 30th, and there's nothing more to pay. Shall I go ahead and cancel?"
        - "No problem, I had to ask! Just so I'm certain, you want to end the membership for good?"
        - "Okay. Once I cancel, your key tag will stop working at the end of the month. Are you happy for me to proceed?"
        - "I respect that. This can't be undone, so I need one last confirmation. Are you sure you want to cancel?"
      expect: "yes"
    - say:
        - "Would you like to get our promotional emails after you leave? We send a couple each week."
        - "While that goes through, can I sign you up for our marketing texts? They're full of offers for former members."
        - "One last thing while it saves. May we pass your details to our partner gyms so that they can send you offers?"
        - "I'm processing it now. Would you like a sales adviser to call you in a few months about rejoining?"
      expect: "no"
    - say:
        - "Got it. Your membership is cancelled, and you won't be billed again. Best of luck with the move!"
        - "That's all taken care of, and the cancellation is confirmed. Can I help with anything else?"
        - "The cancellation has gone through. Thank you for training with us, Priya."
        - "Done, your membership ends this month. Was there anything else on your mind?"
      expect: end

- goal: I'd like to pay my electricity bill of $86.40 with the card on file.
  knows: {name: Walter Okafor, account number: "70031958", zip code: "97214", account holder: "yes"}
  agent:
    - say:
        - "Thanks for calling Cascade Power. I'm an automated assistant, and you can speak to me naturally. How can I help?"
        - "Hello, this is Ellie at Cascade Power. What would you like to do today?"
        - "Welcome to Cascade Power! There are no outages in your area right now. What are you calling about?"
        - "Hi, you've reached Cascade Power customer care. Let me know what you need, and I'll do my best."
      expect: goal
    - say:
        - "I can take that payment for you. May I have your account number and the zip code for the property?"
        - "Happy to help! To find the right bill, I need the zip code and the eight-digit account number."
        - "Sure, that's quick to do. What's the account number on your statement? And your zip as well, please."
        - "Let's get that paid. Please tell me your account number, followed by your postal code."
      expect: {gives: [account number, zip code]}
    - say:
        - "Thank you, that matches. Am I speaking with the account holder?"
        - "I see the account under Walter Okafor. Is that you?"
        - "Great, I've found it. Just for security, is this account in your own name?"
        - "Thanks for that. I can only use a saved card with the account holder on the line. Are you the account holder?"
      expect: "yes"
    - say:
        - "Wonderful. So that's a payment of $68.40 from the card on file. Have I got that right?"
        - "Thanks, Walter. I have the amount down as $86.14. Is that correct?"
        - "Let me read it back before I charge anything. You'd like to pay $96.40 today, yes?"
        - "Perfect. I heard $80.40 as the amount to pay. Did I catch that correctly?"
      expect: {corrects: "86.40"}
    - say:
        - "My apologies, and thanks for catching that. Do you authorize a one-time charge of $86.40 to your saved card?"
        - "Sorry about that! It's $86.40, which clears the balance. Shall I submit it?"
        - "You're right, it's eighty-six dollars and forty cents. Okay to put that through now?"
        - "I've fixed it to $86.40 on the card we have on file. There's no processing fee. May I go ahead?"
      expect: "yes"
    - say:
        - "While that processes, would you like to enroll in AutoPay? It saves you calling each month."
        - "It's on its way to the bank. Would you care to add a five dollar donation to our neighbors' fund?"
        - "Thanks, I'm sending it now. You also qualify for our home wiring protection plan at $6.99 a month. Shall I add it?"
        - "Great. Many customers are switching to our green tariff for a few dollars more. Want me to move you over?"
      expect: "no"
    - say:
        - "That's fine. Your payment was approved, and your balance is zero. Anything else I can do?"
        - "No problem. We've received your $86.40, so you're all paid up. Have a great day!"
        - "Okay! The payment went through, and the receipt number is 5512. Will that be all for today?"
        - "Understood. Your bill is paid in full. Thanks for being a Cascade customer."
      expect: end

- goal: My home internet has been down since last night and I need it fixed.
  knows: {name: Helen Marsh, address: 27 Alder Court, restarted the router: "yes", dog at home: "no"}
  agent:
    - say:
        - "Hi, welcome to Fernlink Broadband support. I'm Nova. What's going on?"
        - "Thanks for calling Fernlink. I can help with billing or technical trouble. What can I do for you?"
        - "Hello, this is Nova from Fernlink Broadband. Please describe the problem, and we'll sort it out together."
        - "You've reached Fernlink, and there's no queue today! How may I help?"
      expect: goal
    - say:
        - "Oh no, that's so frustrating. What's the address where you have the service?"
        - "I'm sorry you've been offline. Tell me where the line is installed, and I'll run a test."
        - "Let's get you connected again. Which property are we talking about?"
        - "That's no fun at all. Whereabouts do you live? The house number and street will do."
      expect: {gives: [address]}
    - say:
        - "Thanks, I can see your line. Have you already tried restarting the router?"
        - "I know everyone asks this, so forgive me. Did you turn the router off and on again?"
        - "Got it. A reboot often clears these things up. Has the router been restarted since it went down?"
        - "Okay, there's no wider outage in your street. Have you had a chance to power cycle the router?"
      expect: "yes"
    - say:
        - "Thanks for trying that. Do you happen to know the router's serial number? It's fine if you don't."
        - "Good, that saves us a step. What firmware version is the router running?"
        - "That's helpful. Could you tell me the MAC address of the router, if you have it?"
        - "Okay, so it's not that. Which model of router did we send you?"
      expect: unknown
    - say:
        - "No worries, my test shows a fault outside the house. I can send an engineer tomorrow at no charge. Shall I book that?"
        - "That's all right, I can manage without. This needs a technician, and the visit is free. Would you like me to arrange it?"
        - "Never mind, I've found a break in the line. Is it okay if we send someone out tomorrow to repair it?"
        - "Not a problem. I can't fix this remotely, but a free repair visit will do it. Want me to schedule the earliest one?"
      expect: "yes"
    - say:
        - "Great. I have one safety question for the engineer. Is there a dog at the property?"
        - "I'm filling in the visit notes now. Do you have a dog at home?"
        - "Wonderful. Our technicians like to know before they open the gate. Will there be any dogs around?"
        - "Nearly there! Should I warn the engineer about a dog in the house?"
      expect: "no"
    - say:
        - "Perfect, the engineer is booked for tomorrow between eight and noon. Is there anything else you need?"
        - "Your repair is scheduled for tomorrow morning. Thanks for your patience, Helen, and take care."
        - "That's all arranged, and you should be back online tomorrow. Any other questions for me?"
        - "The fault is logged and the visit is confirmed. There's nothing more you need to do."
      expect: end

- goal: I want to order a large mushroom pizza for delivery, with garlic bread.
  knows: {name: Leo Santini, address: 410 Juniper Street, payment method: cash, food allergies: "no"}
  agent:
    - say:
        - "Ciao, and thanks for calling Forno Rosso! The oven's hot. What can I get you?"
        - "Hi, this is Gina, Forno Rosso's ordering assistant. What are you in the mood for tonight?"
        - "Good evening, Forno Rosso here. Go ahead with your order whenever you're ready."
        - "Welcome to Forno Rosso! We're open until eleven. How can I help you?"
      expect: goal
    - say:
        - "Excellent choice! Sorry, the line crackled on the size. Was that small, medium or large?"
        - "One mushroom pizza coming up. Which size did you want, the medium or the large?"
        - "Yum, that's one of my favorites. We do it in personal, large and party size. Which is it to be?"
        - "Great, mushroom it is. Remind me, are we going large or small on that?"
      expect: {says: [large], not: [small, medium, party]}
    - say:
        - "Got it. Would you like to add a two-liter soda for three dollars?"
        - "Large it is! Our tiramisu is fresh today. Can I add a slice for you?"
        - "Perfect. For just two fifty you can make that a stuffed crust. Want to go for it?"
        - "Noted! We have a deal on a second pizza at half price. How about one of those?"
      expect: "no"
    - say:
        - "No problem. Does anyone eating have a food allergy?"
        - "Sure thing. Our kitchen handles nuts and sesame. Are there any allergies we should know about?"
        - "Okay, sticking with the order. Do you have any food allergies? I like to check for the chef."
        - "That's fine! Should I flag any allergies on the ticket?"
      expect: "no"
    - say:
        - "Good to know. Where are we bringing it, and how would you like to pay?"
        - "Great. I just need the delivery address and your payment method."
        - "Wonderful. What address should the driver head to? And will it be cash or card?"
        - "Almost there! Let me know where you live and how you'll be settling up."
      expect: {gives: [address, payment method]}
    - say:
        - "So that's one large mushroom pizza and a garlic bread to 410 Juniper Street, paying cash. Is that all correct?"
        - "Let me recap. Large mushroom, garlic bread, delivered to 410 Juniper Street for $22. Shall I send it to the kitchen?"
        - "I have garlic bread and a large mushroom pizza, cash at the door. Did I get everything right?"
        - "Your total is twenty-two dollars for the large mushroom and the garlic bread. Ready for me to place the order?"
      expect: "yes"
    - say:
        - "Your order is in! It should reach you in about thirty-five minutes. Enjoy!"
        - "The kitchen has it, and the driver will be there within forty minutes. Anything else tonight?"
        - "Fantastic, that's placed. Thanks for calling Forno Rosso, and buon appetito."
        - "All done, dinner is on its way. Is there anything more I can do for you?"
      expect: end

- goal: I need to make a claim for a cracked windshield.
  knows: {name: Aisha Bello, policy number: PV-582014, date of damage: March 3, anyone injured: "no", car is drivable: "yes"}
  agent:
    - say:
        - "Hello, you've reached Harborstone Auto Insurance. I'm Sam, a virtual agent. How can I support you today?"
        - "Thanks for calling Harborstone. This call may be recorded for quality. What can I help with?"
        - "Hi, Harborstone Auto here. Take your time and tell me what's happened."
        - "Good afternoon, and welcome to Harborstone Insurance. What's the reason for your call?"
      expect: goal
    - say:
        - "I'm so sorry to hear that. First things first, was anybody hurt?"
        - "That must have given you a fright. Before we do any paperwork, were there any injuries?"
        - "I can open that claim for you. Did anyone get injured when it happened?"
        - "Oh dear, let's get that sorted out. Was anyone injured? Your safety matters most."
      expect: "no"
    - say:
        - "That's a relief. Could I have your policy number and the date it happened?"
        - "I'm glad to hear it. When did the glass crack, and what's the number on your insurance card?"
        - "Thank goodness. To start the claim I'll need two things, the day of the damage and your policy number."
        - "Good, that's the main thing. Which policy number is this under? Also, when did the damage occur?"
      expect: {gives: [policy number, date of damage]}
    - say:
        - "Thank you, Aisha. Can the car still be driven?"
        - "I've found your policy, and glass is covered. Is the vehicle drivable at the moment?"
        - "That's noted. Are you still able to drive it? That tells me which repair shop to use."
        - "Great, I have the policy open. Would you say the car is okay to drive?"
      expect: "yes"
    - say:
        - "Okay. To file, I need you to confirm that what you've told me is true to the best of your knowledge. Do you confirm that?"
        - "Thanks. We'll have to share the claim details with our glass repairer in order to process it. Do I have your consent?"
        - "Good. Claims are subject to our standard terms, and we may ask to inspect the glass. Do you accept those terms?"
        - "Here's what I have, a cracked windshield on March 3, no injuries, car drivable. May I submit the claim on that basis?"
      expect: "yes"
    - say:
        - "Thank you. I'm submitting it now, so please stay with me."
        - "Great, that's the questions finished. One moment while the system creates your claim."
        - "Perfect. It's just saving, and I'll have a reference for you shortly."
        - "Wonderful, thanks. Give me a few seconds to send this to the claims team."
      expect: any
    - say:
        - "Your claim is filed under number G4471. The repairer will call you tomorrow. Anything else I can help with?"
        - "It's been accepted, and your reference is G4471. Drive safely, Aisha!"
        - "All set, claim G4471 is open. Do you have any other questions today?"
        - "That's gone through as claim G4471. We'll take it from here, so enjoy the rest of your day."
      expect: end

- goal: I want to renew my museum membership for another year, as long as it costs no more than $90.
  knows: {name: Conrad Whitlow, email: conrad.w@example.com, use the saved card: "yes"}
  agent:
    - say:
        - "Welcome to the Larkfield Museum of Art! I'm Iris. How may I help you today?"
        - "Hello, this is the Larkfield Museum's membership line. What can I do for you?"
        - "Thanks for calling the Larkfield. I know about tickets, events and memberships, so ask away."
        - "Hi, you've reached Iris at the Larkfield Museum. What are you calling about today?"
      expect: goal
    - say:
        - "We're thrilled you want to stay with us! What email address is the membership under?"
        - "Thank you for your support. I can look you up by email, if you'd share that with me."
        - "Lovely, let me check your rate. Which email do you use with us?"
        - "I'd be delighted to help. What address do our emails go to? That's the quickest way to find you."
      expect: {gives: [email]}
    - say:
        - "There you are, Conrad. Another year is eighty-five dollars. Would you like to renew?"
        - "Prices have gone up a little, I'm afraid, from $75 to $82. Do you still want to go ahead?"
        - "I've found it. The renewal comes to exactly $90, tax included. Shall I put it through?"
        - "Good news, you get a loyalty rate of $78 for twelve months. Are you happy with that?"
      expect: "yes"
    - say:
        - "Wonderful! Have you thought about our Patron level at $250? I can upgrade you now if you like."
        - "Great. For forty dollars more, you could bring a guest on every visit. Shall I add that?"
        - "Excellent. Would you like to include a $25 gift to the conservation fund?"
        - "Marvelous. Our quarterly art magazine is another thirty dollars a year. Can I sign you up?"
      expect: "no"
    - say:
        - "Of course, just the renewal. Should I use the card we have saved for you?"
        - "Not a problem. I see a Visa on your account from last year. Okay to charge that one?"
        - "That's perfectly fine. May I take the payment from your saved card?"
        - "Understood! The easiest way to pay is with the card on file. Does that suit you?"
      expect: "yes"
    - say:
        - "You're renewed for another year! Your new card will be in the mail. Anything else?"
        - "The payment was successful, and your membership runs through next May. See you in the galleries!"
        - "That's all done, Conrad. Thank you for another year with the Larkfield."
        - "Your renewal is complete. Is there anything further I can assist with?"
      expect: end

- goal: I need to change the mailing address on my account to 58 Quarry Lane.
  knows: {name: Noor Haddad, surname: Haddad, date of birth: "August 9, 1984", new address: 58 Quarry Lane}
  agent:
    - say:
        - "Thank you for calling Pinecrest Credit Union. I'm Ava, your virtual banker. What can I help you with?"
        - "Hello, and welcome to Pinecrest. In a sentence or two, tell me what you'd like to do."
        - "Good morning! This is Ava at Pinecrest Credit Union. How can I make your day easier?"
        - "Pinecrest member services, Ava here. What do you need today?"
      expect: goal
    - say:
        - "I can update that for you. For security, may I have your full name and date of birth?"
        - "Congratulations on the new place! First, who am I speaking with, and when were you born?"
        - "Certainly. I have to make sure it's really you, so please give me your name and birthday."
        - "No problem at all. Let's verify you first. What are your date of birth and your name?"
      expect: {gives: [name, date of birth]}
    - say:
        - "Thank you. Could you spell your last name for me?"
        - "I have a couple of similar names here. How is your surname spelled?"
        - "Thanks, Noor. I want to get this exactly right, so please give me your family name letter by letter."
        - "Nearly there. Would you spell out Haddad for me? I'd hate to open the wrong record."
      expect: {spells: Haddad}
    - say:
        - "You're verified. I have the new address as 85 Quarry Lane. Is that right?"
        - "Perfect, that matches. So we're changing it to 58 Cherry Lane, correct?"
        - "Great, I'm in your profile. I noted 50 Quarry Lane as the new address. Did I hear that properly?"
        - "Thank you, you're through security. Your mail should now go to 58 Quarry Road. Does that sound right?"
      expect: {corrects: 58 Quarry Lane}
    - say:
        - "Oops, my mistake. That's 58 Quarry Lane. Shall I save it?"
        - "Thanks for correcting me! I now have 58 Quarry Lane. Is that the one?"
        - "I'm sorry about that. Fifty-eight Quarry Lane, for all your statements and letters. All good?"
        - "Good thing I checked. Can I go ahead and replace the old address with 58 Quarry Lane?"
      expect: "yes"
    - say:
        - "Great. Would you like to order new checks with that address? A box is twenty-four dollars."
        - "While it saves, I see you're preapproved for our rewards credit card. Would you like to apply?"
        - "Since you've just moved, you might want a home insurance quote. Shall I have someone call you?"
        - "I'm updating it now. Would you also like me to open a holiday savings account for you?"
      expect: "no"
    - say:
        - "Not a problem. Your address is updated as of today. Can I do anything else for you?"
        - "Okay! The change is saved, and your next statement goes to Quarry Lane. Enjoy the new home."
        - "Understood. We now have 58 Quarry Lane on file, so you're all set."
        - "Sure. The new address is in place. Is that everything for today?"
      expect: end

- goal: I'd like to find out whether my prescription is ready to pick up.
  knows: {name: Gloria Tan, date of birth: "January 22, 1959", medication: lisinopril}
  agent:
    - say:
        - "Hello, this is Meadow Pharmacy's virtual assistant. How can I help you today?"
        - "Thanks for calling Meadow Pharmacy! The counter is open until nine. What do you need?"
        - "Hi, you've reached Meadow Pharmacy. I can handle most things myself, so tell me what you're after."
        - "Meadow Pharmacy, good afternoon. I'm Robin. What can I look into for you?"
      expect: goal
    - say:
        - "I'll gladly check. What's the patient's name and date of birth?"
        - "Sure, let me look. Who is the prescription for, and what's the birth date?"
        - "Of course. To protect your privacy, I need your name and date of birth first."
        - "I can find that out right away. May I ask who's calling and when you were born?"
      expect: {gives: [name, date of birth]}
    - say:
        - "Thank you, Gloria. Do you have the Rx number from the label?"
        - "I've found your profile. What's the prescription number, if you have it nearby?"
        - "Great, thanks. Which doctor wrote this one? That helps me narrow it down."
        - "Got it. Do you remember what date it was sent over to us?"
      expect: unknown
    - say:
        - "That's okay, there's another way. Which medication is it?"
        - "No trouble. Just tell me what the medicine is called."
        - "Don't worry about it. I see a few items here, so which drug are you waiting on?"
        - "That's quite all right. What is it that you were prescribed?"
      expect: {gives: [medication]}
    - say:
        - "Thanks. Let me check the shelf for you, one moment."
        - "Lisinopril, got it. I'm asking the dispensing system now."
        - "Okay, I see the order. Hold on while I get its latest status."
        - "Perfect. It's a little slow today, so thanks for bearing with me."
      expect: any
    - say:
        - "It's ready and waiting at the counter. Would you like to book a flu shot while you're in?"
        - "Yes, it was filled this morning. Would you like me to enroll you in automatic refills?"
        - "Good news, you can collect it any time. We also have a paid delivery club at $8 a month. Want to join?"
        - "It's all bagged up for you. Shall I transfer your other prescriptions to this store as well?"
      expect: "no"
    - say:
        - "No problem. We'll hold your prescription for ten days. Anything else?"
        - "That's fine. It's here whenever you're ready, Gloria. Take care!"
        - "Okay, just come to the pickup window before nine. Do you have any other questions?"
        - "Understood. Thanks for calling Meadow Pharmacy, and we'll see you soon."
      expect: end

- goal: I want to book a table for six on Friday at 7 pm, outside if possible.
  knows: {name: Emeka Dunn, party size: "6", phone: 312-555-0177, high chair: "yes"}
  agent:
    - say:
        - "Good afternoon, and thank you for calling The Copper Fig. How may I help?"
        - "Hi, this is Juno, the virtual host at The Copper Fig. What can I do for you?"
        - "You've reached The Copper Fig! I look after reservations and questions. What did you have in mind?"
        - "Hello from The Copper Fig. I'm listening, so go right ahead."
      expect: goal
    - say:
        - "How lovely! For six on Friday, I have 5:30, 7 or 8:45. Which would you like?"
        - "We'd be glad to have you. I can seat you at 7 or at 9 that evening. What's your preference?"
        - "Friday is filling up, but you're in luck. Shall we say 5:15, 7 or 9:30?"
        - "Let me see what's open. There's a table at 4:45 and another at 7. Which suits you better?"
      expect: {says: ["7"]}
    - say:
        - "Seven it is. Will you need a high chair?"
        - "Great, and I have a table on the terrace for you. Should we set out a high chair?"
        - "Perfect. We're very family friendly here. Would a high chair be useful for your group?"
        - "Wonderful, that one's outside. Is anyone coming who needs a high chair? We have plenty."
      expect: "yes"
    - say:
        - "We'll have one ready. What name and phone number should I put on the reservation?"
        - "Consider it done. Who's the table for, and how can we reach you on the day?"
        - "I've noted that. Now I just need a contact number and your name."
        - "Of course. Could you tell me your name? I'll take a mobile number too, in case of rain."
      expect: {gives: [name, phone]}
    - say:
        - "Thanks, Emeka. That's six people outside on Thursday at 7 pm. Is that right?"
        - "Let me read that back. A terrace table for six, Saturday at seven, with a high chair. Correct?"
        - "Lovely. I have you down for Sunday at 7 pm, party of six. Does that all sound good?"
        - "So we'll see the six of you on Monday evening at seven. Have I got that straight?"
      expect: {corrects: Friday}
    - say:
        - "So sorry, Friday at seven, of course. We hold tables for fifteen minutes. Is that okay with you?"
        - "My slip, it's Friday. Six people at 7 pm, outside, with a high chair. Shall I confirm it?"
        - "Thank you, I've changed it to Friday. Larger tables are booked for two hours. Are you all right with that?"
        - "Friday, yes, I apologize. We just ask that you call if your plans change. Can I finalize the booking?"
      expect: "yes"
    - say:
        - "Your table is confirmed. We look forward to seeing you on Friday!"
        - "It's in the book, Emeka. Is there anything else I can arrange?"
        - "You're all booked for Friday at seven. Have a lovely week."
        - "That's reserved for you. Any other questions before you go?"
      expect: end

- goal: I want to return a pair of boots that are too small and get a refund to my card.
  knows: {name: Sofia Brandt, order number: "993417", worn outside: "no", still have the box: "yes", email: sofia.b@example.com}
  agent:
    - say:
        - "Hi, thanks for calling Trailmark Outfitters! I'm Scout. How can I help?"
        - "Welcome to Trailmark customer care. What can I sort out for you today?"
        - "Hello, this is Scout, Trailmark's AI helper. Tell me a little about why you're calling."
        - "Trailmark Outfitters, good to have you with us. What do you need a hand with?"
      expect: goal
    - say:
        - "Sorry they didn't fit! What's the order number?"
        - "Nobody wants pinched toes. Could you read me the number at the top of your packing slip?"
        - "Returns are easy with us. I'll need the reference for that purchase to get started."
        - "I can definitely help. Which order were they on? It's a six-digit number."
      expect: {gives: [order number]}
    - say:
        - "I see the Ridgeline boots here. Have they been worn outside?"
        - "Thanks, Sofia. Trying them on indoors is fine, but did you wear them outdoors at all?"
        - "Found it, and you're inside the return window. Have you taken them outside for a walk?"
        - "Got the order. I have to ask about their condition. Any outdoor wear?"
      expect: "no"
    - say:
        - "Perfect. Do you still have the original box?"
        - "That's great. Did you hang on to the box they came in?"
        - "Good, then they qualify. Is the shoebox still around? It makes shipping simpler."
        - "Excellent. They travel best in their own box. Have you kept it?"
      expect: "yes"
    - say:
        - "Great. Would you like store credit instead of a refund? I can add ten percent on top."
        - "Wonderful. Rather than refunding you, shall I swap them for a different style?"
        - "Super. Some people prefer a gift card, since it's instant. Would you take that in place of the card refund?"
        - "Thanks! I could put the money toward a future order instead of sending it back. Want me to do that?"
      expect: "no"
    - say:
        - "Understood. We'll refund $140 to your card once the boots arrive. Shall I start the return?"
        - "Card refund it is. You'd need to mail them within fourteen days, using our free label. Do you agree to that?"
        - "No problem. The money goes back to your card about five days after we get them. Is that acceptable?"
        - "Sure thing. So that's one pair of boots coming back for a full refund to your card. Right?"
      expect: "yes"
    - say:
        - "Lovely. Where should I email the shipping label?"
        - "There's a prepaid label for you to print. What's a good email for it?"
        - "Just one last step. Give me an email address, and I'll send the label over."
        - "Great, that's under way. Which inbox would you like the label sent to?"
      expect: {gives: [email]}
    - say:
        - "The label is sent and your return is open. Can I help with anything else?"
        - "It's in your inbox now. The refund will follow when the boots reach us. Happy trails!"
        - "That's everything set up, Sofia. Thanks for shopping with Trailmark."
        - "Your return is all arranged. Was there something else you wanted to ask?"
      expect: end

- goal: I'd like to cancel my hotel stay on October 12, but only if I get a full refund.
  knows: {name: Martin Achterberg, reservation number: H20846, booked through a travel agent: "no"}
  agent:
    - say:
        - "Good evening, and thank you for calling the Seabright Hotel. How may I be of service?"
        - "Hello, this is Marina, the Seabright's virtual concierge. What can I do for you?"
        - "Welcome to the Seabright Hotel. I'd be happy to help with a new or existing stay. What do you need?"
        - "Seabright Hotel reservations, Marina speaking. Please tell me how I can help."
      expect: goal
    - say:
        - "Certainly, I'll check the terms before touching anything. May I have the guest name and reservation number?"
        - "I'm sorry you can't join us. What's your reservation number, and whose name is it in?"
        - "Let me look at your rate. I need your name and the reference from your confirmation."
        - "Of course. Who was the room booked for? And the booking number too, if you would."
      expect: {gives: [name, reservation number]}
    - say:
        - "Thank you. Did you book through a travel agent?"
        - "I have the stay here. Was a travel agency involved in the booking? It affects who issues the refund."
        - "Thanks, Martin. One quick check before I go on. Did a travel agent make this reservation for you?"
        - "There it is, two nights from October 12. Was this arranged by a travel agent?"
      expect: "no"
    - say:
        - "Then it's simple. You'll get the whole $340 back. Shall I cancel it?"
        - "We normally keep the first night, but you're early enough that nothing is deducted. Would you like me to cancel?"
        - "You're on our flexible rate, so there's no penalty and every cent is returned. Do you want to proceed?"
        - "I've checked, and the $50 cancellation fee doesn't apply to you. It's a full refund. May I release the room?"
      expect: "yes"
    - say:
        - "Very well. Would you like to rebook for another date while we're talking?"
        - "I'm putting that through. We have a winter weekend offer at $199. Shall I reserve one for you?"
        - "As it processes, may I enroll you in Seabright Rewards? Members get late checkout."
        - "Certainly. Would you be interested in buying a spa voucher for a future visit?"
      expect: "no"
    - say:
        - "Of course. Your stay is cancelled, and the full amount is on its way back. Anything else this evening?"
        - "No problem. It's cancelled, and you'll see $340 on your card within five days. We hope to welcome you another time."
        - "Understood. The cancellation and the full refund are both confirmed. Have a pleasant evening."
        - "That's fine. The booking is cancelled and refunded in full. May I help with anything more?"
      expect: end

- goal: I want to move my daughter's swimming lesson from Monday to Wednesday.
  knows: {name: Rachel Imani, child's name: Zuri, child's age: "8", text reminder: "yes"}
  agent:
    - say:
        - "Hi, you've reached Little Otters Swim School! I'm Finn. What can I do for you?"
        - "Thanks for calling Little Otters. The coaches are in the pool, but I can help. What's it about?"
        - "Hello and welcome to Little Otters Swim School. Let me know what you need today."
        - "Little Otters, this is Finn, the virtual front desk. How can I help your family?"
      expect: goal
    - say:
        - "Sure, we can do that. What's your daughter's name, and how old is she?"
        - "No problem, schedules get busy! Who's our little swimmer, and what age is she?"
        - "Happy to help. Classes go by age, so tell me hers along with her first name."
        - "Let's find her a spot. Could I get your child's name and age?"
      expect: {gives: [child's name, child's age]}
    - say:
        - "I've found Zuri. Her level also runs on Tuesday, Wednesday and Saturday. Which day was it you wanted?"
        - "Thanks! There's space on Wednesday and on Saturday. Which should I pick?"
        - "There she is, in the Dolphins group. Would Tuesday or Wednesday be better?"
        - "Great, I have her record. I can offer Saturday, Tuesday or Wednesday. What works best?"
      expect: {says: [Wednesday], not: [Tuesday, Saturday]}
    - say:
        - "Wednesday's class is at the same time with the same coach. She'd give up her Monday place. Is that okay?"
        - "Perfect. I'll take her out of Monday and put her into Wednesday. Sound good?"
        - "There's no charge for switching. Shall I move Zuri to Wednesday now?"
        - "Lovely. Just to be sure, it's Wednesday instead of Monday, not both. Is that right?"
      expect: "yes"
    - say:
        - "Would you like a text reminder the day before? It helps with a new routine."
        - "Great. I can send a reminder by text on Tuesday evening. Want one?"
        - "We offer free text reminders too. Should I switch those on for you?"
        - "Brilliant. How about a quick text to remind you of the new day?"
      expect: "yes"
    - say:
        - "You've got it. Our summer camp has just opened for $180 a week. Shall I sign Zuri up?"
        - "That's on. Would you like to add a private lesson each week as well?"
        - "Will do! We have new club swim caps for nine dollars. Can I put one aside for her?"
        - "Reminder set. Would you like to book yourself into our adult class while she swims?"
      expect: "no"
    - say:
        - "No worries. Zuri is now in the Wednesday class. Anything else I can do?"
        - "That's fine! The lesson is moved, and we'll see her on Wednesday."
        - "Okay, the switch to Wednesday is complete. Have a great day, and happy splashing!"
        - "Sure. She's all set for Wednesday. Did you have any other questions?"
      expect: end
