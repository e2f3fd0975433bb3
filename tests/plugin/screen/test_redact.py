import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from satchel_hermes.screen.redact import redact, redact_ends, secret_values

# Fake tokens are put together here, so that no scanner takes this file for a leak.
RANDOM = "q7Zp2Lx9" + "Vb4Nm8Kc" + "1Rt6Wy3H" + "d5Fg0Js2" + "Ue7A"
PREFIXES = "satchel_ mx_ mtk_ m0- m0sk_ sk- sk-ant-api03- sk-or-v1- sk_live_ ghp_ github_pat_ glpat- hf_ xoxb-12- AIza"
TOKENS = [
    *(prefix + RANDOM for prefix in PREFIXES.split()),
    "AKIA" + "Q7ZP2LX9VB4NM8KC",
    "123456789:" + "AA" + RANDOM,
    "M" + RANDOM[:23] + ".Gh1jKl." + RANDOM,
    "eyJ" + "hbGciOiJIUzI1NiJ9" + ".eyJ" + "zdWIiOiIxIn0." + RANDOM,
    "-----BEGIN RSA " + f"PRIVATE KEY-----\n{RANDOM}\nabc=\n-----END RSA " + "PRIVATE KEY-----",
    "-----BEGIN " + f"PRIVATE KEY-----\n{RANDOM}\n{RANDOM}",
]
LABELLED = [
    ('{"api_key": "@@", "note": "deploy on Friday"}', "FAKE-0000-not-a-real-key"),
    ('{\\"password\\": \\"@@\\"}', "swordfish"),
    ("export DB_PASSWORD=@@", "swordfish"),
    ("DB_PASS=@@\r\nDB_PORT=5432", "tr0ub4dor&3"),
    ("AWS_SECRET_ACCESS_KEY=@@", RANDOM + "/a+b"),
    ("POSTGRES_PASSWORD=@@", "mysecretpassword"),
    ("password=@@", "Zx(9!q"),
    ("AWS_SECRET_ACCESS_KEY=@@", "/" + RANDOM),
    ("my password is @@ and I deploy on Friday", "swordfish"),
    ("SECRET_KEY_BASE=@@", RANDOM),
    ("DB_PASSWORD_PROD=@@", "swordfish"),
    ('{"password":\n  "@@"}', "swordfish"),
    ("user ines, pw: @@", "hunter2"),
    ("user: ines pass: @@", "hunter2"),
    ("my password's @@", "hunter2"),
    ("the password for wifi: @@", "hunter2"),
    ("wifi password (guest): @@", "hunter2"),
    ("sshpass -p @@ ssh nas", "swordfish"),
    ("STRIPE_KEY=@@", RANDOM),
    ("db:\n  password: @@\n  port: 5432", "swordfish"),
    ("password: @@ # staging", "hunter2"),
    ("password = '@@'", "correct horse battery"),
    ("clientSecret: @@", RANDOM),
    ("**Password:** @@", "hunter2"),
    ("<password>@@</password>", "hunter2"),
    ("Server=db;Pwd=@@;Port=1", "hunter2"),
    ("https://example.com/?token=@@&page=2", RANDOM),
    ("postgres://ines:@@@db.example.com/app", "p@ss"),
    ("redis://:@@@localhost:6379", "swordfish"),
    ("Authorization: Basic @@", "aW5lczpwYXNz"),
    ("curl -H 'Authorization: Bearer @@' localhost", RANDOM),
    ("X-Api-Key: @@", RANDOM),
    ("Cookie: session=@@", RANDOM),
    ("curl -u ines:@@ localhost", "swordfish"),
    ("mysql -u root -p@@ app", "swordfish"),
    ("login --password @@ --verbose", "hunter2"),
    ("https://hooks.slack.com/services/@@", "T01/B02/" + RANDOM),
    ("My password is @@ and I deploy on Friday", "hunter2"),
    ("The wifi password is @@.", "swordfish"),
    ("the password for the NAS is @@", "Tr0ub4dor"),
    ("I changed my password to @@ today", "hunter2"),
    ("my API key is @@, keep it safe", RANDOM),
    ("Mein Passwort ist @@", "hunter2"),
]
ORDINARY = [
    "The shed code is 6031",
    "my test marker is satchel-001",
    "the spare key is in the blue tin",
    'password = request.form["password"]',
    "def login(password: str, token: Optional[str] = None):",
    "connect(password=password, api_key=settings.api_key)",
    "API_KEY=${API_KEY} TOKEN=<your token> PASSWORD=$DB_PASSWORD",
    "postgres://ines:${PASSWORD}@db/app and http://localhost:8080/@ines",
    "max_tokens=4096, sort_key='created_at'",
    "The password is incorrect. My password is in the safe.",
    "Password: use at least twelve characters",
    "The secret is patience. My secret: I love cake.",
    "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
    "id 123e4567-e89b-12d3-a456-426614174000",
    "/home/ines/task-management-system-2024/satchel_hermes_provider_tests.py",
    "sk-learn-is-a-python-library and hf_hub_download_with_retries",
    "PASSWORD_MIN_LENGTH=128 TOKEN_URL=https://example.com/oauth2",
    "My password manager is 1Password",
    "PWD=/home/ines",
    "boarding pass: 14C",
]


