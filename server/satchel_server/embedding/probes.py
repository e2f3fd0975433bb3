"""Sentences on which an embedding model is measured when it loads.

Vectors are stored relative to `PASSAGES`, so a change to those obliges everyone with such a model to reindex.
"""

SIGNATURE = "On Tuesdays my sister drives the blue van to the market, and we sell honey until noon."

# Each question is answered by the passage beside it, and has nothing to do with any other.
_PAIRS = (
    ("Which airline did I fly to Canada with?", "We took Air Transat to Montreal and the seats were tiny."),
    ("What is my dog's name?", "Our beagle Pepper chewed through another leash this morning."),
    ("Why was the build failing?", "The compile errors came from an old version of gcc on the CI runner."),
    ("What medicine do I take?", "The doctor put me on ten milligrams of lisinopril for my blood pressure."),
    ("When is the rent due?", "I have to pay the landlord by the third of each month."),
    ("What instrument am I learning?", "I've had cello lessons since spring, and my bowing is slowly improving."),
    ("Which team do I support?", "I have had a season ticket at Everton for twenty years, sadly."),
    ("How do I like my coffee?", "A flat white with oat milk, please, and never any sugar."),
    ("What did we plant in the garden?", "The raised beds now have tomatoes, basil and a row of leeks."),
    ("Where does my daughter study?", "Mina is in her second year of architecture at Delft."),
    ("What novel was I reading?", "I'm halfway through Middlemarch and can't put the book down."),
    ("What was wrong with the car?", "The mechanic says the alternator is worn out and must be replaced."),
    ("Who is my manager?", "At work I report to Priya, who runs the payments department."),
    ("How is my marathon training going?", "I ran thirty kilometres on Sunday, my longest distance so far."),
    ("What colour did we choose for the bedroom?", "We ended up painting the walls a pale sage green."),
    ("How much am I saving for retirement?", "Twelve percent of my salary goes into the pension fund."),
    ("Which database did we pick?", "We decided on PostgreSQL because we need transactions."),
    ("When is the wedding?", "Tom and I are getting married on the ninth of June."),
    ("What camera do I use?", "All these photos were shot on a second-hand Fujifilm X-T3."),
    ("Why can't I sleep?", "The neighbours' drums keep me awake until two every night."),
    ("Which language am I studying?", "My Korean class meets twice a week, and the grammar is hard."),
    ("What did I bake last weekend?", "The sourdough loaf finally rose properly on Saturday."),
    ("Who did I vote for?", "In the council election I backed the Green candidate."),
    ("What was the weather like on the hike?", "It poured with rain all the way up the mountain trail."),
)
QUESTIONS, PASSAGES = (list(side) for side in zip(*_PAIRS, strict=True))

# As above, by language.
LATIN = (
    (
        ("Wie heißt mein Hund?", "Unser Dackel Bruno hat heute wieder die Leine zerbissen."),
        ("Wann muss ich die Miete zahlen?", "Der Vermieter will das Geld bis zum Dritten des Monats."),
        ("Welches Instrument lerne ich?", "Seit dem Frühling nehme ich jede Woche Cellounterricht."),
    ),
    (
        ("¿Qué le pasaba al coche?", "El mecánico dice que hay que cambiar el alternador."),
        ("¿Dónde estudia mi hija?", "Mina está en segundo de arquitectura en Sevilla."),
        ("¿Cómo me gusta el café?", "Siempre pido un cortado con leche de avena y sin azúcar."),
    ),
)
OTHER_SCRIPTS = (
    (
        ("Как зовут мою собаку?", "Наш щенок Бруно сегодня опять сгрыз поводок."),
        ("Когда платить за квартиру?", "Хозяин ждёт арендную плату до третьего числа."),
        ("Чем я лечусь?", "Врач прописал мне таблетки от давления."),
    ),
    (
        ("我在学什么乐器？", "从春天开始，每周都上大提琴课。"),
        ("车出了什么毛病？", "修理工说发动机坏了，得换新的。"),
        ("婚礼是哪天？", "我和小王六月九号结婚。"),
    ),
)
