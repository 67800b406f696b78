"""Finds the credentials that their own shape gives away, wherever they stand."""

import binascii
import re
from collections.abc import Iterator
from contextlib import suppress

# How each issuer's keys begin. Ids such as `chatcmpl-…` look the same, so this must be a list.
_ISSUERS = {
    "OpenAI, Anthropic, OpenRouter, DeepSeek, Langfuse": "sk-",
    "Stripe, ElevenLabs": "sk_|rk_live_|rk_test_|whsec_",
    "Google": r"AIza|AQ\.|ya29\.(?:[a-z]\.)?|GOCSPX-",
    "GitHub": "gh[opsru]_|github_pat_",
    "GitLab": "gl(?:pat|oas|dt|rtr?|wt|cbt|ptt|ft|ffct|imt|agent|soat)-",
    "Slack": r"xox[abcdeprs][-.]|xapp-",
    "Hugging Face, Replicate": "hf_|api_org_|r8_",
    "Groq, xAI, Perplexity, NVIDIA, Cerebras": "gsk_|xai-|pplx-|nvapi-|csk-",
    "Fireworks, Together, Jina, Voyage": "fw_|tgp_v1_|jina_|pa-",
    "LangSmith, Logfire, Weights & Biases": r"lsv2_|pylf_v\d_|wandb_v1_",
    "Pinecone, Tavily, LlamaCloud, E2B": "pcsk_|pckey_|tvly-|llx-|e2b_",
    "npm, PyPI, Docker": "npm_|pypi-|dckr_pat_",
    "Databricks, Supabase, DigitalOcean, Vault": r"dapi|sb_secret_|sbp_|do[opr]_v1_|hv[sb]\.",
    "SendGrid, Shopify, Grafana, Sentry": r"SG\.|shp(?:at|ca|pa|ss)_|glsa_|glc_|sntry[su]_",
    "Atlassian, Linear, Notion, Postman": "ATATT|lin_api_|ntn_|PMAK-",
    "Anyscale, RunPod, Mem0, Firecrawl": "esecret_|aph0_|rpa_|m0-|fc-(?=[0-9a-f]{32})",
    "Axiom, Honeycomb, New Relic, PostHog": "xa[ap]t-|hc[a-z]ik_|NR(?:AK|II)-|ph[sx]_",
    "Heroku, Netlify, Render, Vercel, Fly.io": "HRKU-|nf[pcou]_|rnd_|vc[kpiar]_|fo1_",
    "Doppler, Pulumi, Tailscale, Dynatrace": r"dp\.(?:ct|pt|s[at])\.|pul-|tskey-|dt0[cs]\d\d\.",
    "Buildkite, CircleCI, Sourcegraph, RubyGems": "bk[au][at]_|CCI(?:PAT|PRJ)_|sgp_|rubygems_",
    "Brevo, PlanetScale, Square, age": "xkeysib-|pscale_|sq0(?:atp|csp)-|AGE-SECRET-KEY-",
}
# The rest of these keys is base64, where + and / can stand anywhere.
_BASE64_ISSUERS = {
    "Amazon Bedrock": "ABSK|bedrock-api-key-",
    "Confident AI": "confident_(?:us|eu)_",
    "1Password, Fly.io, Grafana": "ops_eyJ|fm[12][ar]?_|eyJrIjoi",
}
# These have no prefix, or one so short that only the whole shape tells them from an id.
_WHOLE_KEYS = {
    "AWS": "(?:AKIA|ASIA|ABIA)[A-Z0-9]{16}",
    "Alibaba Cloud": "LTAI[A-Za-z0-9]{20}",
    "Airtable": r"pat[A-Za-z0-9]{14}\.[0-9a-f]{64}",
    "1Password": "A3-[A-Z0-9]{6}-[A-Z0-9-]{11,12}(?:-[A-Z0-9]{5}){3}",
    "Dropbox": r"sl\.(?:u\.)?[\w-]{80,}",
    "Google, for a refresh token": r"1//0[\w-]{40,}",
    "Google Cloud Storage": "GOOG[A-Z0-9]{20,57}",
    "JFrog": "AKCp[A-Za-z0-9]{69}|cmVmd[A-Za-z0-9]{59}",
    "Mailchimp": r"[0-9a-f]{32}-us\d\d?",
    "Meta": "EAA[MC][A-Za-z0-9]{100,}",
    "OpenShift": r"sha256~[\w-]{43}",
    "Terraform": r"[A-Za-z0-9]{14}\.atlasv1\.[\w-]{60,}",
    "Zhipu": r"[0-9a-f]{32}\.(?![0-9a-f]{16})[A-Za-z0-9]{16}",
}
# The start of a word, also after an escaped line end, a URL's escape or a terminal's colour code.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=[\[;]\dm)|(?<=[\[;]\d\dm))"
_SHAPED = re.compile(
    rf"""{_START}(?:
        (?:{"|".join(_ISSUERS.values())})(?P<body>[\w-]{{16,}}(?:[.+/][\w-]{{8,}})*=*)
      | (?:{"|".join(_BASE64_ISSUERS.values())})(?P<base64>[\w+/-]{{32,}}=*)
      | (?:{"|".join(_WHOLE_KEYS.values())})(?![A-Za-z0-9])
      | eyJ[\w-]{{8,}}\.eyJ[\w-]{{4,}}\.[\w-]*                          # A JSON Web Token
      | eyJ[\w-]{{8,}}(?:\.[\w-]*){{1,3}}\.[\w-]{{16,}}                   # One that is encrypted
      | (?<=/IncomingWebhook/)\w{{32}}                                  # A Teams webhook
      | (?<=hooks\.slack\.com/(?:services|triggers)/)[\w/]{{24,}}
      | (?<=\.com/api/webhooks/)\d+/[\w-]{{24,}}                        # A Discord webhook
      | (?:bot)?\d{{8,10}}:AA[\w-]{{33}}                                # A Telegram bot
    )""",
    re.VERBOSE | re.ASCII,
)
# Azure's keys have no prefix. Each has a mark at a fixed place inside it.
_AZURE_MARK = re.compile(r"JQQJ9|AzSe|\+ASt|ACDb|Q~")
_AZURE = re.compile(
    _START
    + r"""(?:
        [A-Za-z0-9]{52}JQQJ9[A-Za-z0-9]{27}(?:[A-Za-z0-9]{2}==)?  # OpenAI and other services
      | [A-Za-z0-9]{42}AzSe[A-D][A-Za-z0-9]{5}(?![A-Za-z0-9+=])   # AI Search
      | [A-Za-z0-9+/]{76}(?:\+ASt|ACDb)[A-Za-z0-9+/]{5}[AQgw]==   # Storage and Cosmos DB
      | [\w~.-]{3}[78]Q~[\w~.-]{31,34}                            # An Entra client secret
    )""",
    re.VERBOSE | re.ASCII,
)
_KEY_LINE = r"(?: / |\s|\\+[nr]){0,40}"  # A reason that quotes several lines puts / between them.
_PRIVATE_KEY = re.compile(
    rf"----[- ]BEGIN[A-Z\d ]{{0,20}} PRIVATE KEY[A-Z ]{{0,6}}[- ]----{_KEY_LINE}"
    rf"(?:(?:Proc-Type|DEK-Info|Version|Comment|Subject): [^\n\\]*{_KEY_LINE})*"
    rf"([A-Za-z0-9+/=]{{16,}}(?:{_KEY_LINE}[A-Za-z0-9+/=]{{16,}})*"
    rf"(?:[A-Za-z0-9+/=\s\\]{{0,60}}(?=----[- ]END))?)"
)
_PUTTY_KEY = re.compile(
    rf"Private-Lines: \d+{_KEY_LINE}"
    rf"([A-Za-z0-9+/=]{{16,}}(?:{_KEY_LINE}[A-Za-z0-9+/=]{{4,}}(?![\w-]))*)"
)

