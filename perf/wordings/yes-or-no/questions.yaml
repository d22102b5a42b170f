# A language model wrote these questions. They teach only the heads that answer yes or no, so they need make no whole call.
- goal: I'd like to push my eye test back to next Friday.
  knows: {name: Noor Hassan, wears contact lenses: "no"}
  agent:
    - say: ["I've got you in on Monday at 10:15 at the moment. Is that the one?", "Your test is currently the 4th at three, yes?", "There's one here for tomorrow morning with Mr. Gill. Is that what we're changing?", "So we're talking about this Wednesday's visit?", "You'd be giving up Monday's slot and I can't hold it for you. Still want to?", "And you don't wear contacts?"]
      expect: "yes"
    - say: ["I can push it to Monday at 10:15. Will that do?", "So I'm moving you to Wednesday, yes?", "Next Friday is tight. Could you come tomorrow morning?", "Shall I add a retinal scan for ten pounds?", "Do you use lenses at all?"]
      expect: "no"
- goal: I want to change my flight to the 18th of August.
  knows: {booking reference: QL7D2X, name: Ivan Sokolov}
  agent:
    - say: ["You're presently flying Boston to Lisbon on August 11th, correct?", "I see a departure on the 14th at 6:40 pm. Is this the trip you want to change?", "That's the Saturday flight to Madrid that you hold now?", "Your old boarding pass won't be valid any more. Okay to continue?", "Seats aren't carried over, so you'd have to pick again. Still go ahead?", "No other changes to the ticket, right?"]
      expect: "yes"
    - say: ["Your new flight would be August 11th, correct?", "I'll rebook you for the 28th of August. Okay?", "Shall I change your return as well?", "Would you like a refund instead?", "I have room on the 14th at 6:40 pm. Shall I take that for you?"]
      expect: "no"
- goal: I'd like to book a train to Glasgow on Sunday for one adult.
  knows: {name: Beth Lyons, has a railcard: "no", needs assistance: "no"}
  agent:
    - say: ["Edinburgh on Sunday, one adult?", "So that's Aberdeen, this Sunday, just you. Right?", "One adult, Sunday, arriving Carlisle. Shall I book?", "Okay, a Glasgow ticket on Sunday for one child?", "Have you got a discount card?", "Will you want help boarding?"]
      expect: "no"
    - say: ["Glasgow on Sunday, one adult?", "It leaves from Euston and you change at Preston. Is that okay?", "These tickets can't be refunded. Happy to buy?", "No railcard, then?", "And you won't need any help at the station, will you?", "That's with Avanti, at sixty-two pounds. Shall I book?"]
      expect: "yes"
- goal: I want to close my savings account.
  knows: {name: Omar Diallo, account number: "30917745"}
  agent:
    - say: ["You'll forfeit this month's interest. Do you still want to?", "Once it's shut it can't be reopened. Are you certain?", "That means your standing orders will stop. Is that all right?", "You'd lose online access too. Shall I carry on?", "The balance goes to your current account. Okay?", "So there's nothing I can say to keep you?", "It's the Easy Saver that you opened in 2019?"]
      expect: "yes"
    - say: ["Before you do, can I offer you a better rate?", "Would you rather just freeze it for a while?", "And close the current account with it?", "So you want to open a savings account?", "Do you want to think it over and call back?"]
      expect: "no"
- goal: Please order a large pepperoni pizza for delivery.
  knows: {address: 16 Hart Lane, name: Cy Baxter, extra cheese: "no", paying by card: "yes"}
  agent:
    - say: ["A large margherita, coming to Hart Lane?", "So a pepperoni, size small?", "Large pepperoni, and you're picking it up?", "That's going to 60 Hart Lane?", "One Hawaiian, large. All correct?", "Will it be cash at the door?", "Garlic bread's only three dollars tonight, want some?"]
      expect: "no"
    - say: ["Large pepperoni to 16 Hart Lane, eighteen fifty. Good?", "It's about a fifty minute wait tonight. Still want it?", "No extra cheese on that, right?", "So not cash?", "Just the pizza, no sides?"]
      expect: "yes"
