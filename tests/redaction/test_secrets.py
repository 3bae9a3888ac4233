import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.secret_cases import ordinary, planted
from mind_tui.redaction import MARK, redact

# Made up, and joined at run time so that no scanner takes this file for a leak.
RANDOM = "Zq8Lm3Xv7Rt2Kp9Wd4Hs6Bn1Yc5Fj0Ug8Ae3"
HEX = "9f3c1a7e5b2d48c6a0e1f7b3d5c9e2a4"

TOKENS = [
    *(prefix + RANDOM for prefix in ("sk-", "sk-ant-api03-", "sk-proj-", "ghp_", "github_pat_")),
    *(prefix + RANDOM for prefix in ("glpat-", "xoxb-1234-", "AIza", "hf_", "npm_", "whsec_")),
    *(prefix + RANDOM[:24] for prefix in ("sk_live_", "sk_test_", "rk_test_", "test_", "live_")),
    "test_" + HEX,
    "test_sk_" + RANDOM,
    "test_" + "qwertzuiopasdfghjklyxcvb",
    "rzp_test_" + RANDOM[:14],
    "sk_test_" + "abcdefghijklmnop",
    "AKIA" + "Q7XW3MZP5RT2KD4H",
    f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}",
]


@pytest.mark.parametrize("token", TOKENS)
@pytest.mark.parametrize("frame", ["{}", "use {} here.", '"a\\n{}"', "x=({})", "密钥{}。", "İ {}"])
def test_a_vendors_key_goes_wherever_it_stands(token, frame):
    assert redact(frame.format(token)) == frame.format(MARK)