# The secret half of an AWS key has no mark of its own, but it follows the id.
_AWS_SECRET = re.compile(r"\W{1,20}?(?<![+/])([A-Za-z0-9+/]{40})(?![\w+/])", re.ASCII)
_ENCODED_PEM = "LS0tLS1CRUdJTi"  # How `-----BEGIN` starts in base64.
_BASE64 = re.compile(r"[A-Za-z0-9+/]+=*")
_ENCODED_SECRET = re.compile(rb"[!-9;-~]+:[!-~]+$|-----BEGIN[A-Z ]* PRIVATE KEY")

_SHORTEST_UNLISTED = 20
# It counts letters of both cases and digits. A UUID takes 22 of them, and OpenAI's ids up to 29.
_TOO_LONG_FOR_AN_ID = 32
_PREFIXED = re.compile(
    r"(?P<prefix>(?:[a-z]{2,12}\d?[_-]){1,3}|[A-Z]{2,6}-)(?P<random>[\w-]{20,})", re.ASCII
)
_SAYS_KEY = re.compile(r"(?:^|[_-])(?:api|apikey|key|live|pat|secret|token)[_-]$")
_NAME_OF_DATA = re.compile(
    r"(?i)(?:^|[_-])(?:\w{0,20}id|b(?:ase)?64|encoded|sha\d*|hash|digest|nonce|cursor|cache|page|sort|public|pk|cs"
    r"|user|username|name|model|version|etag|data|value|input|output|answer|result)(?:$|[_-])"
)
_ID_IS = re.compile(
    r"""(?i)(?:id|ids|hash|digest|cursor|name|page_?token)[\\"' ]*[:=][\\"' \[]*$"""
)
_VARIABLE_IS = re.compile(r"""(?<![\w?&])([A-Za-z]\w{2,})=\\?["']?$""")  # As in a .env file.
# The last part of a webhook's address is all that guards it.
_KEY_IN_PATH = re.compile(
    r"//(?:hooks?\.(?!slack)[\w.-]+|[\w.-]+/(?:[\w.-]+/){0,3}(?:build_hooks|hooks|webhook)"
    r"|[\w.-]+\.(?:alchemy\.com/v2|infura\.io/v3))/(?:[\w.-]+/){0,3}(?=[\w-]*\d)([\w-]{20,})/?\.?$"
)
_URL_SAFE = re.compile(r"(?=.*[A-Za-z0-9]{16})[\w-]+")
_STRETCH = re.compile(r"[a-z]+|[A-Z]+|\d+")
_UNBROKEN = re.compile(r"[A-Za-z0-9]{16}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def keys_in_word(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The places of the keys in the long word that stands between `start` and `end`."""
    # The margins take in a bot's number before its colon, and the padding of base64.
    for match in _SHAPED.finditer(text, max(0, start - 14), end + 2):
        body = match["body"] or match["base64"]
        if not body or looks_random(body):
            yield match.span()
        if match[0].startswith(("AKIA", "ASIA")) and (key := _AWS_SECRET.match(text, match.end())):
            yield key.span(1)
    if text.startswith(_ENCODED_PEM, start) or text.endswith(("Basic ", "basic "), 0, start):
        yield from _encoded_secrets(text, start)
    if _AZURE_MARK.search(text, start, end):
        yield from (match.span() for match in _AZURE.finditer(text, start, end + 2))
    if end - start >= _SHORTEST_UNLISTED:
        yield from _unlisted_keys(text, start, end)


def _encoded_secrets(text: str, start: int) -> Iterator[tuple[int, int]]:
    """Base64 of `user:password`, or of a private key."""
    if encoded := _BASE64.match(text, start):
        with suppress(binascii.Error):
            if _ENCODED_SECRET.match(binascii.a2b_base64(f"{encoded[0][:200]}==")):
                yield encoded.span()


def _unlisted_keys(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Finds the keys of issuers that are not listed, by what all keys have in common."""
    if start and text.startswith(("\\n", "\\r", "\\t"), start - 1):
        start += 1
    before = text[max(0, start - 60) : start]
    if match := _PREFIXED.fullmatch(text[start:end].rstrip(".")):
        if _is_called_a_key(*match.groups()) or (
            is_too_long_for_an_id(match["random"]) and not _ID_IS.search(before)
        ):
            yield start, start + match.end()
    elif "=" in before[-3:] and (name := _VARIABLE_IS.search(before)):
        if _is_set_to_a_key(name[1], text[start:end]):
            yield start, end
    elif before.endswith(("http:", "https:")):
        match = _KEY_IN_PATH.match(text, start, end)
        if match and (_is_mixed(match[1]) or _UNBROKEN.search(match[1])):
            yield match.span(1)


def _is_set_to_a_key(name: str, value: str) -> bool:
    """A name in small letters may be any argument in code, so its value must say more."""
    if _NAME_OF_DATA.search(name) or not _URL_SAFE.fullmatch(value):
        return False
    return _is_mixed(value) if name.isupper() else is_too_long_for_an_id(value)


def _is_called_a_key(prefix: str, rest: str) -> bool:
    """Such as `acme_live_…`. After these words, even hexadecimal digits are a key."""
    says_so = _SAYS_KEY.search(prefix) and not _NAME_OF_DATA.search(prefix)
    return bool(says_so) and rest.isalnum() and has_digit(rest)


def is_too_long_for_an_id(value: str) -> bool:
    """Whether it holds more chance than any id needs."""
    longest = max(re.split("[_-]", value), key=len)
    return len(longest) >= _TOO_LONG_FOR_AN_ID and _is_mixed(longest)


def private_keys(text: str) -> Iterator[tuple[int, int]]:
    if "PRIVATE KEY" in text:
        yield from (match.span(1) for match in _PRIVATE_KEY.finditer(text))
    if "Private-Lines: " in text:
        yield from (match.span(1) for match in _PUTTY_KEY.finditer(text))


def has_digit(value: str) -> bool:
    return any(map(str.isdigit, value))


def looks_random(value: str) -> bool:
    """Whether it could be a key. `learn-classification-2024` is words."""
    if "xxxxxxxx" in value.lower():
        return False
    is_mixed = len(value) >= 20 and has_digit(value) and value != value.lower()
    return is_mixed or _UNBROKEN.search(value) is not None


def _is_mixed(value: str) -> bool:
    """Whether it changes between digits, capitals and small letters as often as chance does.

    Hashes have one case, and a name such as `TestRefundPolicy2024` changes only between words.
    """
    has_all = has_digit(value) and sum(map(str.isupper, value)) > 1 and value != value.upper()
    return has_all and 5 * len(_STRETCH.findall(value)) > 2 * len(value)
