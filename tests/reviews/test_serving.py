"""`datasette evals review`, before the server starts."""

import socket

from tests.reviews.support import run_review


def test_a_busy_port_is_refused_before_a_link_is_printed(runs_db):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = run_review(runs_db, "--port", port)
    assert result.exit_code == 2 and "To review as" not in result.output
    assert f"port {port}" in result.stderr and "--port" in result.stderr
