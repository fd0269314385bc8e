"""The shapes of the keys and tokens that providers issue."""


def _letters(least: int) -> str:
    return rf"[A-Za-z0-9]{{{least},}}+"


def _url_safe(least: int) -> str:
    return rf"[\w-]{{{least},}}+"


def _dotted(least: int) -> str:
    return rf"[\w-]{{{least},}}+(?>(?:\.[\w-]++)*)=*+"


def _base64(least: int) -> str:
    return rf"(?>(?:[\w+/=-]|\\++/){{{least},}})"


def _hex(length: int) -> str:
    return rf"[0-9a-fA-F]{{{length}}}(?![A-Za-z0-9])"


JWT = "JSON Web Token"
AWS_KEY_ID = "AWS access key"

# Kind, prefixes, and the pattern of what follows. Lengths are loose, since providers change them.
PREFIXED = (
    ("1Password secret key", "A3-", r"[A-Z0-9]{6}-[A-Z0-9-]{26,}+"),
    ("1Password token", "ops_eyJ", _base64(30)),
    ("age secret key", "AGE-SECRET-KEY-1", _letters(40)),
    ("Airtable token", "pat", r"[A-Za-z0-9]{14}\." + _hex(64)),
    ("Alibaba access key", "LTAI", _letters(16)),
    ("Anthropic key", "sk-ant-", _url_safe(16)),
    ("Artifactory token", "AKCp cmVmdGtu", _letters(50)),
    ("Atlassian token", "ATATT ATCTT ATBB", _base64(28)),
    (AWS_KEY_ID, "AKIA ASIA ABIA ACCA", r"[A-Z0-9]{16}(?![A-Za-z0-9])"),
    ("AWS Bedrock key", "ABSK bedrock-api-key-", _base64(60)),
    ("AWS session token", "IQoJb3JpZ2lu FwoGZXIvYXdz", _base64(40)),
    ("Brevo key", "xkeysib- xsmtpsib-", _url_safe(40)),
    ("Buildkite token", "bkua_", _letters(30)),
    ("CircleCI token", "CCIPAT_", _url_safe(30)),
    ("Clojars token", "CLOJARS_", _letters(50)),
    ("Cloudflare token", "eyJhIjoi", _base64(60)),
    ("Databricks token", "dapi", _hex(32) + r"(?:-\d)?"),
    ("DigitalOcean token", "dop_v1_ doo_v1_ dor_v1_", _letters(30)),
    ("Docker token", "dckr_pat_ dckr_oat_", _url_safe(20)),
    ("Doppler token", "dp.pt. dp.st. dp.sa. dp.ct.", _dotted(2)),
    ("Dropbox token", "sl.u. sl.", _url_safe(100)),
    ("Dynatrace token", "dt0c01.", _dotted(20)),
    ("EasyPost key", "EZAK EZTK", _letters(50)),
    ("Facebook token", "EAA", r"[A-Za-z0-9]{90,}+(?![+/=])"),
    ("Figma token", "figd_", _url_safe(30)),
    ("Fly.io token", "fo1_ fm1a_ fm1r_ fm2_", _base64(40)),
    ("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", _url_safe(16)),
    ("GitLab token", "glpat- gldt- glrt- glptt- glcbt- glft- gloas- glsoat- glagent- GR1348941", _dotted(16)),
    ("Google API key", "AIza", _url_safe(30)),
    ("Google client secret", "GOCSPX-", _url_safe(20)),
    ("Google OAuth token", "ya29.", _dotted(1)),
    ("Grafana token", "glc_ glsa_ eyJrIjoi", _base64(30)),
    ("Groq key", "gsk_", _letters(30)),
    ("Heroku key", "HRKU-", _url_safe(30)),
    ("HubSpot token", "pat-na1- pat-eu1-", _url_safe(30)),
    ("Hugging Face token", "hf_ api_org_", _letters(30)),
    (JWT, "eyJ", _dotted(8)),
    ("LangSmith key", "lsv2_pt_ lsv2_sk_ ls__", _url_safe(30)),
    ("Linear key", "lin_api_ lin_oauth_", _letters(30)),
    ("Mailgun key", "key-", _hex(32)),
    ("Mapbox token", "sk.eyJ", _dotted(20)),
    ("Neon key", "napi_ npg_", _letters(12)),
    ("Netlify token", "nfp_", _letters(30)),
    ("New Relic key", "NRAK- NRII- NRAA-", _url_safe(24)),
    ("Notion token", "ntn_ secret_", _letters(40)),
    ("npm token", "npm_", _letters(30)),
    ("NuGet key", "oy2", r"[a-z0-9]{43}\b"),
    ("NVIDIA key", "nvapi-", _url_safe(30)),
    ("OpenAI key", "sk-proj- sk-svcacct- sk-admin-", _url_safe(16)),
    ("OpenRouter key", "sk-or-", _url_safe(20)),
    ("OpenShift token", "sha256~", _url_safe(40)),
    ("Perplexity key", "pplx-", _letters(30)),
    ("Pinecone key", "pcsk_", _url_safe(30)),
    ("PlanetScale token", "pscale_tkn_ pscale_pw_ pscale_oauth_", _dotted(20)),
    ("PostHog key", "phx_", _letters(30)),
    ("Postman key", "PMAK-", _url_safe(40)),
    ("Prefect key", "pnu_ pnb_", _letters(30)),
    (
        "private key",
        "LS0tLS1CRUdJTiBSU0EgUFJJVkFURS LS0tLS1CRUdJTiBQUklWQVRF b3BlbnNzaC1rZXktdjE",
        _base64(20),
    ),
    ("Pulumi token", "pul-", _hex(40)),
    ("PyPI token", "pypi-AgE", _url_safe(30)),
    ("Render key", "rnd_", _letters(24)),
    ("Replicate token", "r8_", _letters(30)),
    ("Resend key", "re_", r"[A-Za-z0-9]{8}_" + _letters(20)),
    ("RubyGems key", "rubygems_", _letters(40)),
    ("secret key", "sk- sk_", _url_safe(20)),
    ("SendGrid key", "SG.", _dotted(16)),
    ("Sentry token", "sntrys_ sntryu_", _base64(30)),
    ("Shopify token", "shpat_ shpca_ shppa_ shpss_", _letters(30)),
    ("Slack token", "xoxa- xoxb- xoxc- xoxd- xoxe- xoxp- xoxr- xoxs- xapp-", _url_safe(15)),
    ("SonarQube token", "squ_ sqp_ sqa_", _hex(40)),
    ("Square token", "sq0atp- sq0csp-", _url_safe(20)),
    ("Stripe key", "sk_live_ sk_test_ rk_live_ rk_test_", _letters(12)),
    ("Supabase key", "sbp_ sb_secret_", _url_safe(24)),
    ("Tailscale key", "tskey-", _url_safe(20)),
    ("Tavily key", "tvly-", _url_safe(24)),
    ("Twilio key", "SK", _hex(32)),
    ("Vault token", "hvs. hvb. hvr.", _url_safe(20)),
    ("webhook secret", "whsec_", _base64(20)),
    ("xAI key", "xai-", _letters(40)),
)

# Tokens that are known by something in their middle: kind, that mark, and the whole pattern.
MARKED = (
    ("Azure client secret", "Q~", r"(?<![\w~.])[\w~.]{3}\dQ~[\w~.-]{30,}+"),
    ("Discord bot token", ".", r"(?<![\w.-])[MNO][DTjz][\w-]{22,26}\.[\w-]{6}\.[\w-]{27,}+"),
    ("Google refresh token", "1//0", r"\b1//0[\w-]{40,}+"),
    ("Mailchimp key", "-us", r"\b[0-9a-f]{32}-us\d{1,2}\b"),
    ("Telegram bot token", ":AA", r"(?<!\d)\d{8,10}:AA[\w-]{30,}+"),
    ("Terraform token", ".atlasv1.", r"\b[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{40,}+"),
)
