"""Recognises messages that say nothing worth remembering or searching for."""

from functools import cache

from satchel.text import words
from satchel_hermes.screen._patterns import compiled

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
    anything else, how can i help, how can i help you, how can i help you today, how can i assist you today, hola,
    gracias, muchas gracias, vale, de nada, adiós, buenos días, perfecto, bonjour, salut, merci, merci beaucoup,
    d'accord, de rien, au revoir, hallo, danke, danke schön, vielen dank, alles klar, guten morgen, tschüss, olá,
    obrigado, obrigada, bom dia, tchau, ciao, grazie, grazie mille, va bene, buongiorno,
    привет, спасибо, хорошо, ок, понятно, пока, شكرا, مرحبا, धन्यवाद, नमस्ते,
    你好, 谢谢, 好的, 好, 收到, 再见, 不客气, ありがとう, ありがとうございます, こんにちは, 了解, 감사합니다, 안녕하세요
"""
_LONGEST_FILLER = 160


def is_filler(text: str) -> bool:
    """Whether `text` is nothing but greetings, thanks, acknowledgements and emoji."""
    text = text.strip()
    if len(text) > _LONGEST_FILLER:
        return False
    speaker = compiled(SPEAKER).match(text)
    said = tuple(words(text[speaker.end() if speaker else 0 :]))
    reached = {0}  # The positions up to which the text is a run of pleasantries.
    for end in range(1, len(said) + 1):
        if any(said[start:end] in _pleasantries() for start in reached):
            reached.add(end)
    return len(said) in reached


@cache
def _pleasantries() -> frozenset[tuple[str, ...]]:
    return frozenset(tuple(words(phrase)) for phrase in _PLEASANTRIES.split(","))
