"""Reads JUnit XML, as `pytest --junitxml` writes it: a suite is a run, and a test a result."""

from collections.abc import Iterator
from xml.etree import ElementTree

from datasette_evals.errors import Unreadable
from datasette_evals.model import Case, Result, Run, Score
from datasette_evals.readers import Source
from datasette_evals.readers.values import moment, number


def recognises(source: Source) -> bool:
    return source.head_text.startswith("<") and "<testsuite" in source.head_text[:500]


def read(source: Source) -> Iterator[Run]:
    try:
        with source.open() as file:
            report = ElementTree.parse(file)
    except ElementTree.ParseError as error:
        raise Unreadable(f"It is not valid XML ({error}). Run the tests again.") from error
    for suite in report.iter("testsuite"):
        name, timestamp = suite.get("name"), suite.get("timestamp")
        yield Run(
            tool="junit",
            suite=name,
            ids=[f"{name} {timestamp}"] if timestamp else [],
            started_at=moment(timestamp),
            results=[_result(test) for test in suite.findall("testcase")],
        )


def _result(test: ElementTree.Element) -> Result:
    case = Case(name=f"{test.get('classname')}.{test.get('name')}", input=None)
    result = Result(case, "passed", test.findtext("system-out"))
    result.duration_s = number(test.get("time"))
    if (error := test.find("error")) is not None:
        result.status, result.error = "errored", error.get("message")
    elif (failure := test.find("failure")) is not None:
        result.status = "failed"
        result.scores = [Score("assertion", passed=False, reason=failure.get("message"))]
    elif test.find("skipped") is not None:
        result.status = "skipped"
    return result
