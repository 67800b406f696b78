"""A Datasette in this process, and readers for its pages. Works on 0.65 and on 1.0."""

import asyncio
import copy
import csv
import io
import re
from html import unescape

from datasette.app import Datasette

from datasette_evals.web.compat import IS_1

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

    def csv(self, path, **parameters):
        return list(csv.reader(io.StringIO(self.page(f"{path}.csv", **parameters), newline="")))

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


def cells(html, column):
    return re.findall(rf'<td class="col-{column}[ "][^>]*>(.*?)</td>', html, re.DOTALL)


def table_metadata(**tables):
    return {"databases": {"results": {"tables": tables}}}