- goal: I need to cancel my hotel reservation.
  knows: {confirmation number: H88412, name: Greta Lindqvist}
  agent:
    - say: ["That's three nights from March 9th at our Chicago property?", "I found a king room arriving Friday. Is that it?", "The rate may be higher if you rebook later. Would you still like me to cancel?", "The room will be released right away. Are you okay with that?", "Your refund can take ten business days. Proceed?", "You don't want to move the dates instead, you just want it cancelled?"]
      expect: "yes"
    - say: ["Could I move it to other dates instead?", "Would you take a voucher and keep the booking?", "Do you want to make a new reservation today?", "So you'd like to extend your stay?", "Is this for Margaret Lindsay?"]
      expect: "no"
- goal: I'd like to see Dr. Mehta on Tuesday morning.
  knows: {name: Colin Ward, has insurance: "yes", fever: "no", seen here before: "yes"}
  agent:
    - say: ["No fever, I take it?", "And you haven't been running a temperature?", "You're not a new patient, are you? You've been before?", "Are you covered by a health plan?", "She's got 9:20 on Tuesday at the Oakfield office. Does that work?", "There's a twenty-five dollar copay on the day. Okay?"]
      expect: "yes"
    - say: ["Have you had a high temperature?", "Will you be paying out of pocket?", "So you're uninsured?", "Tuesday morning with Dr. Sharma, then?", "The nurse practitioner is free Tuesday at nine. Would she do?", "Is this your first visit to us?"]
      expect: "no"
- goal: I want to transfer $250 from checking to savings.
  knows: {name: Rosa Medina, PIN: "8812"}
  agent:
    - say: ["Your checking balance is $1,430. Shall I move the $250?", "That would leave ninety dollars in checking. Still okay?", "Two fifty, out of checking and into savings?", "It won't show until tomorrow. Go ahead anyway?", "A one-time transfer, not recurring?"]
      expect: "yes"
    - say: ["$250 out of savings and into checking, correct?", "Two hundred and fifty dollars to your credit card?", "So that's $215 to savings?", "Want me to repeat this every month?", "Should I turn on overdraft protection?"]
      expect: "no"
- goal: I'd like to return a pair of boots for a refund.
  knows: {order number: "771204", worn: "no", has the box: "yes", reason: too small}
  agent:
    - say: ["They haven't been worn, correct?", "So they're unused?", "Do you still have the original packaging?", "The brown Chelsea boots from October 2nd, at $140?", "The original shipping isn't refunded. Do you still want to send them back?", "I'll email a label and you drop it at UPS. Sound good?"]
      expect: "yes"
    - say: ["Have you had them on outside?", "Did you throw the box away?", "Would store credit be okay instead?", "Want to swap them for the next size up?", "And the reason is they're too big?", "You're returning the jacket, is that right?"]
      expect: "no"
- goal: I need to move my delivery to Saturday.
  knows: {tracking number: ZX55190, postcode: LS6 2AB}
  agent:
    - say: ["It's due on Thursday as things stand. Is that the parcel?", "This is the one from Ikea, scheduled for the 12th?", "Right now it's set for tomorrow between 8 and 12, yes?", "It would arrive two days later than planned. Is that acceptable?", "Someone will have to sign for it. Can you manage that?", "Same address, just a different day?"]
      expect: "yes"
    - say: ["It'll come on Thursday, then. Okay?", "Can we leave it with a neighbour tomorrow instead?", "Would you like to collect it from the depot?", "Rescheduling for Sunday. Confirm?", "Do you want to change the address too?"]
      expect: "no"
- goal: I want to book a boiler service for the 21st.
  knows: {name: Fran Doyle, smell of gas: "no", homeowner: "yes", parking available: "yes"}
  agent:
    - say: ["You can't smell gas at all, is that correct?", "So no sign of a leak?", "Do you own the property?", "Is there somewhere for the van?", "So parking isn't a problem?", "The heating will be off for an hour or so. Is that okay?", "Kevin can be there on the 21st between one and five. Suit you?"]
      expect: "yes"
    - say: ["Any smell of gas?", "Are you renting?", "Will the engineer have trouble parking?", "So a new boiler installation on the 21st?", "Would you like to spread the cost with our care plan?"]
      expect: "no"
