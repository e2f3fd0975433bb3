import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from satchel.text import fold
from satchel_server.ranking.foreign_dates import in_english

PHRASES = {
    "yesterday": "gestern; ayer; ontem; c'était hier; ieri; вчера; dün; kemarin; hôm qua; أمس; 昨天; "
    "昨日; 어제; मैं कल गया था",
    "tomorrow": "Ich komme morgen früh; mañana por la mañana; amanhã; demain; yarın; غدًا; 내일은; "
    "मैं कल जाऊंगा; कल मीटिंग है",
    "today": "heute Morgen; esta mañana; aujourd’hui; 今天",
    "last week": "letzte Woche; la semana pasada; на прошлой неделе; 上周; 上個星期; "
    "先週; 지난주에; minggu lalu; पिछले हफ्ते",
    "next month": "le mois prochain; il prossimo mese; gelecek ay; tháng sau; الشهر القادم; 下个月; 来月; 다음 달",
    "last weekend": "letztes Wochenende; el fin de semana pasado; 上周末; 先週末; 지난 주말; в прошлые выходные",
    "3 days ago": "vor drei Tagen; hace 3 días; "
    "há três dias; il y a 3 jours; tre giorni fa; три дня назад; 3 gün önce; "
    "3 hari yang lalu; 3 ngày trước; तीन दिन पहले; قبل ٣ أيام; 三天前; 3日前; 3일 전에",
    "in 2 weeks": "in zwei Wochen; dentro de dos semanas; через две недели; 两周后; 2週間後; 2주 후; بعد أسبوعين",
    "next tuesday": "nächsten Dienstag; "
    "el próximo martes; mardi prochain; в следующий вторник; 下周二; "
    "来週の火曜日; "
    "다음 주 화요일; Selasa depan; thứ ba tuần sau; अगले मंगलवार; الثلاثاء القادم; gelecek salı; na próxima terça",
    "friday": "am Freitag; na sexta-feira; в пятницу; 星期五; 金曜日に; cuma günü; يوم الجمعة",
    "in march": "в марте; im März; en marzo; em março; en mars; a marzo; Mart'ta; bulan Maret; tháng 3; मार्च में; "
    "في مارس; 三月; 3月に; 3월에",
    "in december 2024": "2024年12月; 2024年十二月; в декабре 2024 года; tháng 12 năm 2024",
    "2 may": "5月2日; 五月二号; 5月2日に; el 2 de mayo; am 2. Mai; 2 мая; le 2 mai; il 2 maggio; 2 Mayıs'ta; 2 Mei; "
    "ngày 2 tháng 5; 2 मई को; 2 مايو; 5월 2일에; 2 de maio",
    "21 november": "十一月二十一日; am 21. November",
    "14 january 2027": "14.01.2027; la cita es el 14/01/2027; 2027年1月14日; 2027/1/14に",
}


@pytest.mark.parametrize(
    ("text", "english"), [(text, english) for english, texts in PHRASES.items() for text in texts.split("; ")]
)
def test_a_date_is_put_into_english(text, english):
    assert f" {english} " in in_english(text)


def test_the_rest_of_the_text_stays():
    assert in_english("Was war gestern und am 4. April 2024?") == "was war  yesterday  und am  4 april 2024 ?"


@pytest.mark.parametrize(
    "text",
    [
        "May I see what we did on 14.01.2027 and 4/5/2027?",
        "Guten Morgen, ich bin hier",
        "Ich laufe jeden Morgen",
        "Corro por la mañana en el mar",
        "Mi amigo Julio vive en Santo Domingo",
        "É a segunda vez que falo com o Marco",
        "Марта настроила среду разработки",
        "Yemek ocakta, ben pazarda değilim",
        "Saya libur dua minggu",
        "Đây là lần thứ hai của tôi",
        "目前天气很好，我住了3个月",
        "3ヶ月かかりました",
        "आजकल कलम महंगी है",
        "Die Version ist 1.2.2027.4",
    ],
)
def test_what_only_looks_like_a_date_stays(text):
    assert in_english(text) == fold(text)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.data())
def test_any_jumble_of_date_words_can_be_read(data):
    words = " ".join(PHRASES.values()).replace(";", "").split()
    text = data.draw(st.sampled_from(["", " "])).join(data.draw(st.lists(st.sampled_from(words), max_size=6)))
    assert bool(in_english(text).strip()) == bool(text)


def test_dateparser_itself_is_never_loaded():
    script = (
        "import sys; from satchel_server.ranking.foreign_dates import in_english;"
        "print(in_english('gestern').strip(), 'dateparser' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["yesterday", "False"]
