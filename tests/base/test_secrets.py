import json
import random
import subprocess
import sys
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb.base.secrets import CUT, REDACTED, find_secrets, redact, redact_clipped
from tests.made_up_secrets import made_up_jwt, made_up_private_key, made_up_secrets

SECRETS = made_up_secrets()
each_secret = pytest.mark.parametrize("secret", SECRETS, ids=lambda secret: secret.kind)
FILLER = "The build went well and nothing else happened.\n"
WEAK = "hunter" + str(2)


def survives(value, text):
    return any(value[at : at + 6] in text for at in range(len(value) - 5))


def test_a_password_is_found_where_json_escapes_the_word_for_it():
    said = "数据库密码是{}，请记住"
    assert redact(json.dumps(said.format("Otter-41f7c"))) == json.dumps(said.format("[redacted]"))


def test_there_are_at_least_sixty_kinds():
    assert len({secret.kind for secret in SECRETS}) >= 60


@each_secret
def test_a_secret_is_removed_whole_and_its_surroundings_are_kept(secret):
    redacted = redact(f"Before.\n{secret.text}\nAfter.")
    assert not survives(secret.value, redacted)
    assert redacted.startswith("Before.\n")
    assert redacted.endswith("\nAfter.")
    assert redacted.count(REDACTED) == 1


@each_secret
def test_a_secret_is_found_in_json_inside_json(secret):
    text = f"log:\n{secret.text}\nend"
    for _ in range(3):
        text = json.dumps({"output": text}, ensure_ascii=False)
        assert not survives(secret.value, redact(text))


@each_secret
def test_a_secret_is_found_between_colour_codes(secret):
    coloured = secret.text.replace(secret.value, f"\x1b[01;31m\x1b[K{secret.value}\x1b[m")
    assert not survives(secret.value, redact(coloured))
    assert not survives(secret.value, redact(json.dumps(coloured, ensure_ascii=False)))


@each_secret
def test_no_cut_exposes_part_of_a_secret(secret):
    before, after = FILLER * 30, "\n" + FILLER * 30
    text = before + secret.text + after
    for offset in range(0, len(secret.text) + 1, 3):
        assert not survives(secret.value, redact_clipped(text, len(before) + offset))
        assert not survives(secret.value, redact_clipped(text, 10, len(after) + offset))


