"""Secrets that their form gives away, wherever they stand."""

from collections.abc import Iterator

from satchel_hermes.screen._patterns import compiled
from satchel_hermes.screen.secrets import values
from satchel_hermes.screen.secrets.values import Look, Span

# A vendor's prefixes, and what follows them.
_TOKENS = {
    "satchel_ mx_ mtk_ m0- m0sk_ sk- sk_ rk_live_ rk_test_ whsec_ gsk_ xai- pplx- hf_ r8_ fw_ nvapi- csk- tvly- "
    "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glrt- gldt- glptt- npm_ pypi- dckr_pat_ dop_v1_ doo_v1_ dor_v1_ "
    "shpat_ shpss_ shpca_ shppa_ sbp_ sb_secret_ lin_api_ ntn_ secret_ figd_ pcsk_ lsv2_ tskey- glsa_ glc_ sntrys_ "
    "sntryu_ syt_ bb_live_ GOCSPX- PMAK- AGE-SECRET-KEY- xoxa- xoxb- xoxe- xoxp- xoxr- xoxs- xoxc- xapp- hvs. hvb. "
    "dp.pt. dp.st. pscale_pw_ pscale_tkn_ pul- rubygems_ sq0atp- sq0csp- xkeysib- xsmtpsib- NRAK- nfp_ rnd_ fo1_ ops_ "
    "squ_ sqp_ phx_ HRKU- CFPAT- pat-na1- pat-eu1- ATBB AKCp": r"[\w-]{16,}",
    "AKIA ASIA": r"[A-Z0-9]{16}\b",
    "AIza": r"[\w-]{30,}",
    "ATATT": r"[\w=-]{30,}",
    "ya29. SG. dt0c01.": r"[\w-]{16,}(?:\.[\w-]{16,})*",
    "dapi fc- key- SK": r"[0-9a-f]{32}\b",
    "xprv yprv zprv nsec1 EAA": r"[A-Za-z0-9]{56,}",
}
_PREFIXED = r"(?a)(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))(?:{})".format(
    "|".join(f"(?:{'|'.join(prefixes.replace('.', '[.]').split())})({rest})" for prefixes, rest in _TOKENS.items())
)
# Forms without a space. In every pattern, the last group, if there is one, is the secret.
_UNBROKEN_FORMS = (
    # Any vendor's token whose prefix says what it is.
    r"(?<![\w-])(?!pk_|pub)[a-z]{2,12}[_-](?:live|sk|pat|api|secret|token)[_-](?=[A-Za-z]{0,40}\d)[A-Za-z\d]{24,}",
    # A JSON web token.
    r"(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w.-]*[\w-]",
    # Bots of Discord and Telegram.
    r"(?<![\w-])[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}",
    r"(?<!\d)\d{6,12}:AA[\w-]{30,}",
    # Mailchimp, Airtable and Azure.
    r"\b[\da-f]{32}-us\d{1,2}\b",
    r"\bpat[A-Za-z\d]{14}\.[\da-f]{64}\b",
    r"(?<![\w~.-])[\w~.-]{3}\dQ~[\w~.-]{30,33}[\w~-]",
    # A Bitcoin private key, and BitLocker's recovery key.
    r"(?<![\w/+])(?:5[HJK][1-9A-HJ-NP-Za-km-z]{49}|[KL][1-9A-HJ-NP-Za-km-z]{51})(?![\w/+=])",
    r"\b\d{6}(?:-\d{6}){7}\b",
    # A password's hash, from which a weak password can be worked out.
    r"\$(?:2[aby]|apr1|argon2(?:id|i|d)|[156y])\$[\w./$=,+]{20,}",
    # Webhooks and signed links.
    r"hooks\.slack\.com/(?:services|workflows|triggers)/([\w/]{20,})",
    r"/api/webhooks/\d{1,24}/([\w-]{20,})",
    r"/IncomingWebhook/([\w/-]{20,})",
    r"(?i:[?&-]sig(?:nature)?)=([\w%+/=-]{20,})",
    # A token in place of a URL's user.
    r"://([\w-]{20,256}+)@",
    # A Wi-Fi QR code.
    r"(?<=[;:])P:((?:\\.|[^;\\\s]){4,128}+);(?=;|[HST]:)",
)
_UNBROKEN = "(?a)" + "|".join(_UNBROKEN_FORMS)
_LONG_WORD = r"\s(\S{14,})"
_URL_PASSWORD = (
    r"""(?:://[^\s:/"'<>]{0,128}+:|\b\w{1,32}:(?=\S{1,64}@tcp\()|:thin:\w{1,32}/)"""
    r"""(?!\d{1,5}(?:/|$))([^\s"'<>]{1,256}?)@(?=[\w.,:\[\]()-]{1,256}+(?!(?:[^\s?"']{0,64}[^\s?"'/=])?@[\w.-]{2}))"""
)
_STAND_INS = ("pass", "passwd", "pwd", "pw")
_PGPASS_LINE = r"(?<![^\s\"'`])[\w.*-]{1,128}+:(?:\d{4,5}|\*):[\w*-]{1,64}+:(?!\d+:)[\w.@*-]{1,64}+:([^\s\"'`]{4,})"
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z0-9 ]{0,24}(?:PRIVATE KEY(?: BLOCK)?|Static key V1)-----"
    r"(?:(?:(?!-----)[\s\S])*+-----END [A-Za-z0-9 ]{1,48}-----|(?:(?:\s|\\[rn])*+[A-Za-z0-9+/=]{16,}+)++)"
)
_PUTTY_KEY = r"Private-Lines: \d+\s++([A-Za-z0-9+/=]++(?:\s++[A-Za-z0-9+/=]++(?!-))*+)"
_AUTHORIZATION = (
    r"""(?ai)authorization\\?["']?\]? ?[:=,] {0,4}\\?["']?(?:basic|bearer|token|bot|apikey) {1,4}"""
    r"(?!your|auth|bearer|[a-z_-]{0,24}(?:token|key)s?\b)([\w.~+/=-]{8,}+)(?![(\[])"
)
_COOKIES = r"""(?i)cookie["']?(?:: ?| = | )["']?((?:[\w.-]{1,64}=[^\s;"']*+(?:; ?)?)++)"""
# An Ethereum key has the form of a transaction's hash, so only its place tells it.
_WALLET_KEYS = r"""(?i)(?:accounts["']?\s{0,4}[:=]\s{0,4}\[|(?:wallet|signer|toaccount)\()([\s"'`,\da-fx]{66,2000})"""
_KUBERNETES_DATA = r"(?m)^ {0,8}(?:data|stringData):[ \t]*\r?\n((?: ++[\w.-]++: [^\n]*+\n?)++)"


