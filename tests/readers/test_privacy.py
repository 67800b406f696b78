import pytest

from datasette_evals.privacy import publishable, publishable_name

TOKEN = "f00d" * 6


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("vllm//data/ana/run-1/final", "vllm/run-1/final"),
        ("hf/C:\\models\\run-1\\final", "hf/run-1/final"),
        ("/data/ana/run-1/final", "run-1/final"),
        ("hf/acme/small", "hf/acme/small"),
        ("https://api.example/v1/chat", "https://api.example/v1/chat"),
    ],
)
def test_a_checkpoint_keeps_its_last_folder(name, expected):
    assert publishable_name(name) == expected


@pytest.mark.parametrize(
    "value",
    [
        {"Access Token": TOKEN},
        {"OpenAI Key": TOKEN},
        {"api_keys": [TOKEN]},
        {"Cookie": f"theme=dark; sid={TOKEN}"},
        {"auth": f"Bearer {TOKEN}"},
        {"client": str({"api_key": TOKEN})},  # deepeval takes only text as a hyperparameter.
        {"headers": f'{{"Authorization": "Basic {TOKEN}=="}}'},
        {"gateway": f"sk-proj-{TOKEN}"},
        f"Command 'agent --api-key {TOKEN}' failed",
    ],
    ids=str,
)
def test_secrets_however_they_are_written(value):
    assert TOKEN not in str(publishable(value))


@pytest.mark.parametrize(
    "value",
    [
        "Unexpected token '<' at position 0",
        "Duplicate key 2026-11-02-invoice-0017",
        "sk-learn-classification-2024",
        "task-0123456789abcdef0123",
        {"favourite_cookie": "oatmeal"},
    ],
    ids=str,
)
def test_what_only_resembles_a_secret_stays(value):
    assert publishable(value) == value