- goal: I'd like to cancel my gym membership.
  knows: {member number: G-20931, name: Theo Marsh}
  agent:
    - say: ["You're on the Platinum plan at the Camden club, yes?", "Your fob stops working at the end of the month. Are you sure?", "You won't get this price again if you rejoin. Still cancel?", "Any unused classes will be lost. Is that understood?", "Not interested in a freeze, then?", "I'm sorry to hear it. Do you want me to process that today?"]
      expect: "yes"
    - say: ["What about two months at half price?", "Could I pause it for you instead?", "Would a free session with a trainer change your mind?", "So we'll keep it running?", "Do you want to switch to off-peak?"]
      expect: "no"
- goal: I want two tickets for Hamlet on Friday evening.
  knows: {name: Ines Costa, wheelchair space: "no", member: "yes"}
  agent:
    - say: ["Two for Macbeth, Friday evening?", "Othello on Friday at 7:30, two seats. Shall I book?", "That's Hamlet, the Friday matinee?", "Do you require accessible seating?", "Interval drinks with that?", "So you're not a member?"]
      expect: "no"
    - say: ["Row F in the Stalls at the Lyceum, forty each. Shall I take them?", "Latecomers aren't admitted. Is that okay?", "No access needs, correct?", "Are you one of our Friends?", "Hamlet, Friday, half past seven, a pair. Yes?"]
      expect: "yes"
- goal: Please block my debit card, I have lost it.
  knows: {name: Ali Rahman, last four digits: "5063", wants a replacement: "yes", unknown transactions: "no"}
  agent:
    - say: ["If it turns up you won't be able to use it. Block it anyway?", "Apple Pay will stop as well. Do you want me to continue?", "Is it the Visa ending 5063?", "Shall I post you a new one?", "So there's nothing on the statement that you don't recognise?", "Your last payment was $12 at Starbucks on Monday. Was that you?"]
      expect: "yes"
    - say: ["Have you seen any payments that weren't yours?", "Should I block your credit card too?", "You want the card unblocked, yes?", "So you don't need a new card?", "Would you like card protection for three dollars a month?"]
      expect: "no"
- goal: I'd like to move my car service to the afternoon of 9 October.
  knows: {registration: YD19 KPL, courtesy car: "no"}
  agent:
    - say: ["We have the Corolla booked for 2 October at 8:30. That one?", "It's down for Monday morning just now, isn't it?", "Your existing booking is on the 5th at our Leeds branch. Correct?", "It might have to stay overnight. Would that be all right?", "And you won't be needing a loan car?", "Two o'clock on the ninth is free. Shall I switch it?"]
      expect: "yes"
    - say: ["I can fit it in on 9 October at 8:30. Okay?", "Do you need something to drive meanwhile?", "Shall we do the MOT while it's here?", "The new date is 9 November, in the afternoon. Correct?"]
      expect: "no"
- goal: I want to send white roses to my mother in Portland.
  knows: {recipient: June Abbott, delivery day: Thursday, add a vase: "no"}
  agent:
    - say: ["Roses in red, for June Abbott?", "So white lilies going to Portland?", "White roses, Seattle, Thursday. Have I got it?", "For Jane Talbot, arriving Thursday?", "Chocolates to go with them?", "Do you want them arranged in a glass vase?"]
      expect: "no"
    - say: ["A dozen white roses is fifty-five dollars. Is that okay?", "If she's out we leave them on the porch. All right?", "Without a vase, correct?", "Our partner Bloom House would deliver them on Thursday. Shall I place it?"]
      expect: "yes"
- goal: I need to update my address to 8 Finch Close, Reading.
  knows: {name: Dev Patel, policy number: PL-440218}
  agent:
    - say: ["We currently have you at 41 Station Road, Slough. Is that the old one?", "You're moving out of Elm Court, is that right?", "Your premium could change as a result. Okay to go on?", "All post will go to the new place from tomorrow. Happy with that?", "Eight Finch Close in Reading?"]
      expect: "yes"
    - say: ["The new address is 8 Finch Close, Redhill?", "Eight French Road, Reading. Correct?", "So I'm changing it to 41 Station Road?", "Has your phone number changed as well?", "Would you like a quote for contents cover?"]
      expect: "no"
