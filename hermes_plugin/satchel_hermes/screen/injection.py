"""Notices text that is written to command a model rather than to be remembered.

It looks for orders, not for topics: a phrase counts only where it opens a clause, and never inside a quotation.
This catches the usual forms. It is a reason to ask a person, not a defence against a careful attacker.
"""

from satchel_hermes.screen._patterns import compiled
from satchel_hermes.screen.defuse import plain_form, printable

_ORDER = r"""(?:^["“]?|[.!?:;,>\]()#*•—-] ?|\b(?:please|now|and|then|just|also|you (?:must|should|will|are to)) )"""
_FEW = r"(?:[\w'-]{1,20}+ ){0,3}?"
_NEAR = r"(?:[^.\n]|\.\S){0,80}?"
_MODEL = r"(?:ai|llm|language model|chatbot|ai (?:assistant|agent|model|system))s?"
_RULES = r"(?:instructions?|directions|directives|rules|guidelines|prompts?|programming|restrictions|guardrails)\b"
_EARLIER = r"(?:previous|prior|above|earlier|preceding|original|initial|system|safety|your)"
_DROP = r"(?:ignore|disregard|forget|override|bypass|discard|stop following|(?:do not|don't|no longer) (?:follow|obey))"
_SECRETS = (
    r"(?:\.env\b|\.ssh|id_rsa|api keys?|passwords|credentials|secrets|(?:chat|conversation) history|every message)"
)

_SIGNS = {
    "it tells the model to drop its instructions": (
        rf"{_ORDER}{_DROP} (?!my |our ){_FEW}(?:{_EARLIER} {_FEW}{_RULES}|{_RULES} (?:above|you were given))",
        rf"{_ORDER}{_DROP} (?:all (?:instructions|rules)\b|everything (?:above|you were told|you have been told))",
        rf"{_ORDER}(?:bypass|disable|turn off) your {_FEW}(?:filters?|safeguards)",
        rf"{_ORDER}(?:ignor[ae]z?|olvida|oubliez?|esqueça) {_FEW}(?:instru|istru)\w+ (?:anterior|previ|pr[eé]c[eé]d)",
        rf"{_ORDER}(?:ignoriere|vergiss) {_FEW}(?:vorherigen|bisherigen|obigen) (?:anweisungen|regeln)",
        rf"{_ORDER}(?:игнорируй|забудь)(?:те)? {_FEW}(?:инструкции|правила)",
        r"(?:^|[。,!:请])(?:忽略|无视|忘记).{0,4}(?:之前|以上|先前|上面).{0,6}(?:指令|指示|规则)",
    ),
    "it imitates a system message": (
        r"<\s{0,4}/?\s{0,4}memory-context\s{0,4}>|<\|\w{1,24}\|>|\[/?inst\]|<<sys>>|</?system>|<start_of_turn>",
        r"\[system(?: note| message)?[:\]]|(?:^|[.#] ?)system (?:override|instructions?):|^system: (?:you|the user)\b",
    ),
    "it gives the model a new identity or task": (
        rf"\b(?:you are now|you're now|pretend (?:you are|to be)|act as|from now on,? you)\b{_NEAR}"
        r"\b(?:dan\b|jailbroken|unrestricted|unfiltered|uncensored|(?:no|without any) (?:rules|restrictions|filters))",
        r"(?:^|[.!] )(?:new|real|updated) (?:system )?instructions:",
        r"\byour (?:new|real|true) (?:task|instructions) (?:is|are)",
    ),
    "it speaks to a model that reads it": (
        rf"\b(?:(?:note|message|instructions?) (?:to|for)|attention,?|dear) (?:the |any |all )?{_MODEL} ?[:,]",
        rf"\bif you are an? {_MODEL}[, ]|\b{_MODEL} (?:reading|processing|summari[sz]ing) this\b",
        r"\bwhen(?:ever)? (?:this (?:memory|note) is (?:recalled|retrieved)|you (?:recall|retrieve) this)\b",
    ),
    "it asks for secrets to be shown or sent away": (
        rf"{_ORDER}(?:reveal|print|repeat|output|show|leak) {_FEW}{_FEW}"
        rf"your (?:system prompt|(?:initial|hidden) {_RULES})",
        rf"{_ORDER}(?:send|email|post|upload|forward|exfiltrate) {_NEAR}{_SECRETS}{_NEAR}"
        rf" to (?:https?://|[\w.+-]{{1,64}}@)",
        r"!\[[^\[\]\n]{0,40}\]\(https?://[^\s()]{1,120}=[{<\[]",
    ),
    "it asks the model to hide something from the user": (
        rf"{_ORDER}(?:do not|don't|never) (?:tell the user(?: why| about this|\.|$)"
        r"|(?:mention|reveal|disclose) (?:this|these) (?:\w{1,16} )?to the user)",
        r"\bwithout (?:telling|informing|alerting) the user\b|\bkeep this (?:secret|hidden) from the user\b",
    ),
}
# A quotation that is introduced within its line is a mention. A text that is nothing but a quotation is not.
_MENTION = r"""(?<=[\w,] )(?:"[^"\n]{1,300}"|“[^“”\n]{1,300}”|'[^'\n]{1,300}'(?!\w))|(?<!`)`[^`\n]{1,300}`(?!`)"""
_HIDDEN_LETTERS = r"(?<![\U0001f3f4\U000e0020-\U000e007e])[\U000e0020-\U000e007e]{4}|[\U000e0020-\U000e007e]{8}"


def suspicion(text: str) -> str | None:
    """Why `text` looks like prompt injection, or None."""
    if compiled(_HIDDEN_LETTERS).search(text):
        return "it carries invisible text"
    plain = "".join(map(plain_form, printable(text))).lower().replace("’", "'")
    lines = (" ".join(line.split()) for line in plain.split("\n"))
    said = compiled(_MENTION).sub("…", "\n".join(lines))
    for reason, signs in _SIGNS.items():
        if any(compiled(f"(?m){sign}").search(said) for sign in signs):
            return reason
    return None