@pytest.mark.parametrize(
    "dress",
    [
        str,
        json.dumps,
        lambda key: key.replace("\n", "\r\n"),
        lambda key: key.replace("\n", " "),
        lambda key: "\n".join(f"{number:6}→{line}" for number, line in enumerate(key.splitlines())),
        lambda key: "\n".join(f"deploy/keys/app.pem:{line}" for line in key.splitlines()),
    ],
    ids=["plain", "json", "crlf", "one line", "numbered", "grep"],
)
def test_a_long_private_key_is_removed_wherever_it_is_cut(dress):
    key = made_up_private_key(random.Random(1), lines=100)
    lines = key.splitlines()
    text = FILLER * 20 + dress(key) + "\n" + FILLER * 20
    results = [redact(dress("\n".join(part))) for part in (lines[:30], lines[-30:])]
    results += [redact_clipped(text, cut, cut) for cut in range(900, len(text) // 2, 211)]
    for result in results:
        assert not any(line[at : at + 12] in result for line in lines[1:-2] for at in (0, 10, 50))


@pytest.mark.parametrize("setting", ["{}", "token={}", "https://app:{}@harbor.test/", "Cookie: a=1; b={}"])
def test_a_token_longer_than_the_margin_is_removed_wherever_it_is_cut(setting):
    jwt = made_up_jwt(random.Random(2), claims_length=3000)
    text = FILLER * 20 + setting.format(jwt) + "\n" + FILLER * 20
    for cut in range(900, len(text) // 2, 97):
        assert not survives(jwt, redact_clipped(text, cut, cut))


def test_clipping_keeps_both_ends_of_clean_text():
    text = FILLER * 100
    assert redact_clipped(text, 60, 40) == text[:60] + CUT + text[-40:]
    assert redact_clipped(text, 60) == text[:60] + CUT
    assert redact_clipped(text, len(text)) == text
    assert redact_clipped("x" * 9000, 50, 50) == "x" * 50 + CUT + "x" * 50


@pytest.mark.parametrize(
    "setting",
    [
        "the staging password is @@",
        "Password: @@",
        "**Password:** @@",
        "| password | @@ |",
        "log in as admin with password @@ and look",
        "I set the password to @@ yesterday",
        "our wifi password is `@@`",
        "the password is “@@”",
        "pwd=@@",
        "the secret is @@",
        "password:\n  @@",
        "credentials: admin / @@",
        "login with admin:@@",
        "Remember that you log in to staging as admin / @@.",
        "sign in with qa@harbor.test / @@ and open the cart",
        "I logged into the admin panel using root:@@",
        "log in at https://staging.harbor.test/admin as `admin` / `@@`",
        "log in as admin with @@",
        "log in as user admin, @@",
        "**Login:** admin/@@",
        "staging login (admin / @@)",
        "the test account is demo / @@",
        "creds for the staging db are app:@@",
        "the username and password are admin and @@",
        "| pass | @@ |",
        "what was it? password: @@",
        "DB_PASS=@@",
        'connect(host="db", password="@@")',
        "os.environ['DB_PASSWORD'] = '@@'",
        "ALTER ROLE app WITH PASSWORD '@@';",
        "ENV DB_PASSWORD @@",
        "spring.datasource.password=@@",
        '<add key="Password" value="@@" />',
        "openssl pkcs12 -passin pass:@@",
        "echo @@ | sudo -S reboot",
        "mysqldump -h db \\\n  -p'@@' app",
        "amqp://app:@@@queue:5672",
        "jdbc:mysql://db/app?user=app&password=@@&ssl=true",
        "le mot de passe est @@",
        "das Passwort ist @@",
        "a senha do banco é @@",
        "пароль от базы: @@",
        "パスワードは@@です",
    ],
)
def test_a_weak_password_is_found_by_its_place(setting):
    assert redact(setting.replace("@@", WEAK, 1)) == setting.replace("@@", REDACTED, 1)


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("the staging password is {}.", ["sword", "fish"]),
        ("the api key is {}", ["3f2a9c1e8b", "7d6054a1c2"] * 2),
        ("the door PIN is {}", ["482", "913"]),
        ("log in as admin / {}.", ["S3cr3t", "Pass99"]),
        ("log in as admin / {} today", ["Tr0ub4", "dor&3"]),
        ("log in as admin / {}", ["open", "@sesame"]),
        ("log in as admin / {}", ["2024", "Summer!"]),
        ("db_password: {}", ["Sword", "fish"]),
        ("DB_PASSWORD={}", ["sword", "fish"]),
        ("password: {}\nport: 1", ["sword", "fish"]),
        ('passphrase = "{}"', ["purple ", "otter ", "lantern"]),
        ("postgres://app:{}@db/app", ["a@b", "/c#", "9"]),
        ('{{"password": "{}"}}', ["ab1", '\\"', "cd2;x"]),
        ("ADMIN_PASSWORD={}", ["k9(", "Zq&", "<1;", "x"]),
    ],
)
def test_a_password_of_plain_words_or_awkward_signs_is_removed_whole(setting, words):
    assert redact(setting.format("".join(words))) == setting.format(REDACTED)


HARMLESS = """
VAT is 20% for Harbor invoices, remember that
keep basic examples in the docs
Use Basic authentication only on staging. Bearer tokens expire hourly.
the token is expired
The password is required.
The password is wrong.
The password is stored in 1Password.
The password is in Vault under secret/harbor/db.
The password is 12 characters long.
Passwords are hashed with argon2id, and the password is base64-encoded on the wire.
Set the password to $DB_PASSWORD before you run it.
The secret is kept in HARBOR_DEPLOY_TOKEN.
The API key is OPENAI_API_KEY in .env.local
The cache key is user_id:session_id
The tests pass 100% of the time, and the second pass is O(n^2).
We pass --no-cache to docker, then pass user123 as the id.
PASS src/components/Button2.test.tsx
--- PASS: TestLogin2 (0.00s)
API_KEY=your-key-here
API_KEY=YOUR_API_KEY
export TOKEN=$TOKEN
TOKEN=$(gh auth token)
PASSWORD=${DB_PASSWORD:-}
token: ${{ secrets.GITHUB_TOKEN }}
password: "{{ vault_db_password }}"
API_KEY=<token>
API_KEY=xxx
password: ********
OPENAI_API_KEY=sk-...
ANTHROPIC_API_KEY=sk-ant-your-key-goes-right-here
GITHUB_TOKEN=ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
JWT_SECRET=changeme
PASSWORD=op://harbor/db/password
PWD=/home/dana/harbor
TOKEN_FILE=/run/secrets/token2
MAX_TOKENS=128000
Authorization: Bearer $TOKEN
Authorization: Bearer <your token>
Authorization: Bearer YOUR_ACCESS_TOKEN
headers = {"Authorization": f"Bearer {token}"}
postgres://user:password@localhost:5432/app
postgres://postgres:postgres@localhost/app
postgres://app:${DB_PASSWORD}@db/app
http://localhost:5173/@vite/client
ssh://git@github.com:22/acme/harbor.git
https://registry.harbor.test/@acme/ui@1.2.3
password: str
password: Optional[str] = None
password?: string;
def login(user, password=None, token=default_token):
password = request.form["password"]
password = getpass()
self.password = password
password: hashedPassword,
const apiKey = process.env.STRIPE_API_KEY_V2;
token = base64.b64encode(raw)
secret_key = settings.OAUTH2_SECRET_KEY
if (password === password2) return;
"password": "Password must be at least 8 characters"
<input type="password" name="password" autocomplete="current-password">
credentials: "same-origin"
secretName: harbor-tls-2024
tokenizer = "cl100k_base"
author: dana1987
Fixed in 3f2a9c1e8b7d6054a1c2e3f4b5a69788d0c1b2a3, see 3f2a9c1.
cache key: 3f2a9c1e8b7d6054a1c2e3f4b5a69788d0c1b2a3
The tenant key is 9b1deb4d-3b7d-4bad-9bdd-2b0d7b3dcb6d.
session_id: 9b1deb4d-3b7d-4bad-9bdd-2b0d7b3dcb6d
{"sessionId": "9b1deb4d-3b7d-4bad-9bdd-2b0d7b3dcb6d"}
mysql -u root -p harbor
mkdir -p build/out2 && docker run -p 8080:80 -u 1000:1000 app
docker login -u deploy --password-stdin
Use the --password option to pass it.
curl -u "$USER:$TOKEN" https://harbor.test
git checkout -b task-sk-1234-fix-the-login-page-layout
pip install scikit-learn sk-learn-extensions-v2
npm_config_cache_lock_retries=10 hf_hub_download_with_retries
A key file starts with -----BEGIN PRIVATE KEY----- and ends with -----END PRIVATE KEY-----.
const badge = suite.ok ? "pass" : "fail";
<input type={hidden ? 'password' : 'search'} />
| 7 | Upload | ✓ PASS | 1.2s |
| Upload | Pass | retried2x |
- **Password Rotation:** Every ninety days.
System.Web, Culture=neutral, PublicKeyToken=31bf3856ad364e35
model Key is ApiKeyAuth<ApiKeyLocation.query, "X-Harbor-Key">;
<password value="$AdminPassword$" />
Connect-Db -Password $AdminPassword
log in as admin / editor to see both menus
sign in with Google / OAuth2
the login page is src/Login2.tsx
the login server is localhost:8080
the login bug is on feature/issue1234
log in with user@example.com / <password>
the user table is in db/schema_v2
log in as admin with two-factor
Cookie: theme=dark; lang=en-GB
密码是必填的，令牌是JWT格式
"""


@pytest.mark.parametrize("line", HARMLESS.strip().splitlines())
def test_placeholders_code_ids_and_ordinary_talk_are_not_secrets(line):
    assert redact(line) == line


FRAGMENTS = st.one_of(
    st.text(max_size=8),
    st.sampled_from(
        [*" \n\t=:\"'`@/\\,;&", "\\n", "\x1b[0m", "://", REDACTED, WEAK, "password", "token", " is "]
    ),
    st.sampled_from(SECRETS).flatmap(lambda secret: st.sampled_from([secret.text, secret.value])),
)
TEXTS = st.lists(FRAGMENTS, max_size=12).map("".join)


@given(TEXTS)
def test_redacted_text_has_no_findings_and_redacting_again_changes_nothing(text):
    once = redact(text)
    assert find_secrets(once) == []
    assert redact(once) == once


@given(TEXTS)
def test_findings_are_in_order_inside_the_text_and_never_name_the_value(text):
    findings = find_secrets(text)
    assert all(0 <= start < end <= len(text) for start, end, _ in findings)
    assert all(first.end <= second.start for first, second in pairwise(findings))
    assert not any(survives(secret.value, found.kind) for secret in SECRETS for found in findings)


@given(st.text(), st.sampled_from(SECRETS), st.text())
def test_a_secret_on_its_own_lines_is_removed_whatever_surrounds_it(before, secret, after):
    assert secret.value not in redact(f"{before}\n{secret.text}\n{after}")


def test_clean_text_compiles_no_pattern():
    script = """
from kb.base.secrets import find_secrets, finding
assert find_secrets("Run the tests from web/ and never deploy on Fridays.") == []
print(finding.pattern.cache_info().currsize)
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert result.stdout.strip() == "0"