@pytest.mark.parametrize(
    ("frame", "secret"),
    [
        ("DB_PASSWORD={}", "swordfish"),
        ("export PGPASSWORD='{}' && psql", "two words"),
        ("DB_PASS={}", "tiger"),
        ("password: {}", "swordfish"),
        ("password = {}", "Tr0ub4dor&3"),
        ("password={}", "p@ss(w0rd)"),
        ("PASSWORD={}", "$uper$ecret9"),
        ("PASSWORD={}", "Summer.Rain"),
        ("password: {}", "SuperSecretPassword"),
        ("password: {} for staging", "marmalade"),
        ('{{"password": "{}"}}', "a b 1"),
        ('{{\\"password\\":\\"{}\\"}}', "hunter2"),
        ("The staging password is {}.", "hunter2"),
        ("the password for the admin account is {} so use it", "Blue-Otter-42"),
        ("my password is {}", "correct-horse-battery-staple"),
        ("log in with password {} please", "s3cretPw"),
        ("the password is {} and the user is dev", "swordfish"),
        ("my pw is {}", "pCi7bvy87Q"),
        ("pw: {}", "hunter2"),
        ("password: {}", "Winter.Is.Coming"),
        ("passphrase: {}", "correct horse battery staple"),
        ("- name: DB_PASSWORD\n  value: {}", "hunter2"),
        ("SECRET_KEY: {}", "supersecretvalue"),
        ("a senha é {}", "gato1234"),
        ("密码是{}，别忘了", "abc12345"),
        ("<password>{}</password>", "hunter2"),
        ("Server=db;Pwd={};Database=shop", "hunter2"),
        ("login --password {} --verbose", "swordfish"),
        ("deploy --token={}", "abcdefghij"),
        ("AWS_SECRET_ACCESS_KEY={}", "wJal/K7MDENG/bPxRfiCYzq8Lm3Xv7Rt2Kp9Wd4H"),
        ("aws_secret_access_key = {}", "/Jal+K7MDENG/bPxRfiCYzq8Lm3Xv7Rt2Kp9Wd4H"),
        ("apiKey: '{}'", HEX),
        ("X-Api-Key: {}", HEX),
        ("STRIPE_KEY={}", RANDOM),
        ("client_secret: {}", "my-own-little-phrase"),
        ("SECRET_KEY = '{}'", "django-insecure-a#b$c(d"),
        ("the API key is {}", RANDOM),
        ("use the token {} for now", HEX),
        ("GET /v1?access_token={}&page=2", HEX),
        ("Authorization: Bearer {}", "opaque-value-one"),
        ("-H 'Authorization: Basic {}'", "ZGV2Omh1bnRlcjI="),
        ("postgres://shop:{}@db:5432/shop", "hunter2"),
        ("postgres://shop:{}@db/shop", "p@ss/w0rd"),
        ("redis://:{}@cache", "hunter2"),
        ("https://{}@git.example.com/a/b.git", HEX),
        ("curl -s -u dev:{} https://example.com", "hunter2"),
        ("mysql -u root -p{} shop", "hunter2"),
        ("CREATE USER app WITH PASSWORD '{}';", "swordfish"),
        ("define('DB_PASSWORD','{}');", "swordfish"),
        ('os.getenv("SECRET_KEY", "{}")', "supersecretvalue"),
        ("config('DB_PASSWORD', default='{}')", "swordfish"),
        ("process.env.DB_PASSWORD || '{}'", "swordfish"),
        ("gh secret set DEPLOY --body '{}'", "two words"),
        ("echo {} | docker login -u dev --password-stdin", "swordfish"),
        ("printf '%s' \"{}\" | gh secret set DEPLOY", "swordfish"),
        ("password:\n  {}\nuser: dev", "swordfish"),
        ("password: |\r\n  {}\r\n", "hunter2"),
        ("| password | {} |", "Blue-Otter-42"),
        ("| **API key** | `{}` |", HEX),
        ("https://hooks.slack.com/services/T0000/B0000/{}", RANDOM),
        ("password for staging: {}", "swordfish"),
        ("DB_PASSWORD_PRODUCTION={} make test", "swordfish"),
        ("DB_PASSWORD={}", "ADMIN123"),
        ("DB_PASSWORD={}", "k9(Lw]2{<q"),
        ("API_KEY_MAPS={}", "blue-otter-42"),
        ("GITHUB_PAT={}", HEX),
        ("APP_KEY=base64:{}", RANDOM + "="),
        ('{{"name":"DB_PASSWORD","value":"{}"}}', "swordfish"),
        ("AWS Secret Access Key [None]: {}", HEX),
        ("User name,Secret access key\r\nci,{}\r\n", HEX),
        ("curl https://example.com \\\n  -u admin:{}", "swordfish"),
        ("curl -u {}: https://example.com", HEX),
        ("az login -p {}", "swordfish"),
        ("smtp://me@corp.test:{}@host", "swordfish"),
        ("app:{}@tcp(db:3306)/shop", "swordfish"),
        ("client-key-data: {}", RANDOM[:20]),
        ("Das Passwort lautet {}", "swordfish"),
        ("пароль от базы {}", "hunter2"),
        ("kind: Secret\ndata:\n  conn: {}", "c3dvcmRmaXNo"),
        ('connect("db", "shop", "{}")', "Blue0tter!"),
        ("the password is {0}, so type {0} twice", "hunter22"),
        ("try this one: {}", RANDOM),
    ],
)
def test_a_value_goes_when_its_setting_says_it_is_secret(frame, secret):
    assert redact(frame.format(secret)) == frame.format(MARK)


@pytest.mark.parametrize("kept", [slice(None), slice(0, 3), slice(1, None)])
@pytest.mark.parametrize("margin", ["", "-", "> ", "keys/a.pem-12-"])
def test_a_private_key_goes_even_when_one_end_is_cut_off(kept, margin):
    label = "OPENSSH PRIVATE" + " KEY"
    lines = [f"-----BEGIN {label}-----", RANDOM * 2, RANDOM[:19], f"-----END {label}-----"]
    assert RANDOM[:8] not in redact("\n".join(margin + line for line in lines[kept]))


