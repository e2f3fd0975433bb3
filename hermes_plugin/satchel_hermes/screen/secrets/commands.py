"""Secrets that a known command, statement or function takes in a certain place."""

import re
from collections.abc import Iterator
from functools import cache

from satchel_hermes.screen._patterns import any_of, compiled
from satchel_hermes.screen.secrets import values, vocabulary, weighing
from satchel_hermes.screen.secrets.values import Look, Span

_USER = r"""["']?[\w.@\\/-]{1,64}"""
_ARGUMENT = r"""(?:"[^"\n]*"|'[^'\n]*'|[^\s,()]+)"""
# Commands, and what stands directly before the secret. A flag such as `--password` is a label, and needs no entry.
_FLAGS = {
    "mysql mysqldump mysqladmin mysqlimport mariadb mariadb-dump 7z 7za rar unrar": r" -h?p(?=\S)",
    "login sshpass mongo mongosh mongodump mongorestore mongoexport useradd usermod cqlsh nxc xcrun": r" -p ?",
    "sqlcmd bcp isql zip unzip mosquitto_pub mosquitto_sub ipmitool": r" -P ?",
    "redis-cli valkey-cli": r" -a ",
    "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd add-generic-password": r" -w ?",
    "snmpwalk snmpget snmpset": r" -[cAX] ?",
    "ssh-keygen": r" -[NP] ",
    "openssl": r" (?:pass:|-[kK] )",
    "keytool jarsigner": r" -\w{0,8}pass ",
    "curl lftp httpie": rf" (?:-[uUa]|--(?:proxy-)?user|--auth)[ =]?{_USER}[:,]",
    "smbclient rpcclient": rf" (?:-U|--user)[ =]?{_USER}%",
    "htpasswd mosquitto_passwd": r" -\w{0,4}b\w{0,4} (?:-\w+ )*(?:\S*[./]\S* )?[\w@-]+ ",
}
_LEADS = {name: lead for names, lead in _FLAGS.items() for name in names.split()}
_COMMANDS = " ".join(_LEADS)
# The same, for commands and statements that take it without such a flag.
_STATEMENTS = {
    "sqlplus": r" \w{1,32}/",
    "rabbitmqctl": r" (?:add_user|change_password) \S+ ",
    "wpa_passphrase": rf"^ {_ARGUMENT} ",
    "xfreerdp": r" /p:",
    "convertto-securestring": r"^ (?:-String )?",
    "identified": r"(?i)^ (?:with \w+ )?by (?:password )?",
    "net use": r" /user:\S+ ",
    "net user": r"^ \S+ (?!/)",
    "vault login": r"^ (?!-)",
    "operator unseal": r"^ (?!-)",
    "snmp-server community": r"^ ",
    "enable secret": r"^ (?:\d )?",
    "masterauth": r"^ ",
}
# A value that is piped to a command which reads a password.
_PIPED = (
    r"""\b(?:echo|printf) (?:-n )?(?:["']?[\w.-]{1,32}:(?=\S+ ?\| ?(?:sudo )?chpasswd))?"""
    r"(?=[^\n|]{1,200}\|[^\n|]{0,120}?(?:sudo -\w?S|chpasswd|-stdin|--with-token|secret (?:create|set)|cryptsetup))"
)
# Functions that take a password among their arguments, unnamed.
_CALLS = """
    login( auth( auth=( authenticate( basic( credential( credentials( client( connect( connection( pdo( mysqli( begin(
    jwt.sign( jwt.verify( jwt.encode( jwt.decode( createhmac( signin( sign_in( andpassword( bind_s( pw_set( smtp(
"""
_LETTERS_AND_DIGITS = r"(?![a-z\d_.:/-]*[_.:/-][a-z\d_.:/-]*$)(?=\D*\d)\S{8,}"
_EMAIL = r"""["'][\w.+-]+@[a-z\d.-]+["']"""
_LATER_ARGUMENT = r""", ?(?=["'])"""
_REST_OF_COMMAND = r"""(?:"[^"\n]*"|'[^'\n]*'|\\\r?\n|(?! \| | && |; )[^\n])*+"""
_REACH = 400


