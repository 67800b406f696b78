import pytest

from datasette_evals.publish import addresses

KNOWN_PATHS = {"/", "/results", "/results/runs", "/results/runs.json"}


@pytest.mark.parametrize(
    ("url", "address"),
    [
        ("/", ""),
        ("/results?sql=select+1", "results/?sql=select+1"),
        ("/results/runs.json?suite=a%26b", "results/runs.json/?suite=a%26b"),
        ("/results/runs/1", "-/page/?_path=/results/runs/1"),
        (
            "/results/passages/a~2Fb+c,d?x=&y=1",
            "-/page/?_path=/results/passages/a~2Fb%2Bc%2Cd&x=&y=1",
        ),
        ("/results/_run_keys?_size=5", "-/page/?_path=/results/_run_keys&_size=5"),
    ],
)
def test_a_url_and_its_address_lead_to_each_other(url, address):
    assert addresses.to_address(url, KNOWN_PATHS) == address
    assert addresses.to_url(address) == url


def test_the_shared_folder_cannot_name_another_host():
    assert addresses.to_url("-/page/?_path=//example.com/x") == "/example.com/x"


def test_only_names_that_every_host_keeps_get_a_folder():
    unsafe = ["_keys", ".a", "CON", "nul.json", "a.", "a~", "a:b", "index.html", "é", "x" * 300]
    paths = [f"/db/{name}" for name in (*unsafe, "Twin", "twin", "runs", "runs.csv", "console")]
    assert addresses.portable(paths) == ["/db/runs", "/db/runs.csv", "/db/console"]


def test_links_within_the_site_are_replaced_and_text_is_not():
    kept = (
        '<a href="#top">a</a><a href="http://localhost/x">b</a><a href="//other/x">c</a>'
        '<a href="http://[broken">d</a><p> href="/text" &lt;a href="/text"&gt;</p>'
    )
    link, form = "<a href='?a=1&amp;b=2' download>", f'<form action="{addresses.ORIGIN}/db">'
    page = f"{link}<img src='/i'>{form}{kept}"
    replaced = addresses.replace_links(
        page, "/db/t?old=1", lambda url, is_image: f"{is_image}:{url}"
    )
    assert (
        replaced
        == f'<a href="False:/db/t?a=1&amp;b=2"><img src="True:/i"><form action="False:/db">{kept}'
    )