@pytest.mark.parametrize(
    "text",
    [
        "FAILED tests/test_checkout.py::test_total_with_2_items - assert 1 == 2",
        "test_parseHttp2ResponseHeaders test_sha256checksum test_internationalization",
        "--- PASS: TestParse (0.01s)",
        "commit 7a423c9db243348bb5aa5ad5e12cf561da0faaa9",
        "session 34300694-20c8-42c8-8d4f-04c1764e2c8d",
        "The password is required. The password is hashed with bcrypt.",
        "The password is available in the vault, and the password is different on staging.",
        "Never log the password or the token.",
        "Add a password reset flow and rotate the API key monthly.",
        "password = request.form['password']",
        "connect(password=db_password, token=self.token)",
        "def login(password: str, token: Optional[str] = None):",
        "API_KEY=${API_KEY} TOKEN=$GITHUB_TOKEN PASSWORD=<your password>",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        "max_tokens=4096, input_tokens: 1200000",
        "key: user_profile_settings_v2, sort_key='created_at'",
        "PWD=/home/dev/shop",
        "http://localhost:8080/users/a@example.com and git@example.com:a/b.git",
        "ssh://git@example.com:22/a/b.git",
        "task-list-item-checkbox-wrapper and sk-learn-compatible-estimator",
        "pick(user, 'password', 'email') and ['token', 'refresh_token']",
        "password:\n  type: string",
        "| user | password | role |\n| password | varchar(255) |",
        "echo $TOKEN | docker login --password-stdin",
        "Bearer authentication is used",
        'Pin "jsonwebtoken": "^9.0.2"',
        "auth_error_code: 4010",
        "token_status_code is 4001",
        "credentials: 'same-origin'",
        "password: z.string().min(8)",
        "docker run --name mysql -p3306:3306 mysql",
        "--- PASS: TestE2E_RewindToCheckpoint (0.01s)",
        f"request id: {RANDOM}",
        f"-----BEGIN CERTIFICATE-----\n{RANDOM * 2}\n-----END CERTIFICATE-----",
    ],
)
def test_ordinary_code_and_prose_are_left_alone(text):
    assert redact(text) == text


def test_the_corpus_that_the_rules_were_tuned_on_still_meets_the_targets():
    secrets, lines = list(planted("tuning")), ordinary("tuning")
    assert sum(case.is_gone_from(redact(case.text)) for case in secrets) > 0.99 * len(secrets)
    assert sum(redact(text) != text for _, text in lines) < 0.01 * len(lines)
    assert not any(case.is_gone_from(case.text) for case in secrets)


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a <private>b</private> c <PRIVATE>\nd\n\ne</Private> f", "a {0} c {0} f"),
        ("a <private>b <private>c</private> d</private> e", "a {0} e"),
        ("a <private>never closed", "a {0}"),
        ("its start was cut off</private> b", "{0} b"),
        ("a `<private>b</private>` c", "a `{0}` c"),
        (
            "Support `<private>` and the <private> tag.",
            "Support `<private>` and the <private> tag.",
        ),
    ],
)
def test_what_is_marked_private_goes(text, kept):
    assert redact(text) == kept.format(MARK)


PIECES = ["password", "token", "KEY", "=", ": ", " is ", '"', "'", " ", "\n", "://", "@", ":", HEX]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, "hunter2", TOKENS[0]]), max_size=12).map("".join))
def test_redacting_twice_changes_nothing(text):
    once = redact(text)
    assert redact(once) == once


@pytest.mark.parametrize(
    "text",
    [
        "These are the options to pass to `create_endpoint`.",
        "async def connect(client: urllib3.PoolManager, options: PKCS7Options): ...",
        'print(f"password={password!r}")',
        "Bearer token resource does not match",
    ],
)
def test_source_about_signing_in_is_left_alone(text):
    assert redact(text) == text
