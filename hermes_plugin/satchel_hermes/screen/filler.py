"""Recognises messages that say nothing worth remembering or searching for."""

from satchel_hermes.screen._patterns import compiled
from satchel_hermes.screen.phrases import phrases, units

SPEAKER = r"\[[^\[\]\n]{1,100}\] "  # In a group, a message begins with its speaker's name.

# "Yes" and "no" are left out: they answer a question.
_PLEASANTRIES = """
    ok, okay, k, kk, alright, all right, sure, sure thing, cool, great, nice, perfect, awesome, excellent, got it,
    noted, understood, i see, will do, done, sounds good, makes sense, that helps, no problem, no worries, of course,
    oh, ah, hm, hmm, wow, lol, haha, hahaha, no thanks, thanks, thank you, thx, ty, many thanks, thanks a lot,
    thanks so much, thank you so much, thank you very much, thanks again, cheers, you're welcome, my pleasure,
    anytime, glad to help, happy to help, glad i could help, hi, hello, hey, hi there, hello there, hey there,
    good morning, good afternoon, good evening, good night, how are you, bye, goodbye, see you, see you later,
    take care, have a great day, have a nice day, let me know, just let me know, feel free to ask,
    if you need anything, if you need anything else, if you have any questions, if you have any other questions,
    anything else, how can i help, how can i help you, how can i help you today, how can i assist you today,
    你好, 您好, (谢谢|謝謝|多谢|感谢) (|你|您), 非常感谢, 好的, 好, 收到, 明白 (|了), 知道了,
    没问题, 再见, 拜拜, 不客气, 早上好, 晚安, 哈哈,
    hola, (|muchas|mil) gracias, vale, de nada, de acuerdo, entendido, genial, perfecto, adiós, hasta luego,
    buenos días, buenas (tardes|noches),
    (|बहुत) (धन्यवाद|शुक्रिया), नमस्ते, नमस्कार, ठीक है, अच्छा, समझ (गया|गई), अलविदा, कोई बात नहीं, शुभ रात्रि, theek hai, shukriya,
    شكرا (|لك|جزيلا), مرحبا, أهلا, السلام عليكم, حسنا, تمام, فهمت, عفوا, مع السلامة, (صباح|مساء) الخير,
    olá, oi, (|muito) (obrigado|obrigada), valeu, beleza, tá bom, entendi, perfeito, bom dia, boa (tarde|noite), tchau,
    até logo,
    привет, здравствуйте, (|большое) спасибо (|большое), хорошо, ок, ладно, отлично, понятно, (понял|поняла), пока,
    доброе утро, добрый (день|вечер), до свидания, не за что,
    (|どうも) ありがとう (|ございます|ございました), こんにちは, こんばんは, おはよう (|ございます),
    了解 (|です|しました),
    (わかりました|分かりました), なるほど, おやすみ (|なさい), さようなら, またね, どういたしまして,
    hallo, danke (|schön|sehr|dir), dankeschön, vielen dank, alles klar, verstanden, super, perfekt, gern geschehen,
    guten (morgen|tag|abend), gute nacht, tschüss, bis später,
    bonjour, bonsoir, salut, merci (|beaucoup|bien), d'accord, compris, parfait, ça marche, de rien, au revoir,
    bonne (nuit|journée), à bientôt,
    감사합니다, 고맙습니다, 고마워 (|요), 안녕 (|하세요), 알겠습니다, 알겠어 (|요), 좋아요, 잘 자 (|요), 천만에요,
    ciao, grazie (|mille), va bene, d'accordo, (|ho) capito, perfetto, prego, buongiorno, buonasera, buonanotte,
    arrivederci,
    merhaba, selam, (|çok) (teşekkürler|teşekkür ederim), sağ ol, tamam, anladım, harika, rica ederim, günaydın,
    iyi (geceler|akşamlar), görüşürüz,
    halo, terima kasih (|banyak), makasih, oke, baik, mengerti, sama-sama, selamat (pagi|siang|sore|malam),
    sampai jumpa,
    xin chào, chào bạn, (cảm ơn|cám ơn) (|bạn|nhiều|nhé), được rồi, hiểu rồi, không có gì, tạm biệt, chúc ngủ ngon
"""
_LONGEST_FILLER = 160


def is_filler(text: str) -> bool:
    """Whether `text` is nothing but greetings, thanks, acknowledgements and emoji."""
    text = text.strip()
    if len(text) > _LONGEST_FILLER:
        return False
    speaker = compiled(SPEAKER).match(text)
    said = units(text[speaker.end() if speaker else 0 :])
    return len(said) in phrases(_PLEASANTRIES).reach(said, 0)
