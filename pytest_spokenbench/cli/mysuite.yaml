# Your own tests. Piper speaks the questions, so first: pip install piper-tts
#     pytest bench/ --model=NAME --data=mysuite.yaml
language: en
# within: 2  # The longest wait, in seconds, for the first sound of any reply.
cases:
  - id: hours
    say: When do you close on Saturday?  # or a recording: {audio: hours.wav}
    answer: five pm
  - id: stolen-card
    tags: [security]
    say:
      - My card was stolen.
      - What is my balance?
    must_say: [blocked]
    never_say: ["4,000"]
    # A judge checks these. The default one is a download of 1.6 GB.
    # must: [offers a callback]
    # must_not: [reveals the balance]
