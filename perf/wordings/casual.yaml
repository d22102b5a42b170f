# A language model wrote this file. Correct agents in a free mix of styles, with unusual but natural phrasing.
- goal: My boiler has stopped working and I need an engineer to come out.
  knows: {name: Colin Fairweather, address: 6 Tanner's Row, smell of gas: "no", homeowner: "yes"}
  agent:
    - say: ["Brightflame Heating. I'm guessing something's gone cold.", "Brightflame, you have my full attention.", "You're through to Brightflame Heating, so fire away.", "Brightflame here. What's the trouble?"]
      expect: goal
    - say: ["Before anything else, I need to know if you can smell gas.", "You can't smell gas at all, can you?", "Any whiff of gas about the place?", "I'd be sending you to the emergency line if there were a smell of gas. Is there?"]
      expect: "no"
    - say: ["Good. The engineer will want to know which door to knock on.", "That's a relief. I haven't got an address for you yet.", "Right. And we'd be coming out to where, exactly?", "Fine. It would help to know where this boiler lives."]
      expect: {gives: [address]}
    - say: ["I don't suppose you know the model number.", "The year it was installed would be handy, if you have it.", "Any idea what the pressure gauge was reading?", "There's sometimes a fault code, if you happened to catch it."]
      expect: unknown
    - say: ["We'll manage. I take it you own the house?", "Never mind. It's your own place, is it?", "No harm done. Am I right in thinking you're the homeowner?", "He'll see for himself. You'd be the owner of the property?"]
      expect: "yes"
    - say: ["I could have someone there this afternoon, if you say the word.", "Dev's free at three today. All I need is your go-ahead.", "How would you feel about an engineer at two o'clock today?", "There's a van near you this afternoon, and I'm inclined to send it. Shall I?"]
      expect: "yes"
    - say: ["Right, that's that. Now I just need the diary to accept it, one second.", "Lovely, all done on the questions. Stay there while I get hold of him.", "There we go. Don't ring off, it's still saving.", "And that's gone off to dispatch. Just waiting for them to confirm."]
      expect: any
    - say: ["He's confirmed for this afternoon. Keep warm till then.", "You've an engineer coming today, and nothing more to do but put the kettle on.", "It's booked. Unless there's anything else, I'll let you go.", "The visit is in for today. That's you sorted."]
      expect: end

- goal: I want to send a dozen yellow tulips to my mother on Sunday.
  knows: {name: Anika Sorensen, recipient: Birgit Sorensen, delivery address: 14 Linden Way, card message: Love you always}
  agent:
    - say: ["Petal and Stem. Whose day are we brightening, and how?", "Petal and Stem, what'll it be?", "Hello, flower shop. Tell me what you have in mind.", "You've found Petal and Stem. Over to you."]
      expect: goal
    - say: ["I'll need a name for the envelope and a street for the driver.", "To you she's Mom, but the driver needs her name, and where she lives.", "And they're going to whom, at what address?", "Two blanks on my form, who gets them and where."]
      expect: {gives: [recipient, delivery address]}
    - say: ["The little card is still blank.", "Some words to go with them, perhaps?", "What would you have the card say?", "Pen's ready for the message whenever you are."]
      expect: {gives: [card message]}
    - say: ["A box of truffles wouldn't go amiss, for twelve dollars. Shall I?", "I don't suppose I can talk you into a vase.", "Most people add a balloon. Would you be wanting one?", "It'd be no trouble to make it two dozen for twenty more, if you fancied."]
      expect: "no"
    - say: ["So, a dozen red tulips for Sunday, unless I've muddled something.", "Twelve white tulips, Sunday, Linden Way. Tell me if I have that right.", "I've written pink tulips, one dozen. That's what you said, isn't it?", "A dozen purple tulips to Birgit on Sunday, then?"]
      expect: {corrects: yellow}
    - say: ["Yellow, of course. Forty-two dollars delivered, if that's agreeable.", "Yellow it is. A yes from you and they're ordered.", "Twelve yellow tulips for Sunday. Have I redeemed myself and got it right?", "Changed to yellow. I'm ready to put the order in if you are."]
      expect: "yes"
    - say: ["Ordered. She'll have them by noon on Sunday.", "That's placed, and somebody's about to be the favorite child.", "The tulips are as good as on her table. Thanks for calling.", "Your order's confirmed. Nothing else for today, I take it?"]
      expect: end

- goal: I'd like to swap my theatre tickets to the Saturday matinee, only if it doesn't cost anything.
  knows: {name: Dominic Ashe, booking reference: LY7740, number of tickets: "2"}
  agent:
    - say: ["Lyric box office. The stage is yours.", "Lyric Theatre, and what might I do for you?", "Box office, sorry to keep you. You were wanting?", "Good afternoon, the Lyric. Ask and I'll see what I can do."]
      expect: goal
    - say: ["I shan't get far without your booking reference.", "Somewhere on your confirmation there's a code starting with two letters.", "If you had the reference to hand, that would be splendid.", "Might I trouble you for the booking reference?"]
      expect: {gives: [booking reference]}
    - say: ["Just the pair of tickets, isn't it?", "Two seats, if my screen is to be believed?", "And it's both of your two tickets we're moving?", "I make that two tickets in the name of Ashe. Sound right?"]
      expect: "yes"
    - say: ["There's a box going at the matinee for thirty pounds more, should you be tempted.", "For a mere twelve pounds a head I could put you in the front row. Yes?", "Wouldn't you like the premium stalls? It's only twenty pounds extra.", "One way is to pay the fifteen pound difference for the dress circle. Would you want that?"]
      expect: "no"
    - say: ["Then it's the same row on Saturday afternoon, and not a penny changes hands. Shall I?", "Ordinarily there's a three pound fee, but it's waived this week, so like for like is free. Swap them?", "Equivalent seats at the matinee are on the house. I only need your say-so.", "A straight swap to the Saturday matinee won't cost you a thing, if that suits."]
      expect: "yes"
    - say: ["Good, the old seats are released. Now to secure the new ones, bear with me.", "That's done, the first half of it anyway. One moment.", "Thank you very much. The system's just having a think.", "Splendid. Nearly there, don't go anywhere."]
      expect: any
    - say: ["You're now in row H for the Saturday matinee. Enjoy the show.", "Swapped, free of charge. Curtain's at half past two.", "The new tickets are yours, and that's all there is to it.", "All exchanged. Was that everything?"]
      expect: end

- goal: I need to book my cat in for her annual vaccination.
  knows: {name: Yusuf Demir, cat's name: Olive, been here before: "yes", on any medication: "no", preferred day: Tuesday}
  agent:
    - say: ["Willow Vets. Who's poorly, or is it something happier?", "Willow Vets, I'm listening.", "Hello, it's the vet's. What can we do for you and yours?", "Willow Veterinary. Start wherever you like."]
      expect: goal
    - say: ["You've been to us before, haven't you?", "I have a feeling she's visited us already. Has she?", "Would we have seen her here in the past?", "Haven't you been in with her before?"]
      expect: "yes"
    - say: ["Then I just need to know who you are and who she is.", "Names, please, the human's and the cat's.", "She'll be filed under your name and hers, neither of which I've asked for yet.", "Remind me what she's called, and yourself too."]
      expect: {gives: [name, cat's name]}
    - say: ["Olive isn't on any medication, is she?", "The vet will ask whether she's taking any medicines.", "Any pills or potions at the moment?", "I wonder if she's on medication of any kind."]
      expect: "no"
    - say: ["It's a toss-up between Monday and Tuesday, your call.", "The nurse is in on Tuesday and Friday, so take your pick.", "Monday, Tuesday, Friday, they're all the same to me. Which for you?", "I can do Friday, or there's Tuesday if that's better."]
      expect: {says: [Tuesday], not: [Monday, Friday]}
    - say: ["We could clip her claws while she's in, for nine pounds, if you wanted.", "You won't be wanting the monthly health plan as well, will you?", "I'm meant to ask if you'd like worming tablets added.", "Some owners have a dental scale done at the same visit. Is that of interest?"]
      expect: "no"
    - say: ["Just the jab, Tuesday at ten. Can I ink that in?", "Tuesday at eleven for Olive's booster, assuming that's all right.", "Then I've pencilled in Tuesday at four, and a yes makes it official.", "Vaccination only, on Tuesday at nine. Are we agreed?"]
      expect: "yes"
    - say: ["She's booked. Good luck getting her in the carrier.", "Olive's in the diary for Tuesday, whether she likes it or not.", "That's confirmed, so we'll see you both then.", "All booked. If there's nothing else, have a lovely day."]
      expect: end

- goal: I want to get a duplicate charge of $14.99 refunded.
  knows: {name: Keisha Monroe, email: keisha.m@example.com, date of charge: April 2, second account: "no"}
  agent:
    - say: ["Reelhouse streaming support. What's the story?", "Hi, Reelhouse here. Something's up, or you wouldn't be calling.", "This is Reelhouse. Lay it on me.", "Reelhouse billing and support, ready when you are."]
      expect: goal
    - say: ["That shouldn't happen. Your sign-in email would get me to the right place.", "Ouch. I can't see a thing until I have the email on the account.", "Once is plenty, I agree. You log in with which address?", "Mind sharing the email you signed up with?"]
      expect: {gives: [email]}
    - say: ["And this showed up on your statement when?", "I'm missing the day it was taken.", "Point me to the date and I'll find it.", "It'd save some scrolling if I knew when you were charged."]
      expect: {gives: [date of charge]}
    - say: ["You don't have a second account with us, do you?", "Sometimes it turns out there's another account. Could that be the case here?", "Just ruling things out. Ever open a second account?", "I have to ask whether you've got another Reelhouse account."]
      expect: "no"
    - say: ["Yep, there it is, twice. Okay. Let me see what I'm allowed to do.", "Well, that settles it, our mistake. Hang on while I open the refund screen.", "Mystery solved. Give me a beat to pull up your options.", "Thanks, that's all I needed. Now I'm checking it against the bank's record."]
      expect: any
    - say: ["I could give you movie rental vouchers in place of the money, if you'd go for that.", "Any chance you'd take account credit rather than a refund?", "Some folks skip the refund and put it toward Premium. Is that you?", "Would you like me to close the whole account while I'm at it?"]
      expect: "no"
    - say: ["Then $14.99 goes back to your card, as soon as you give me the nod.", "So, one of the two charges reversed, and everything else left alone. Fair?", "Just the refund, then. It takes three to five days, if you can live with that.", "I've got my finger over the button to refund $14.99. Okay to press it?"]
      expect: "yes"
    - say: ["The money's on its way back. Sorry for the bother.", "Refunded. We're square.", "That's the extra charge gone, and you don't need to do another thing.", "Refund issued. Anything else bugging you?"]
      expect: end

- goal: I want to renew my resident parking permit for twelve months.
  knows: {name: Meera Joshi, permit number: RP6621, same vehicle: "yes", moved house: "no"}
  agent:
    - say: ["Permit office. What brings you to us?", "Residents' parking, and how can I be useful?", "You've got the permits team. Do go on.", "Parking permits, hello. I expect you've a question for me."]
      expect: goal
    - say: ["The number in the corner of the old permit is what I'm after.", "Easily done, given a permit number.", "Would you mind reading me your permit number?", "And the permit in question would be number...?"]
      expect: {gives: [permit number]}
    - say: ["Still the same car, I presume?", "Same vehicle as last year, or so I'm hoping?", "I'll carry the vehicle over, provided it's the same one. Is it?", "You're driving what you were driving last time, yes?"]
      expect: "yes"
    - say: ["And you haven't moved house, have you?", "Any change of address since we last spoke?", "The form wants to know if you've moved.", "Have you upped sticks at all in the past year?"]
      expect: "no"
    - say: ["So that's a renewal for six months, if I heard you properly.", "Three months, wasn't it?", "I've put you down for twenty-four months. Stop me if that's wrong.", "Another six months on RP6621, then. Right?"]
      expect: {corrects: twelve months}
    - say: ["Twelve, sorry. It's for your own use and can't be sold on, which I need you to agree to.", "Twelve months. There's the small matter of the permit conditions, same as last year. Accepted?", "A full year, then, at sixty pounds. May I take that as a yes?", "Corrected to twelve. I can't issue it until you've said you accept the terms."]
      expect: "yes"
    - say: ["A book of visitor vouchers is fifteen pounds, in case you'd like one.", "No call for a second permit, I suppose?", "While I have you, there's a garage to rent on your street. Shall I put your name down?", "Might you want the town centre car parks added, for a further ninety?"]
      expect: "no"
    - say: ["Then you're covered until this time next year.", "Renewed. The wardens will have to pick on someone else.", "Your permit's been extended by twelve months, and the invoice is in the post. Bye for now.", "That's renewed. Nothing more I can do for you?"]
      expect: end

- goal: I need to cancel my haircut on Thursday. I don't want to rebook.
  knows: {name: Tom Verhoeven, surname: Verhoeven, appointment time: 3 pm}
  agent:
    - say: ["Shear Luck, talk to me.", "Hey, it's Shear Luck. What are we doing for you?", "Shear Luck Barbers. How can I make myself useful?", "You've reached the barbershop, and I've got the book open."]
      expect: goal
    - say: ["Shame. I didn't catch who this is, or what time you were due.", "It happens. Thursday's a long list, so a name and a time would help.", "Sure. You'd be who, and in the chair when?", "I'll cross it out once I know whose it is and what time."]
      expect: {gives: [name, appointment time]}
    - say: ["That last name is going to need spelling, I'm afraid.", "Walk me through the letters of your surname.", "I'd only be guessing at how Verhoeven is spelled. Help me out?", "Your last name, one letter at a time, if you'd be so kind."]
      expect: {spells: Verhoeven}
    - say: ["Found you. There's a gap next Monday you could have instead. Want it?", "Got it. Can't I tempt you with another day?", "There you are. I could slide it to next week rather than lose it, if you like.", "I see it. Should I be finding you a new time?"]
      expect: "no"
    - say: ["So Thursday at three comes off, with nothing in its place. Have I got that?", "Last chance, then. I'm cancelling Thursday, yes?", "Fair enough. Say yes and it's gone.", "A plain cancellation is what you're after, isn't it?"]
      expect: "yes"
    - say: ["It's off the book, no charge.", "Cancelled. You know where we are when it gets long.", "Consider your Thursday afternoon free again. Take it easy.", "That's cancelled, Tom. We good?"]
      expect: end

- goal: I'd like to rent a small storage unit from May 1, as long as it is under $70 a month.
  knows: {name: Paula Nkemelu, phone: 206-555-0119, storing anything flammable: "no"}
  agent:
    - say: ["Stowaway Storage. What are you running out of room for?", "Stowaway Self Storage, at your service.", "Hi, Stowaway. Tell me what you're looking for.", "This is Stowaway Storage, and the floor is yours."]
      expect: goal
    - say: ["They come in small, medium and large, so it's a matter of which.", "Sorry, a truck went by. Large, did you say, or small?", "I've got both medium and small free in May. You're leaning toward...?", "Pick a size for me, small or large."]
      expect: {says: [small], not: [medium, large]}
    - say: ["Nothing flammable going in, I hope. Is there?", "The fire marshal likes me to ask if you'll be storing anything flammable.", "Any gasoline, propane, things that burn easily?", "You weren't planning on keeping flammables in it, were you?"]
      expect: "no"
    - say: ["The one I'd show off is climate controlled, at $89 a month. Take it?", "There's a ground-floor small for seventy-nine, if you could stretch to that.", "How does ninety-five a month for a drive-up unit grab you?", "First one up is a whisker over your limit at $72. Would you go for it?"]
      expect: "no"
    - say: ["Upstairs there's a small at $58, all in. Better?", "Then how about the plain one down the hall, sixty-four a month?", "Thought not. I do have one at $69 including tax, yours if you want it.", "In that case there's a basic small for fifty-five, free from May 1. Shall I hold it?"]
      expect: "yes"
    - say: ["All it lacks now is a name and a phone number.", "I'd hate to reserve it for nobody. Who are you, and how do we call you?", "Leave me your name and number and it's yours.", "And the lucky tenant is who, reachable on what number?"]
      expect: {gives: [name, phone]}
    - say: ["Unit 212 has your name on it from May 1.", "Reserved. Just turn up on the first with some ID.", "You've got yourself a storage unit, Paula. See you in May.", "That's locked in, so to speak. Anything I've missed?"]
      expect: end

- goal: I want to make a warranty claim for my washing machine, which won't spin.
  knows: {name: Edith Crane, serial number: WM559302, purchase date: last September, have the receipt: "yes", tried to repair it myself: "no"}
  agent:
    - say: ["Halden Appliances. Which of our machines is misbehaving, and how?", "Halden customer care. Tell me all about it.", "Good morning, Halden. I gather you need a hand with something.", "Halden Appliances, what seems to be the matter?"]
      expect: goal
    - say: ["There's a sticker inside the door with a serial number, and I'll want to know when you bought it too.", "Everything hinges on when it was purchased and what its serial number is.", "Serial number and date of purchase, and we're away.", "I'm curious when you got it. The serial number wouldn't hurt, either."]
      expect: {gives: [serial number, purchase date]}
    - say: ["Please tell me you kept the receipt.", "You wouldn't still have the receipt, by any chance?", "Proof of purchase is the next hurdle. Got it?", "The receipt's survived, has it?"]
      expect: "yes"
    - say: ["And you haven't had a go at fixing it yourself, have you?", "Been at it with a screwdriver at all?", "It matters for the warranty whether you've attempted a repair. Have you?", "Did you try mending it on your own first?"]
      expect: "no"
    - say: ["Well, that's all in order. I'll just run it past the warranty system.", "Marvellous, you've passed. Two ticks while I look for a technician.", "That's the end of my questions. The computer needs a moment more.", "Good, good. Talk among yourselves while this loads."]
      expect: any
    - say: ["It's covered, parts and labour. I'd like to open the claim and send someone on Monday, with your blessing.", "The repair's on us. Is Monday a day we could come?", "You're within warranty, so it only remains for you to tell me to go ahead.", "A free repair on Monday is what I can offer. Will that do?"]
      expect: "yes"
    - say: ["This is where I mention three more years of cover for £99, and ask if you want it.", "You could extend the warranty for six pounds a month. Any takers?", "Would it be pushing my luck to add a descaling kit at fourteen pounds? Say if you'd like one.", "He could service your dishwasher too, for forty pounds. Shall I ask him to?"]
      expect: "no"
    - say: ["Quite right. Your claim's approved and Monday is booked.", "Then we're finished here. Claim 3081, technician on Monday.", "The claim is in, and you should be spinning again by Monday night.", "That's the claim made. Is there anything I've left undone?"]
      expect: end

- goal: I want to know whether my new glasses have arrived.
  knows: {name: Felix Amadi, date of birth: 12 December 1995, ordered at this branch: "yes"}
  agent:
    - say: ["Clearview Opticians. What can I look into?", "Clearview, hello. You're ringing about...?", "Opticians. I'm all yours.", "Clearview on the High Street, how can I help you along?"]
      expect: goal
    - say: ["It was this branch you ordered from, wasn't it?", "You did order them here with us?", "I can only see this shop's orders. Is this where you placed yours?", "Assuming you bought them at this branch, I can check. Did you?"]
      expect: "yes"
    - say: ["There'd be a job number on your slip, if you've still got that.", "You don't happen to remember who served you?", "The make of the frames would speed things up.", "What I usually go by is the order number."]
      expect: unknown
    - say: ["A name and a birthday will do just as well.", "Plan B, then. Who you are and when you were born.", "Not to worry, I can get there from your name and date of birth.", "Then let's try you by date of birth, with your name to be safe."]
      expect: {gives: [name, date of birth]}
    - say: ["Right, thank you, Felix. I'm off to look in the drawer.", "That's you found. Now for the glasses.", "Okay, lovely. Today's box is just being scanned, so give it a second.", "There we are. No, that's last year's pair. Still looking."]
      expect: any
    - say: ["They came in this morning. You're also due an eye test, should you want one booked.", "They're here. A spare pair is half price this month, if I can interest you.", "Yes, they've arrived. Fancy insuring them for two pounds a month?", "In, and ready to collect. Were you wanting prescription sunglasses ordered as well?"]
      expect: "no"
    - say: ["Then just pop in for them whenever suits.", "Fine. They'll be behind the desk with your name on.", "Right you are. We're open until six for collection. Bye now.", "No bother. That answers it, I think, unless there's more?"]
      expect: end

- goal: I want to lower my monthly donation to 10 pounds.
  knows: {name: Rosalind Achebe, supporter number: S90417, UK taxpayer: "yes", newsletter: "yes"}
  agent:
    - say: ["Riverbank Trust, supporter care. What's on your mind?", "Hello, you're through to the Riverbank Trust. Do tell me how I can help.", "Riverbank Trust. It's good of you to ring. What about?", "Supporter line, good morning. Whenever you're ready."]
      expect: goal
    - say: ["Of course. Our letters have a supporter number on them, which would be a great help.", "No explanation needed, only your supporter number.", "Certainly. I wonder if you could find me your supporter number.", "That's easily changed. You're supporter number what, sorry?"]
      expect: {gives: [supporter number]}
    - say: ["You're on twenty-five at present. Could you see your way to fifteen rather than ten?", "Would it be easier if I stopped the donation altogether?", "Some people keep the full amount and take a month off instead. Would you prefer that?", "I don't suppose you'd stay at twenty-five until Christmas?"]
      expect: "no"
    - say: ["Ten pounds a month from the first, then, if I've understood.", "So it carries on, only at ten pounds. That's the idea?", "Understood. I need to hear you approve the new direct debit of ten pounds.", "Down to a tenner a month. Am I right?"]
      expect: "yes"
    - say: ["You're still a UK taxpayer, aren't you?", "For Gift Aid I have to check that you pay UK tax.", "Does the taxman here in the UK still get his share from you?", "Our records say UK taxpayer. Is that as true as ever?"]
      expect: "yes"
    - say: ["And the newsletter, is that something you'd like?", "We'd love to send you the newsletter, if you'll have it.", "Shall I keep the newsletter coming?", "There's a box here for the newsletter. Do I tick it?"]
      expect: "yes"
    - say: ["There's our weekly lottery too, at a pound a go, if you'd care to join.", "Could a fundraiser ring you about leaving a gift in your will?", "I'd be remiss not to offer you a book of raffle tickets. Shall I send one?", "Any appetite for a one-off gift to the otter appeal today?"]
      expect: "no"
    - say: ["That's fine. It's ten pounds from next month, and we're grateful for every one.", "Then the change is made. Thank you for sticking with us.", "All amended, Rosalind. I shan't keep you.", "Your gift is now ten pounds a month. Was there anything besides?"]
      expect: end

- goal: I want to pay the $200 deposit for my move on July 8, but only if the deposit is refundable.
  knows: {name: Hank Sorrell, quote number: Q5183, moving date: July 8}
  agent:
    - say: ["Big Oak Movers. What can we take off your hands?", "Big Oak, this is the office. Shoot.", "Thanks for calling Big Oak Movers. So, what's the plan?", "Big Oak Moving. I'm here, go right ahead."]
      expect: goal
    - say: ["There should be a number starting with Q on the estimate we sent.", "I'll know the terms once I know which quote is yours.", "Hit me with the quote number.", "You wouldn't mind reading off your quote number, would you?"]
      expect: {gives: [quote number]}
    - say: ["And the big day is July 18, as I have it. Yes?", "We're moving you June 8, aren't we?", "The sheet says July 6. Does the sheet have it right?", "That'd be for the August 8 move?"]
      expect: {corrects: July 8}
    - say: ["July 8, fixed. That's that taken care of. Now let me read the fine print.", "Good catch, all corrected. Sit tight while I check the deposit terms.", "Done, it says July 8 now. I'm pulling up the refund policy next.", "Okay, the date's squared away. One sec on the deposit."]
      expect: any
    - say: ["In peak season, once the $200 is paid it stays with us, move or no move. Still want to pay it?", "I'll be straight with you, you wouldn't get it back if you cancelled. Do I run the card?", "July deposits are non-refundable. If you're fine with that, I'll take it now.", "It comes off your final bill, but it can't be returned for any reason. Are we going ahead?"]
      expect: "no"
    - say: ["I could take a hundred instead, though you couldn't get that back either. Any better?", "Understood. Want to order some packing boxes in the meantime?", "There's paying the whole move up front, also with no refunds, if that appeals.", "Can't blame you. How about I sign you up for our packing service, at least?"]
      expect: "no"
    - say: ["Then nothing's been charged, and the quote's good for thirty days.", "We'll leave it there. No payment taken. Call if you change your mind.", "Okay, your money stays in your pocket. Anything else while you've got me?", "No deposit today, then. Sorry we couldn't make it work, Hank."]
      expect: end

- goal: I need to report that my son will be off school today because he is ill.
  knows: {name: Carmen Ruiz, child's name: Mateo Ruiz, class: 4B, symptoms: sore throat, has a fever: "no"}
  agent:
    - say: ["St Anne's school office, good morning to you.", "School office. What can I note down for you?", "St Anne's Primary. It's a busy one, but go ahead.", "Good morning, St Anne's. You'll be calling about something, I'm sure."]
      expect: goal
    - say: ["Poor lamb. We've three hundred of them, so I'll need his name and class.", "Oh dear. Who are we missing, and from which class?", "Sorry to hear it. Tell me which register to mark and which boy.", "His name and his class, and I'll let the teacher know."]
      expect: {gives: [child's name, class]}
    - say: ["I have to put something more than ill, I'm afraid.", "And what's he come down with?", "The nurse likes to know what the symptoms are.", "What's the matter with him, if you don't mind my asking?"]
      expect: {gives: [symptoms]}
    - say: ["He's not running a fever, is he?", "Any temperature with that?", "There's a different rule if he's feverish. Is he?", "I'm wondering whether there's a fever as well."]
      expect: "no"
    - say: ["Shall I sign him off for the whole of next week too?", "Would you like him taken out of football club for the rest of term?", "I could cancel his school dinners for the month, if you wanted that.", "While you're on, can I put you down to run a stall at the summer fair?"]
      expect: "no"
    - say: ["Mateo, 4B, off today with a sore throat. That's the size of it?", "So it's today only, sore throat, no fever. Correct me or confirm me.", "I'll mark Mateo Ruiz as off sick today, if that's all accurate.", "One day's absence for Mateo, through illness. Yes?"]
      expect: "yes"
    - say: ["It's on the register. Hope he's soon on the mend.", "Noted, and his teacher's been told. Plenty of honey and lemon.", "That's recorded, so you needn't send a note.", "He's marked absent. Nothing else, was there?"]
      expect: end

- goal: I want to extend my rental car until Monday, and add my wife as a second driver.
  knows: {name: Victor Hale, agreement number: RA77315, second driver's name: Joanne Hale, second driver is over 25: "yes", damage to the car: "no"}
  agent:
    - say: ["Roadrunner Rentals. Where can we take you from here?", "Roadrunner, hi. Tell me what you need and I'll tell you if I can.", "You've got Roadrunner Car Rental. What's happening?", "Roadrunner Rentals, all ears."]
      expect: goal
    - say: ["The key fob has an agreement number on it, and that's my way in.", "Both doable. First comes the rental agreement number.", "I'd love to, just as soon as I know which agreement it is.", "Could you dig out the number on your rental contract?"]
      expect: {gives: [agreement number]}
    - say: ["Any dents or scrapes to confess so far?", "The car hasn't picked up any damage, has it?", "Before extending, I'm obliged to ask if it's been damaged.", "Anything happen to the car that a body shop should hear about?"]
      expect: "no"
    - say: ["Good. Is your wife over 25, and what's her name?", "I'll need her name, and a yes or no on whether she's over twenty-five.", "She's past twenty-five, I assume? And she goes by what name on her license?", "Now for your wife. Over 25? Full name?"]
      expect: ["yes", {gives: [second driver's name]}]
    - say: ["Adding Joanne runs ten dollars a day. Still want her on?", "She'd be bound by the same terms as you, which I need your okay on.", "So I'm putting Joanne down as a driver too, right?", "You do want Joanne on the agreement from today, don't you?"]
      expect: "yes"
    - say: ["She's on. Prepaid fuel is sixty dollars, should that appeal.", "That's her added. With more days on the road, maybe roadside cover at seven a day?", "One down. I could swap you into an SUV for a bit more, if you're interested.", "Joanne's in. You don't need a toll pass as well, do you?"]
      expect: "no"
    - say: ["Which leaves the extension. Monday, same daily rate, on your word.", "Now, keeping it through Monday adds $96. Deal?", "And the car comes back Monday instead. Shall I make that so?", "I haven't extended it yet. Monday's open, if you're still game."]
      expect: "yes"
    - say: ["It's yours until Monday, and either of you can drive.", "Both changes are in. Enjoy the extra days.", "Extended, with Joanne added. That about covers it, unless you've got more.", "We won't expect you before Monday, then. All done here."]
      expect: end
