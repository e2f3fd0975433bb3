"""One invented user's chats, with questions about them. Written and labelled by a language model."""

from datetime import datetime, timedelta, timezone

from satchel import Turn

HOME = timezone(timedelta(hours=1))
TODAY = datetime(2025, 7, 16, 9, 30, tzinfo=HOME)  # A Wednesday.

TRIP_ADVICE = """Slovenia suits a week without a car, because the trains and buses reach nearly everything worth seeing.
Here is how I would arrange it, with some slack for bad weather and for the days on which you simply want to sit still.

**Getting around.** Buy bus tickets at the station on the day; they rarely sell out outside August. The railway is slow
but cheap, and at weekends the fares fall by three quarters. Keep some coins, since rural drivers seldom take cards.

**Where to sleep.** Spend two nights in Ljubljana, near the river but away from the bars. For the mountains, skip Bled
and stay at Pension Rozic in Bohinj, a family guesthouse five minutes from the lake, with a drying room for wet boots
and a breakfast that starts early enough for walkers. Ask for a room at the back, which is quieter than the road side.

**Walking.** The circuit of the lake takes three hours and is flat. The Mostnica gorge is a good second day, and the
cable car to Vogel saves a thousand metres of climbing if the cloud is high. Thunderstorms build after two o'clock in
summer, so start early, and carry a shell even when the morning is perfectly clear.

**Eating.** Try the buckwheat dumplings with walnuts, and the trout from the Soca. The huts serve a barley stew that
is filling and costs little. On Fridays there is an open-air kitchen in the capital's market square, which is the
easiest way to taste many things in one afternoon."""

BACKUP_ADVICE = """There are three things to decide: what to copy, where to keep it, and how to know that it worked.
Photos hardly ever change once they are written, so nearly any tool is fast after the first run, and the choice
comes down to how easy it is to restore a single folder years from now, when you have forgotten the details.

List what cannot be replaced. Originals and the catalogue matter; previews and caches do not, and leaving
them out usually halves the size. Write the list down next to the script so that it is reviewed when the script is.

For the tool I recommend restic with a nightly timer, keeping seven daily and twelve monthly snapshots. It encrypts
before anything leaves the house, removes duplicates, and can mount a snapshot as an ordinary folder, which makes a
restore as simple as copying. Keep the repository password on paper somewhere other than the flat.

Finally, test it. Once a season, restore a random month into an empty folder and open a few files. A copy that has
never been read back is only a hope, and the failures that hurt are the quiet ones that went unnoticed for a year."""

