"""How each language puts a date together. The names of months, weekdays and units come from dateparser.

Everything here is a regular expression over folded text. In a phrase, <count>, <unit>, <which>, <span>, <weekday>,
<day>, <month> and <year> stand for those parts. A <unit> is a day, week, month or year, and a <span> is a week,
weekend, month, year or weekday.
"""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Grammar:
    """`last`, `this` and `next` are the three kinds of <which>."""

    last: str
    this: str
    next: str
    numbers: str  # The words for one, two, three and so on, with spaces between. A dot is a space within one.
    ago: list[str]  # Phrases like "three days ago".
    ahead: list[str]  # Phrases like "in three days".
    dates: list[str]  # Phrases like "4 May", "in May", "next week" and "on Monday".
    words: dict[str, str]  # Forms that dateparser lacks, by their English name.
    fixed: dict[str, str] = field(default_factory=dict)  # Whole phrases, by what they mean in English.
    no_date: str = ""  # Phrases that only look like dates.
    suffix: str = ""  # What may cling to the end of a phrase.


_HAN_DATES = ["(?:<year>年の? ?)?<month>(?:份|の? ?<day>[日号號])?"]
_HAN_NUMBERS = "一 二|两|兩 三 四 五 六 七 八 九 十"

GRAMMARS = {
    "de": Grammar(
        last="(?:letzt|vergangen|vorig)e[mnrs]?",
        this="diese[mnrs]?",
        next="(?:nachst|naechst|kommend)e[mnrs]?",
        numbers="eine[mr] zwei drei|ein.paar vier funf sechs sieben acht neun zehn",
        ago=["vor <count> <unit>"],
        ahead=["in <count> <unit>"],
        dates=[
            r"<day>\.? ?<month>(?: <year>)?",
            "(?:im|seit|bis|ab|anfang|mitte|ende|letzten|nachsten) <month>(?: <year>)?",
            "<month> <year>",
            "<which> <span>",
            "<weekday>(?:morgen|vormittag|mittag|nachmittag|abend)?",
        ],
        words={"weekend": "wochenende", "saturday": "sonnabend", "march": "maerz"},
        fixed={
            "today": "heute morgen",
            "yesterday": "gestern morgen",
            "this weekend": "(?:am|ubers) wochenende",
        },
        # "Morgen" is also "morning".
        no_date="(?:guten|am|jeden|den|der|ein|einen|eines|zum|vom|diesen|nachsten|fruhen|schonen) morgen",
    ),
    "es": Grammar(
        last="pasad[oa]",
        this="est[ea]",
        next="proxim[oa]|que viene",
        numbers="una? dos|un.par.de tres|un[oa]s cuatro cinco seis siete ocho nueve diez",
        ago=["hace <count> <unit>"],
        ahead=["(?:dentro de|en) <count> <unit>"],
        dates=[
            "<day> (?:de )?<month>(?: (?:del? )?<year>)?",
            "(?:en|desde|hasta|(?:mes|principios|mediados|finales) de) <month>(?: (?:del? )?<year>)?",
            "<month> (?:del? )?<year>",
            "<which> <span>",
            "<span> <which>",
            "<weekday>",
        ],
        words={"weekend": "fin de semana|finde"},
        fixed={
            "today": "esta (?:manana|tarde|noche)",
            "yesterday": "anoche",
            "2 days ago": "antes de ayer|antier",
            "in 2 days": "pasado manana",
        },
        # "Mañana" is also "morning". "Los lunes" is every Monday.
        no_date=r"(?:la|una|cada|media|buena) manana|santo domingo|los (?:lunes|martes|miercoles|jueves|viernes)",
    ),
    "pt": Grammar(
        last="passad[oa]|ultim[oa]",
        this="n?es[st][ea]",
        next="proxim[oa]|que vem",
        numbers="uma? dois|duas tres|algu(?:ns|mas) quatro cinco seis sete oito nove dez",
        ago=["(?:ha|faz) <count> <unit>(?: atras)?", "<count> <unit> atras"],
        ahead=["(?:em|daqui a|daqui|dentro de) <count> <unit>"],
        dates=[
            "<day>o? de <month>(?: (?:de )?<year>)?",
            "(?:em|desde|ate|(?:mes|inicio|fim|final) de) <month>(?: (?:de )?<year>)?",
            "<month> (?:de )?<year>",
            "<which> <span>",
            "<span> <which>",
            "<weekday>",
        ],
        words={
            "weekend": "(?:fim|final) de semana",
            "monday": "segunda(?:[- ]feira)?",
            "tuesday": "terca(?:[- ]feira)?",
            "wednesday": "quarta(?:[- ]feira)?",
            "thursday": "quinta(?:[- ]feira)?",
            "friday": "sexta(?:[- ]feira)?",
        },
        fixed={"in 2 days": "depois de amanha"},
        # The names of the working days are also "second" to "sixth", and then a noun follows.
        no_date="(?:segunda|quarta|quinta|sexta) "
        "(?!feira|passada|proxima|(?:que|com|para|pela|vou|tenho|tem) )[a-z]{3,}",
    ),
    "fr": Grammar(
        last="derniere?|passee?",
        this="ce|cette",
        next="prochaine?",
        numbers="une? deux trois|quelques quatre cinq six sept huit neuf dix",
        ago=["il y ?a <count> <unit>"],
        ahead=["(?:dans|d'ici) <count> <unit>"],
        dates=[
            "<day>(?:er)? <month>(?: <year>)?",
            "(?:en |depuis |debut |fin |mi-|mois de |mois d')<month>(?: <year>)?",
            "<month> <year>",
            "<which> <span>",
            "<span> <which>",
            "<weekday>",
        ],
        words={"weekend": "week-?end"},
        fixed={"today": "ce (?:matin|soir)|aujourd ?hui", "2 days ago": "avant hier", "in 2 days": "apres demain"},
        no_date="mardi gras",
    ),
    "it": Grammar(
        last="scors[oa]|passat[oa]",
        this="quest[oa]",
        next="prossim[oa]",
        numbers="una? due|un.paio.di tre|qualche quattro cinque sei sette otto nove dieci",
        ago=["<count> <unit> fa"],
        ahead=["(?:tra|fra) <count> <unit>"],
        dates=[
            "<day>o? <month>(?: <year>)?",
            "(?:ad?|in|da|entro|inizio|fine|mese di|scorso) <month>(?: <year>)?",
            "<month> (?:del )?<year>",
            "<which> <span>",
            "<span> <which>",
            "<weekday>",
        ],
        words={"weekend": "fine settimana|weekend"},
        fixed={"today": "stamattina|stasera", "in 2 days": "dopodomani"},
    ),
    "ru": Grammar(
        last="прошл(?:ый|ая|ое|ые|ой|ом|ую|ых|ого)",
        this="эт(?:от|а|и|ой|ом|у|их|ого)",
        next="следующ(?:ий|ая|ее|ие|ей|ем|ую|их|его)",
        numbers="один|одну два|две|пару три|несколько четыре пять шесть семь восемь девять десять",
        ago=["(?:<count> )?<unit> назад"],
        ahead=["через (?:<count> )?<unit>"],
        dates=[
            "<day>(?:-?го|-?е)? <month>(?: <year>(?: года)?)?",
            "(?:в|начале|середине|конце) <month>(?: <year>(?: года)?)?",
            "<month> <year>",
            "<which> <span>",
            "(?:в|во|до|к|ко|на|с|со) <weekday>",
        ],
        words={
            "weekend": "выходны[ех]",
            "week": "неделе",
            "month": "месяце",
            "january": "январе",
            "february": "феврале",
            "march": "марте",
            "april": "апреле",
            "may": "ма[ейя]",
            "june": "июне",
            "july": "июле",
            "august": "августе",
            "september": "сентябре",
            "october": "октябре",
            "november": "ноябре",
            "december": "декабре",
            "monday": "понедельник[ау]",
            "tuesday": "вторник[ау]",
            "wednesday": "сред[ыу]",
            "thursday": "четверг[ау]",
            "friday": "пятниц[еы]",
            "saturday": "суббот[еы]",
            "sunday": "воскресень[яю]",
        },
        fixed={"this weekend": "(?:на|в) выходны[ех]"},
        # "Среда" is also "environment".
        no_date=r"(?:в|на|до|со) сред[уы] (?:разработки|выполнения|исполнения|обитания|окружения)|эт(?:а|у|ой) сред\w",
    ),
    "tr": Grammar(
        last="gecen|gectigimiz",
        this="bu",
        next="gelecek|onumuzdeki|haftaya",
        numbers="bir iki uc|birkac dort bes alti yedi sekiz dokuz on",
        ago=["<count> <unit> (?:once|evvel)"],
        ahead=["<count> <unit> (?:sonra|icinde)"],
        dates=[
            "<day> <month>(?: <year>)?",
            "(?:<year> )?<month>(?:'?[dt][ae]| ayinda)",
            "<month> <year>",
            "<which> <span>",
            "<weekday>(?: gunu)?",
        ],
        words={"weekend": "hafta ?sonu"},
        no_date="ocakta|aralikta|pazar(?:da|dan|a|i|in| yeri| payi)|gecen gun",  # On the stove, in the gap, the market.
        suffix="(?:'?(?:[dt][ae]n?|y?[aei])?(?:k[iu])?)",
    ),
    "id": Grammar(
        last="(?:yang )?lalu|kemarin",
        this="ini",
        next="depan",
        numbers="satu|se dua tiga|beberapa empat lima enam tujuh delapan sembilan sepuluh",
        ago=["<count> ?<unit> (?:yang )?lalu"],
        ahead=["dalam <count> ?<unit>", "<count> ?<unit> (?:lagi|ke depan)"],
        dates=[
            "<day> <month>(?: <year>)?",
            "(?:bulan|pada|di|sejak|awal|akhir) <month>(?: <year>)?",
            "<month> <year>",
            "<span> <which>",
            "<weekday>",
        ],
        words={"weekend": "akhir (?:pekan|minggu)", "week": "pekan", "may": "mei", "sunday": "hari minggu"},
        fixed={"in 2 days": "lusa", "yesterday": "tadi malam"},
    ),
    "vi": Grammar(
        last="(?:tuan )?(?:truoc|vua roi)|ngoai",
        this="(?:tuan )?nay",
        next="(?:tuan )?sau|tuan toi",
        numbers="mot hai ba|vai bon nam sau bay tam chin muoi",
        ago=["<count> <unit> truoc", "cach day <count> <unit>"],
        ahead=["<count> <unit> (?:nua|toi)", "sau <count> <unit>"],
        dates=["(?:(?:ngay )?<day> )?<month>(?:,? (?:nam )?<year>)?", "<span> <which>", "<weekday>"],
        words={"weekend": "cuoi tuan", "april": "thang tu"},
        fixed={
            "today": "(?:sang|chieu|toi) nay",
            "yesterday": "(?:toi|dem) qua",
            "tomorrow": "(?:sang|chieu|toi) mai",
            "2 days ago": "hom kia",
        },
        no_date=r"(?:lan|nguoi|cai|con|tang|ngay|ben|phan|buoc) thu \w+|thu tu (?:cac|cua|uu)|thu 1",  # Ordinals.
    ),
    "hi": Grammar(
        last="पिछल[ाेी]|बीते",
        this="इसी?",
        next="अगल[ाेी]",
        numbers="एक दो तीन|कुछ चार पा[ंँ]च छह सात आठ नौ दस",
        ago=["<count> <unit> पहले"],
        ahead=["<count> <unit> (?:में|बाद)"],
        dates=["<day> <month>(?:,? <year>)?", "<month>(?: <year>)? (?:में|से|तक)", "<which> <span>", "<weekday>"],
        words={
            "weekend": "वीकेंड|सप्ताहांत",
            "week": "हफ़?्त(?:ा|े|ों)",
            "day": "दिनों",
            "february": "फरवरी",
            "october": "अक्टूबर",
            "september": "सितंबर",
            "november": "नवंबर",
            "december": "दिसंबर",
        },
        no_date="आज कल",  # Nowadays.
    ),
    "ar": Grammar(
        last="الماضية?|السابقة?",
        this="هذا|هذه",
        next="القادمة?|المقبلة?",
        numbers="واحد اثنين ثلاثة?|بضعة اربعة? خمسة? ستة? سبعة? ثمانية? تسعة? عشرة?",
        ago=["(?:قبل|منذ) (?:<count> )?<unit>"],
        ahead=["(?:بعد|خلال) (?:<count> )?<unit>"],
        dates=[
            "<day> (?:من )?<month>(?: <year>)?",
            "(?:في|شهر|منذ) <month>(?: <year>)?",
            "<month> <year>",
            "<which> <span>",
            "<span> <which>",
            "(?:يوم|في) <weekday>",
        ],
        words={
            "weekend": "(?:عطلة )?نهاية الاسبوع",
            "day": "يوما",
            "week": "اسابيع",
            "month": "اشهر|شهور",
            "year": "العام|سنوات|اعوام",
        },
        fixed={
            "yesterday": "البارحة|بالامس",
            "2 days ago": "اول امس|منذ يومين",
            "2 weeks ago": "منذ اسبوعين",
            "2 months ago": "منذ شهرين",
            "in 2 days": "بعد (?:غد|يومين)",
            "in 2 weeks": "بعد اسبوعين",
            "in 2 months": "بعد شهرين",
        },
        no_date="في اليوم|اليوم (?:الاول|التالي|السابق)",  # Per day, the first day.
    ),
    "zh": Grammar(
        last="上一?[个個]?",
        this="[这這本][个個]?",
        next="下一?[个個]?",
        numbers=_HAN_NUMBERS,
        ago=["<count> ?[个個]?<unit>[以之]?前"],
        ahead=["<count> ?[个個]?<unit>[以之]?[后後]"],
        dates=[*_HAN_DATES, "<which><span>", "<weekday>"],
        words={"weekend": "[周週]末", "week": "週|礼拜|禮拜"},
        fixed={
            "today": "今[晚早]",
            "yesterday": "昨晚",
            "tomorrow": "明[晚早]",
            "2 weeks ago": "上上个?(?:周|星期)",
            "2 years ago": "前年",
            "in 2 days": "後天",
        },
        # Two words that meet: "at present, the weather", "right away, at the weekend", "every Monday".
        no_date="[目之以提当]前(?=[天年])|[以然之最]后(?=天)|后天[性的]|[马晚早]上(?=[周星月])|一下(?=[周星月])"
        "|每个?(?:周|星期|礼拜).|(?:周|星期)一[次遍]|如今|[过失]去(?=年)|[日基版成]本(?=[周月年])|周[围边期]",
    ),
    "ja": Grammar(
        last="先週の?|この前の|前の|先(?=週末)",
        this="今週の?|この|今(?=週末)",
        next="来週の?|次の|今度の|来(?=週末)",
        numbers=_HAN_NUMBERS,
        ago=["<count> ?<unit>前"],
        ahead=["<count> ?<unit>後"],
        dates=[*_HAN_DATES, "<which><span>", "<weekday>"],
        words={
            "weekend": "週末",
            "month": "[ヵケ箇]月",
            "monday": "月曜",
            "tuesday": "火曜",
            "wednesday": "水曜",
            "thursday": "木曜",
            "friday": "金曜",
            "saturday": "土曜",
            "sunday": "日曜",
        },
        fixed={
            "today": "今[朝夜晩]",
            "yesterday": "きのう|昨[夜晩]",
            "tomorrow": "あした",
            "2 days ago": "おととい",
            "2 years ago": "一昨年",
            "in 2 days": "あさって",
            "in 2 weeks": "再来週",
        },
        no_date="毎週.曜日?|明日香|(?:この|次の|前の)[月年]",  # Every Monday, the name Asuka, that month.
    ),
    "ko": Grammar(
        last="(?:지난|저번)(?: ?주(?= ?.요일))?",
        this="이번(?: ?주(?= ?.요일))?",
        next="다음(?: ?주(?= ?.요일))?",
        numbers="한|일 두|이 세|삼 네 다섯 여섯 일곱 여덟 아홉 열",
        ago=["<count> ?<unit> ?전"],
        ahead=["<count> ?<unit> ?[후뒤]"],
        dates=["(?:<year>년 ?)?<month>(?: ?<day>일)?", "<which> ?<span>", "<weekday>"],
        words={"weekend": "주말", "week": "주일", "month": "달|개월", "year": "해"},
        fixed={
            "yesterday": "어젯밤",
            "2 days ago": "그저께|그제|이틀 ?전",
            "in 2 days": "모레|이틀 ?[후뒤]",
        },
        suffix="(?:에는|에도|에|은|는|부터|까지|의|도|이야|이에요|예요|입니다|이다|이|가|로|으로)?",
    ),
}
