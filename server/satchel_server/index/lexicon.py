"""Closed classes of words. All are written as `satchel.text.fold` leaves them: lower case, without accents."""

import re


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


FUNCTION_WORDS = _set("""
    a about above after again all also am an and any anything are aren as at be because been before being below
    between both but by can could couldn d did didn do does doesn doing don down during each ever few for from further
    had hadn has hasn have haven having he her here hers herself him himself his how i if in into is isn it its itself
    just ll m me mine more most my myself no nor not now of off ok okay on once only or other our ours out over own
    please re s same she should shouldn so some something such t than that the their theirs them then there these they
    this those through to too under until up us ve very was wasn we were weren what when where which while who whom
    whose why will with would wouldn yeah yes you your yours
""")

# The commonest of `foreign_words`, which are dropped even from a text too terse to show which language it is in.
FOREIGN_FUNCTION_WORDS = (
    _set("""
    al como con cual cuando cuanto cuantos de del donde el en es esta hay la las lo los mi mis para por que quien se su
    un una y da das dos e em meu minha na nao o onde os qual quando um uma
    au aux avec ce combien comment dans des du elle est et il je l le les ma mes mon ne ou pas pour pourquoi qu quand
    quel quelle qui sont sur une che di della dove gli ha mia mio perche quale si
    auf dem den der die ein eine einen fur hat ich im ist man mein meine meinen mit nicht sind und von wann warum
    welche welcher wer wie wo zu een het hoe ik mijn van waar wat
    в где и как какая какой когда меня мне мои мой моя на не по почему с у что это я
""")
    - FUNCTION_WORDS
)
ALL_FUNCTION_WORDS = FUNCTION_WORDS | FOREIGN_FUNCTION_WORDS

# Question words, pronouns and particles of Chinese, Japanese and Korean.
UNSPACED_FUNCTION_WORDS = re.compile(
    "為什麼|什麼時候|什麼|怎麼|哪裡|我們|你們|[嗎誰]|他们|她们|这个|那个|这些|那些|哪些|有没有|是不是"
    "|为什么|什么时候|什么|怎么样|怎么|如何|哪里|哪儿|哪个|多少|我们|你们|请问|一下|一个|[的了是吗呢吧啊我你在哪么谁]"
    "|ですか|でしたか|ますか|ましたか|でした|ました|です|ます|ください|どこ|いつ|どんな|どれ|どの|どう|なぜ|について|あなた|[私僕俺何を]"
    r"|(?<!\w)(?:내|제|나|저|난|나는|저는|내가|제가|나의|저의|우리|저희|그|이|좀|왜|몇|어느|어떤|그리고|하지만"
    r"|(?:무엇|무슨|뭐|어디|언제|어떻게|누구|얼마)\w*)(?!\w)"
)

# Forms that a stemmer cannot trace to their root.
_CONJUGATIONS = """
    begin began begun, break broke broken, bring brought, build built, buy bought, catch caught, child children,
    choose chose chosen, come came, draw drew drawn, drink drank, drive drove driven, eat ate eaten, feel felt,
    find found, fly flew flown, get got gotten, give gave given, go went gone, grow grew grown, hear heard, hold held,
    keep kept, know knew known, lose lost, make made, meet met, pay paid, ride rode, run ran, say said, see saw seen,
    sell sold, send sent, sing sang, sleep slept, speak spoke spoken, spend spent, swim swam, take took taken,
    teach taught, tell told, think thought, wear wore, win won, write wrote written
"""
IRREGULAR = {form: root for root, *forms in map(str.split, _CONJUGATIONS.split(",")) for form in forms}

# Stems with which people ask for a memory, or are polite, rather than say what it is about.
ASKING = _set("""
    ask chat discuss happen know mention note recal rememb remind say talk tell
    ahead bye cool get good great hello hey hi later morn much nice perfect see sorri sound sure thank
""")

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