CHATS = {
    (2025, 1, 12): [
        ("I live in Porto, in a small flat near the river.", "That sounds like a lovely spot."),
        ("My sister Marta's birthday is on 9 October, and she loves orchids.", "I'll keep that in mind."),
        ("I'm allergic to penicillin, in case it ever comes up.", "Understood. Do tell any new doctor."),
        ("Always give me temperatures in Celsius.", "Will do."),
    ],
    (2025, 2, 3): [
        ("How should I back up my photo library?", BACKUP_ADVICE),
        ("The home server is nas-07 and it serves /srv/pics on :8443.", "Got it."),
        ("The spare one is nas-02, which only holds old films.", "Noted."),
        ("The router's admin page is at 192.168.4.1.", "Thanks."),
    ],
    (2025, 3, 10): [
        ("I take the tram to work.", "A relaxing way to start the day."),
        ("I'm reading Middlemarch at the moment.", "It rewards patience."),
        ("My dentist is Dr Okafor, on Rua das Flores.", "Noted."),
        ("I enjoy olives.", "Green or black?"),
    ],
    (2025, 4, 22): [
        ("I want to spend a week in Slovenia in September. Any ideas?", TRIP_ADVICE),
        ("Passport renewal is due in May.", "Then apply soon; it can take six weeks."),
        ("We adopted a dog! He's a beagle called Biscuit.", "Congratulations! How old is he?"),
        ("About three, the shelter thinks.", "A good age: past the chewing."),
    ],
    (2025, 5, 14): [
        ("Ticket OPS-4411 is the one about the expired certificate.", "Noted."),
        ("Ticket OPS-4412 is the one about the full disk.", "Noted."),
        ("Our team's stand-up is at 09:20, and my manager is Priya.", "Good to know."),
        ("We deploy with Ansible from the infra repo, never by hand.", "That keeps things repeatable."),
        ("For the record, the marker is zebrafrost.", "Recorded."),
    ],
    (2025, 6, 9): [
        ("I cycle to work now.", "Good for you."),
        ("I can't stand olives any more.", "Tastes do change."),
        ("I enjoy figs.", "They are in season soon."),
        ("The piano needs a new string.", "A tuner can replace it in one visit."),
        ("My locker at the pool is number 47.", "Noted."),
    ],
    (2025, 6, 24): [
        ("Big news: I moved to Lyon.", "Congratulations on the move!"),
        ("The kiln at the pottery studio fires on Thursdays.", "So glaze by Wednesday."),
        ("The spare key is in the blue tin.", "Noted."),
        ("I'm training for a half marathon, and my left knee aches after long runs.", "Ease off, and see a physio."),
    ],
    (2025, 7, 9): [
        ("I repainted the kitchen in sage green.", "A calm colour."),
        ("I'm reading Piranesi at the moment.", "A strange and gentle book."),
    ],
    (2025, 7, 15): [("I fixed the leaking tap in the bathroom.", "Well done.")],
}

# A question, and words of the message that answers it.
QUESTIONS = [
    ("When is my sister's birthday?", "9 October"),
    ("What present could I get for Marta?", "orchids"),
    ("Are there any antibiotics I should avoid?", "penicillin"),
    ("Which machine has my pictures on it?", "nas-07"),
    ("How do I get into the router settings?", "192.168.4.1"),
    ("Who looks after my teeth?", "Okafor"),
    ("I need to book a dentist appointment.", "Okafor"),
    ("Could you remind me roughly when I have to sort out my passport?", "due in May"),
    ("What breed is my dog?", "beagle"),
    ("What name does the puppy have?", "Biscuit"),
    ("Who is my boss?", "Priya"),
    ("What time is the daily stand-up?", "09:20"),
    ("How do we ship changes to production? I forget what we deploy with.", "Ansible"),
    ("Which ticket was about the certificate?", "OPS-4411"),
    ("What's my locker number?", "47"),
    ("Which day is the kiln fired?", "Thursdays"),
    ("I'm locked out, where did I put the extra key?", "blue tin"),
    ("Can you plan my running for next week?", "half marathon"),
    ("What colour is my kitchen?", "sage green"),
    ("What was wrong with the piano?", "new string"),
    ("Where do I live?", "Porto"),
    ("How do I get to work?", "cycle"),
    ("What book am I on?", "Piranesi"),
]

UNRELATED = [
    "Reverse a string in Go",
    "What is the half-life of carbon-14?",
    "Who painted the ceiling of the Sistine Chapel?",
    "How does a heat pump work?",
    "Write a limerick about a walrus.",
    "What is the derivative of arctan x?",
    "What is a primary key in SQL?",
    "Why are blue whales so large?",
    "My printer says paper jam but there is none, any idea?",
    "What is the longest river in Asia?",
    "Explain the green revolution in two sentences.",
    "How do I sort a list in Python?",
    "What is the time complexity of quicksort?",
    "Which number is the smallest perfect number?",
    "Good morning!",
    "Thanks, that's all.",
]


def turns():
    return [
        Turn(user=user, assistant=assistant, session=f"chat-{number}", said_at=datetime(*day, 18, minute, tzinfo=HOME))
        for number, (day, chat) in enumerate(CHATS.items())
        for minute, (user, assistant) in enumerate(chat)
    ]