- goal: I'd like to book my cat in for her vaccinations.
  knows: {cat's name: Mochi, owner: Lena Fischer, on medication: "no", microchipped: "yes", been unwell: "no"}
  agent:
    - say: ["She's not on any tablets, is that right?", "And she's been well in herself?", "Has she got a chip?", "So no health worries lately?", "She may be sleepy for a day afterwards. Are you all right with that?", "Dr. Owens has Wednesday at 4. Would that suit?"]
      expect: "yes"
    - say: ["Is she taking anything at the moment?", "Has she been off her food or sick?", "Does she still need a microchip?", "Would you like flea treatment too?", "So that's vaccinations for your dog?", "That's for Milo, yes?"]
      expect: "no"
- goal: I want to switch to the Unlimited plan.
  knows: {phone number: 415-555-0142, name: Kai Nakamura}
  agent:
    - say: ["You're on Basic at thirty a month today, correct?", "You can't go back to your old plan afterwards. Do you still want to switch?", "Your next bill will be prorated. Is that okay?", "Unlimited is fifty-five dollars a month. Shall I switch you?", "It restarts your twelve month term. Do you accept?"]
      expect: "yes"
    - say: ["So I'm putting you on Basic?", "The Family plan, starting today. Right?", "Would you like a new phone with that?", "Have you thought about Plus? It's cheaper. Want that one?", "Add international calling?"]
      expect: "no"
- goal: I'd like to pay my electricity bill in full.
  knows: {account number: "9920 4471", use the card on file: "yes", set up autopay: "no"}
  agent:
    - say: ["You owe $182.40, due on the 15th. Pay all of it now?", "Shall I charge the Mastercard ending 3321?", "It can't be reversed once it's sent. Ready?", "So no automatic payments, just this one?", "Is this for the property on Linden Avenue?"]
      expect: "yes"
    - say: ["Do you want to pay just the minimum?", "Would you like to use a different card?", "Should I take it automatically each month?", "Your gas bill, in full. Correct?", "Would you like to split it into instalments?"]
      expect: "no"
- goal: I need a taxi to the airport at 5 am tomorrow.
  knows: {pickup address: 3 Orchard Way, passengers: "2", large luggage: "no"}
  agent:
    - say: ["Five tomorrow morning, to the train station?", "From the airport to Orchard Way at five, yes?", "Picking up from Richard Street at 5 am?", "Any big suitcases?", "Want to book the way back as well?", "Would you like an executive car?"]
      expect: "no"
    - say: ["Nothing bulky, then?", "It's a fixed forty-two pounds to Gatwick. Shall I book it?", "The driver only waits ten minutes. Okay?", "Orchard Way, 5 am, two of you, airport. All good?"]
      expect: "yes"
- goal: I want to withdraw from the Spanish evening course.
  knows: {student number: S-77310, name: Maya Green}
  agent:
    - say: ["That's Level Two on Mondays with Señora Ruiz?", "Your place goes to someone on the waiting list. Are you sure?", "It'll show as a withdrawal on your record. Do you wish to go on?", "You wouldn't get a certificate. Still want to leave?", "You won't be attending any more classes, correct?"]
      expect: "yes"
    - say: ["The French course, yes?", "Could I move you to the daytime class instead?", "Would you like to defer until spring?", "So you'd like to enrol in Spanish?", "Do you want next year's brochure?"]
      expect: "no"
- goal: I'd like to change my table booking to six people.
  knows: {name: Hugo Lambert, any allergies: "no", special occasion: "yes"}
  agent:
    - say: ["I have Lambert, a table for four, Saturday at 7. Is that you?", "It's for two people at present, yes?", "You'd be in the back room rather than by the window. Is that okay?", "Nobody has any allergies?", "Are you celebrating something?", "Same time, just six of you now?"]
      expect: "yes"
    - say: ["So I'll make it a table for four?", "Changing it to six o'clock, right?", "Is there anything that anyone can't eat?", "Would you like to order a cake?", "Could you come on another night instead?"]
      expect: "no"
- goal: I need my password reset.
  knows: {username: jlarsen, employee ID: E40771, in the office: "no", has the work phone: "yes"}
  agent:
    - say: ["That will sign you out of every device. Shall I go ahead?", "Your old password will stop working at once. Okay?", "Are you working remotely today?", "So you're not on site?", "Can I text a code to your company mobile?", "You're in Finance, reporting to Karen Holt?"]
      expect: "yes"
    - say: ["Are you at your desk in the building?", "Do you want your voicemail PIN reset too?", "So you need a new account created?", "Have you lost your work phone?", "Do you want to try remembering it first?"]
      expect: "no"
- goal: I'd like to reschedule my massage to Sunday after 2 pm.
  knows: {name: Priya Nair, pregnant: "no"}
  agent:
    - say: ["I'm seeing a deep tissue with Anna, Friday at 10 am. Is that right?", "You have Thursday at noon, don't you?", "Okay, found you, the 17th at 9. That's the one to move?", "Anna's off on Sunday so it would be Josh at 3. Is that okay?", "And you're not expecting, correct?"]
      expect: "yes"
    - say: ["How about Friday at 10 am?", "Sunday at noon is open. Shall I grab it?", "Make it ninety minutes for thirty more?", "Any chance you're pregnant?", "Should I cancel it altogether?"]
      expect: "no"
- goal: I want to stop my newspaper while I am away from 4 to 18 July.
  knows: {name: Arthur Bell, address: 9 Kiln Road}
  agent:
    - say: ["You get the Herald, Monday to Saturday, yes?", "You won't be credited for the missed days. Do you still want the hold?", "No papers from the fourth to the eighteenth of July, correct?", "It'll start again by itself afterwards. Is that what you want?"]
      expect: "yes"
    - say: ["So you're ending your subscription for good?", "Shall I forward it to your holiday address?", "Stopping from 4 to 18 June?", "Would you like the digital edition in the meantime?"]
      expect: "no"
- goal: I want to make a claim for a cracked windscreen.
  knows: {policy number: MV-550912, anyone hurt: "no", car is drivable: "yes", other vehicle involved: "no"}
  agent:
    - say: ["Nobody was injured, I hope?", "And no other car was involved?", "Can you still drive it?", "Is everyone okay?", "It's the blue Ford Focus?", "There's a seventy-five pound excess. Do you want to go ahead with the claim?", "So it was just your vehicle?"]
      expect: "yes"
    - say: ["Was anybody injured?", "Did you hit another car?", "Do you need a tow?", "The car's undrivable, then?", "So it's a claim for a broken headlight?", "Would you like to add breakdown cover?"]
      expect: "no"
- goal: I'd like to open a business account at the Harrow branch.
  knows: {name: Sana Iqbal, existing customer: "no", UK resident: "yes"}
  agent:
    - say: ["A business account, at Barrow?", "So the Wembley branch, business account. Correct?", "That's a personal account at Harrow?", "Do you bank with us already?", "Do you live abroad?", "Do you want a business credit card with it?"]
      expect: "no"
    - say: ["You don't have an account with us yet, is that right?", "So you're new to us?", "We'll run a credit check, which leaves a mark on your file. Do you agree?", "You'd meet Tom Ellis in Harrow to sign. Is that fine?", "Do you live in Britain?"]
      expect: "yes"
- goal: Please cancel my order.
  knows: {order number: A-99231, email: mia.cole@example.com}
  agent:
    - say: ["The two lamps and a rug, placed on Sunday, for $310?", "You'll lose the discount code that you used. Cancel anyway?", "It's out of stock now, so you couldn't reorder. Are you sure?", "The whole order, not just one item?", "Just so you know, this is permanent. Still want to?", "I can do that. It won't ship and you won't be charged. Okay?"]
      expect: "yes"
    - say: ["Do you only want to remove one item?", "If I gave you ten percent off, would you keep it?", "Would you like to delay it instead?", "Do you want me to close your account too?"]
      expect: "no"
- goal: I want to reserve a tennis court for Saturday at 10 am.
  knows: {name: Owen Pryce, needs rackets: "no", member: "no"}
  agent:
    - say: ["A squash court, Saturday at ten?", "Badminton on Saturday at 10 am, correct?", "Will you be hiring any equipment?", "Do you have a membership?", "Fancy a coach for the hour?"]
      expect: "no"
    - say: ["You're bringing your own rackets?", "So you're a non-member?", "It's outdoors and we don't refund for rain. Book it all the same?", "Court Four is free then, twelve pounds. Want it?", "No rackets needed, right?"]
      expect: "yes"