@pytest.mark.parametrize("token", TOKENS, ids=range(len(TOKENS)))
@pytest.mark.parametrize("around", ["{}", "Use {}. Deploy on Friday", 'x="{}"', "钥匙{}好"])
def test_a_token_is_redacted_wherever_it_stands(token, around):
    assert redact(around.format(token)) == around.format("[redacted]")


@pytest.mark.parametrize(("around", "secret"), LABELLED, ids=range(len(LABELLED)))
def test_a_labelled_secret_is_redacted_and_nothing_else(around, secret):
    assert redact(around.replace("@@", secret, 1)) == around.replace("@@", "[redacted]", 1)


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_stays_as_it_is(text):
    assert redact(text) == text


def test_a_long_secret_is_redacted_to_its_end():
    assert redact(f"token={RANDOM * 100} next") == "token=[redacted] next"


def test_known_values_are_redacted_even_where_they_overlap():
    assert redact("try plum-tree-house now", {"plum-tree", "tree-house", "", "redact"}) == "try [redacted] now"


def test_only_the_secrets_of_an_env_file_are_known():
    secrets = {"OPENROUTER_API_KEY": RANDOM, "SUDO_PASSWORD": "swordfish", "ODD_NAME": TOKENS[0]}
    settings = {
        "MODEL": "anthropic/claude-sonnet-4",
        "USE_AUTH": "true",
        "MAX_TOKENS": "128000",
        "BASE_URL": "https://example.com/v1",
        "TELEGRAM_ALLOWED_USERS": "123456789",
        "TERMINAL_SSH_KEY": "~/.ssh/id_ed25519",
        "OPENAI_API_KEY": "ollama",
        "EXA_API_KEY": "your-key-here",
        "EMPTY_TOKEN": "",
    }
    database = {"DATABASE_URL": "postgres://ines:plum-tree@db/app"}

    assert secret_values(secrets | settings | database) == {*secrets.values(), "plum-tree"}


def test_a_secret_that_another_was_hiding_is_found():
    assert redact("plum-tree" + TOKENS[0], {"plum-tree"}) == "[redacted][redacted]"


PIECES = [*TOKENS, *ORDINARY, *(around.replace("@@", secret, 1) for around, secret in LABELLED)]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.sampled_from([*PIECES, "password=", "token: ", '"', "[redacted]"]), max_size=5), st.sampled_from(" \n")
)
def test_redacting_twice_changes_nothing_more(pieces, gap):
    once = redact(gap.join(pieces), {"swordfish"})

    assert redact(once, {"swordfish"}) == once


@pytest.mark.parametrize("secret", ["password: " + RANDOM, TOKENS[0], TOKENS[-2]], ids=["labelled", "token", "key"])
def test_cutting_a_long_text_to_its_ends_leaves_no_half_of_a_secret(secret):
    filler = "and so on " * 2000
    for shift in range(0, 100, 3):
        near = "a " * shift
        cut = redact_ends(f"Start {near}{secret} {filler}{secret} {near}end", 200)

        assert (cut[:5], cut[-3:]) == ("Start", "end")
        assert len(cut) <= 200
        assert not any(RANDOM[start : start + 4] in cut for start in range(len(RANDOM) - 3))


@pytest.mark.parametrize(
    "secret",
    ["token=" + RANDOM * 1000, "-----BEGIN " + "PRIVATE KEY-----\n" + f"{RANDOM}\n" * 1000],
    ids=["token", "key"],
)
def test_a_secret_longer_than_an_end_is_not_left_in_it(secret):
    assert RANDOM[:8] not in redact_ends(f"Look: {secret} Is it right?", 200)