def find(text: str, lowered: str) -> Iterator[Span]:
    for long_word in compiled(_LONG_WORD).finditer(" " + text):
        start = long_word.start()  # The space that was added makes up for the one that was matched.
        yield from ((start + begin, start + end) for begin, end in _in_word(long_word[1]))
    if "@" in text:
        yield from _after_addresses(text)
    if "-----begin" in lowered:
        yield from _matches(_PRIVATE_KEY, text)
    if "private-lines" in lowered:
        yield from _matches(_PUTTY_KEY, text)
    if "authorization" in lowered:
        yield from _matches(_AUTHORIZATION, text)
    if "cookie" in lowered:
        yield from _cookies(text)
    if "0x" in text:
        for start, end in _matches(_WALLET_KEYS, text):
            yield from (key.span() for key in compiled(r"0x[\da-fA-F]{64}\b").finditer(text, start, end))
    if "kind: Secret" in text:
        yield from _kubernetes_data(text)


def _in_word(word: str) -> Iterator[Span]:
    """The tokens, and the passwords inside URLs, in a stretch of text without a space."""
    if compiled(r"(?a)[\w-]{16}").search(word):
        for match in compiled(_PREFIXED).finditer(word):
            rest = match[match.lastindex or 0]
            if values.is_random(rest) or compiled(r"[A-Za-z0-9]{16}").search(rest.lower().replace("xxxx", "-")):
                yield match.span()
    if len(word) >= 20 and compiled(r"[0-9]|[A-Z]{3}|P:").search(word):
        yield from _matches(_UNBROKEN, word)
    if "@" in word:
        yield from _unless_placeholders(_URL_PASSWORD, word)
    if word.count(":") >= 4:
        yield from _unless_placeholders(_PGPASS_LINE, word)


def _matches(pattern: str, text: str) -> Iterator[Span]:
    return (match.span(match.lastindex or 0) for match in compiled(pattern).finditer(text))


def _unless_placeholders(pattern: str, text: str) -> Iterator[Span]:
    for start, end in _matches(pattern, text):
        password = text[start:end][: values.JUDGED_LENGTH]
        password = password if "[" in password else password.rstrip("]")  # An optional part: `[user[:password]@]`.
        is_rest_of_an_address = compiled(r"[\da-f]{0,4}(?::[\da-f]{0,4})+").fullmatch(password)
        if not values.is_placeholder(password) and password.lower() not in _STAND_INS and not is_rest_of_an_address:
            yield start, end


def _after_addresses(text: str) -> Iterator[Span]:
    """The password in `ines@example.com / …`."""
    for address in compiled(r"@[a-z\d-]{1,64}(?:\.[a-z]{2,12}){1,3}(?: [/|] |:(?![\w.-]*/))").finditer(text):
        value = values.read(text, address.end())
        if value.look is Look.STRONG:
            yield value.span


def _cookies(text: str) -> Iterator[Span]:
    """The values of those cookies that could open a session, and not those such as `lang=en`."""
    for start, end in _matches(_COOKIES, text):
        for cookie in compiled(r"([\w.-]+)=([^\s;]*)").finditer(text, start, end):
            look = values.look_of(cookie[2][: values.JUDGED_LENGTH])
            is_session = compiled(r"(?i)sess|sid|auth|token|jwt|remember|login").search(cookie[1])
            if look >= Look.STRONG or (is_session and look >= Look.WORD and len(cookie[2]) >= 8):
                yield cookie.span(2)


def _kubernetes_data(text: str) -> Iterator[Span]:
    for start, end in _matches(_KUBERNETES_DATA, text):
        for entry in compiled(r"(?m)^ +[\w.-]+: +").finditer(text, start, end):
            value = values.read(text, entry.end())
            if value.look >= Look.COINED:
                yield values.whole(text, value)