def find(text: str, lowered: str) -> Iterator[Span]:
    # Each search for names waits for a cheaper sign that the text has a command or a call in it.
    if " -" in text and compiled(" --?[A-Za-z]").search(text):
        for name in _search_for(_COMMANDS).finditer(lowered):
            yield from _after_a_name(text, name, _LEADS[name[0]])
    for statement in filter(lowered.__contains__, _STATEMENTS):
        for name in compiled(statement).finditer(lowered):
            yield from _after_a_name(text, name, _STATEMENTS[statement])
    if "(" in text and compiled(_LATER_ARGUMENT).search(text):
        for name in _search_for(_CALLS).finditer(lowered):
            yield from _among_arguments(text, name.end(), name[0])
    if "|" in text:
        for echo in compiled(_PIPED).finditer(text):
            yield from _secret_at(text, echo.end(), Look.WORD)


@cache
def _search_for(names: str) -> re.Pattern[str]:
    return re.compile(any_of(names.split()))


def _after_a_name(text: str, name: re.Match[str], before_secret: str) -> Iterator[Span]:
    start, end = name.span()
    if text[start - 1 : start].isalnum() or not text.startswith((" ", ".exe "), end):
        return
    rest = compiled(_REST_OF_COMMAND).match(text, end, end + _REACH)
    for lead in compiled(before_secret).finditer(rest[0] if rest else ""):
        # Without a flag, the next word of a sentence stands where the secret would.
        is_flagged = "-" in lead[0] or lead[0].endswith(":") or text.startswith(("'", '"'), end + lead.end())
        yield from _secret_at(text, end + lead.end(), Look.WORD if is_flagged else Look.COINED)


def _among_arguments(text: str, start: int, function: str) -> Iterator[Span]:
    arguments = compiled(r"""(?:"[^"\n]*"|'[^'\n]*'|[^()\n])*+""").match(text, start, start + _REACH)
    commas = list(compiled(_LATER_ARGUMENT).finditer(text, start, arguments.end() if arguments else start))
    takes_only_a_login = len(commas) == 1 and not function.startswith(("client", "connect", "smtp"))
    for comma in commas:
        earlier = compiled(_ARGUMENT).findall(text, start, comma.start())
        value = values.read(text, comma.end())
        # Many take an address, a user and a password. An option or a name may come third too.
        is_like_a_password = bool(compiled(_LETTERS_AND_DIGITS).fullmatch(text, value.start, value.end))
        is_third = len(earlier) == 2 and (is_like_a_password or function == "pdo(" or "jdbc:" in earlier[0])
        follows_a_user = len(earlier) == 1 and function == "credential("
        follows_an_email = bool(earlier and compiled(_EMAIL).fullmatch(earlier[-1]))
        is_in_place = function != "client(" and (is_third or follows_a_user or follows_an_email)
        if not (takes_only_a_login or is_in_place):
            yield from _secret_at(text, comma.end(), Look.STRONG)
        elif _is_application_password(text[value.start : value.end]):
            yield value.span
        else:
            may_be_a_word = follows_an_email and function == "login(" and text[value.start : value.end].isalpha()
            yield from _secret_at(text, comma.end(), Look.WORD if may_be_a_word else Look.COINED)


def _is_application_password(written: str) -> bool:
    groups = written.lower().split()
    is_made_up = len(set(groups)) > 1 and vocabulary.DESCRIPTIONS.isdisjoint(groups)
    return is_made_up and bool(compiled(weighing.GROUPS_OF_FOUR).fullmatch(written))


def _secret_at(text: str, start: int, least: Look) -> Iterator[Span]:
    value = values.read(text, start)
    if value.look >= least and value.length >= 4 and not (value.look is Look.NUMBER and value.length < 6):
        yield values.whole(text, value)
