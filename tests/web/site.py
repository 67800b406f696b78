"""A Datasette in this process, and readers for its pages. Works on 0.65 and on 1.0."""

import asyncio
import copy
import csv
import io
import re
from html import unescape
from urllib.parse import urlencode

from bs4 import BeautifulSoup
from datasette.app import Datasette

from datasette_evals.web.compat import DELIMITERS, IS_1

SQL_PATH = "/results/-/query" if IS_1 else "/results"


class Site:
    def __init__(self, *databases, metadata=None, **options):
        if IS_1:
            options["config"] = copy.deepcopy(metadata)
        files = list(map(str, databases))
        self.datasette = Datasette(files, metadata=copy.deepcopy(metadata), **options)

    def get(self, url, actor=None, method="GET", **parameters):
        cookies = {"ds_actor": self.datasette.sign({"a": {"id": actor}}, "actor")} if actor else {}
        url = url.removeprefix("http://localhost")
        request = self.datasette.client.request(
            method, url, params=parameters or None, cookies=cookies, avoid_path_rewrites=True
        )
        return asyncio.run(request)

    def page(self, url, **parameters):
        response = self.get(url, **parameters)
        assert response.status_code == 200, response.text
        return response.text

    def rows(self, path, **parameters):
        response = self.get(f"{path}.json", _shape="array", _size="max", **parameters)
        assert response.status_code == 200, response.text
        return response.json()

    def rows_behind(self, url):
        """The rows of a table's JSON address, such as a bar's."""
        return self.get(f"{url}&_shape=array&_size=max").json()

    def csv(self, path, format="csv", **parameters):
        text = io.StringIO(self.page(f"{path}.{format}", **parameters), newline="")
        return list(csv.reader(text, delimiter=DELIMITERS[format]))

    def facets(self, path, **parameters):
        extra = {"_extra": "facet_results"} if IS_1 else {}
        response = self.get(f"{path}.json", **extra, **parameters)
        assert response.status_code == 200, response.text
        found = response.json()["facet_results"]
        return found["results"] if IS_1 else found


def links(html):
    """Each link's address, by its text."""
    found = re.findall(r'<a [^>]*?href="([^"]*)"[^>]*>(.*?)</a>', html, re.DOTALL)
    return {unescape(text).strip(): unescape(url) for url, text in found}


def export_url(html, format):
    """Where a page offers its rows in this format: a link on 0.65, and a dialog on 1.0."""
    if not IS_1:
        return links(html)[format.replace("csv", "CSV")]
    option = BeautifulSoup(html, "html.parser").select_one(f"[data-export-format={format}]")
    control = option.select_one("[data-export-action=download]")
    if not (form := control.find_parent("form")):
        return control["href"]
    fields = [(field["name"], field["value"]) for field in form.select("[type=hidden]")]
    return f"{control.get('formaction', form['action'])}?{urlencode(fields)}"


def cells(html, column):
    if 'class="row-fields"' in html:  # A row's page on 1.0.
        field = rf'class="row-field col-{column} .*?class="row-field-value"[^>]*>(.*?)</div>\s'
        return re.findall(field, html, re.DOTALL)
    return re.findall(rf'<td class="col-{column}[ "][^>]*>(.*?)</td>', html, re.DOTALL)


def table_metadata(**tables):
    return {"databases": {"results": {"tables": tables}}}
