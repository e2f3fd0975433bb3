"""Secrets that their form gives away, wherever they stand."""

from collections.abc import Iterator

from satchel_hermes.screen._patterns import compiled

Span = tuple[int, int]

# A vendor's prefixes, and what follows them.
_TOKENS = {
    "satchel_ mx_ mtk_ m0- m0sk_ sk- sk_ rk_live_ rk_test_ whsec_ gsk_ xai- pplx- hf_ r8_ fw_ nvapi- csk- tvly- "
    "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glrt- npm_ pypi- dckr_pat_ dop_v1_ doo_v1_ shpat_ shpss_ sbp_ "
    "sb_secret_ lin_api_ ntn_ figd_ pcsk_ lsv2_ tskey- glsa_ sntrys_ syt_ bb_live_ GOCSPX- PMAK- AGE-SECRET-KEY- "
    "xoxa- xoxb- xoxe- xoxp- xoxr- xoxs- xapp- hvs.": r"[\w-]{16,}",
    "AKIA ASIA": r"[A-Z0-9]{16}\b",
    "AIza": r"[\w-]{30,}",
    "ATATT": r"[\w=-]{30,}",
    "ya29. SG.": r"[\w-]{16,}(?:\.[\w-]{16,})*",
    "dapi fc- key-": r"[0-9a-f]{32}\b",
}
# Each pattern runs only on text that holds one of its lower-case cues. Its last group, if any, is the secret.
_FORMS = {
    ("private key",): (
        r"-----BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:(?:(?!-----)[\s\S])*+-----END [A-Z0-9 ]{1,48}-----|(?:(?:\s|\\[rn])*+[A-Za-z0-9+/=]{16,}+)++)"
    ),
    ("eyj",): r"(?a)(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w.-]*[\w-]",
    ("://",): r"""://[^\s:/@"'<>]{0,128}+:(?![$<{*%][^@\s]{0,64}[}>*%A-Z]@|\d{1,5}/)([^\s/"'<>]{1,256})@""",
    ("@github", "@gitlab", "@dev.azure"): r"(?a)://([\w-]{20,256}+)@",
    ("hooks.slack.com",): r"(?a)hooks\.slack\.com/(?:services|workflows|triggers)/([\w/]{20,})",
    ("/api/webhooks/",): r"(?a)/api/webhooks/\d{1,24}/([\w-]{20,})",
    (":aa",): r"(?a)(?<!\d)\d{6,12}:AA[\w-]{30,}",
    ("sig=", "signature="): r"(?ai)[?&-]sig(?:nature)?=([\w%+/=-]{20,})",
    ("authorization",): (
        r"""(?ai)authorization\\?["']?\]? ?[:=,] {0,4}\\?["']?(?:basic|bearer|token|bot|apikey) {1,4}"""
        r"(?!your|auth|bearer|[a-z_-]{0,24}(?:token|key)s?\b)([\w.~+/=-]{8,}+)(?![(\[])"
    ),
    ("bearer ",): r"(?ai)\bbearer (?=[a-z_.~+/=-]{0,64}\d)([\w.~+/=-]{15,}[\w=])",
    ("cookie:",): r"(?ai)\bcookie: ?([\w.-]{1,64}=[\w%+/=.:-]{8,}+(?:; ?[\w.-]{1,64}=[\w%+/=.:-]++)*+)",
    ("curl ",): r"""\s(?:-u|--user) ?["']?[\w.@-]{1,64}:(?![$<{]|\d+\s)([^\s"']{4,})""",
    ("mysql",): r"""\bmysql\w{0,8} [^\n]{0,80}?(?<= )-p["']?(?![$<{])([^\s"']{4,})""",
    ("sshpass",): r"""sshpass -p ?["']?(?![$<{])([^\s"']{4,})""",
}
_PREFIXED = r"(?a)(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))(?:{})".format(
    "|".join(f"(?:{'|'.join(prefixes.replace('.', '[.]').split())})({rest})" for prefixes, rest in _TOKENS.items())
)
_LONG_WORD = r"(?a)(?<![\w.=-])[\w.=-]{19,}"
_DISCORD_BOT = r"(?a)(?<![\w-])[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}"


def find(text: str, lowered: str) -> Iterator[Span]:
    for cues, pattern in _FORMS.items():
        if any(cue in lowered for cue in cues):
            for match in compiled(pattern).finditer(text):
                yield match.span(match.lastindex or 0)
    for word in compiled(_LONG_WORD).finditer(text):
        yield from _tokens(text, *word.span())


def _tokens(text: str, start: int, end: int) -> Iterator[Span]:
    for match in compiled(_PREFIXED).finditer(text, start, end):
        if looks_random(match[match.lastindex or 0]):
            yield match.span()
    for match in compiled(_DISCORD_BOT).finditer(text, start, end):
        yield match.span()


def looks_random(value: str) -> bool:
    """Whether `value` is more like a generated key than like words joined into a name."""
    return bool(compiled(r"[A-Za-z0-9]{16}|\d[A-Za-z]+\d+[A-Za-z]|(?:[A-Z][a-z]?\d*[A-Z][a-z]{1,2}){2}").search(value))
