"""The service behind a real PgBouncer in transaction mode, with fewer connections than it opens."""

import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from tests.fixtures.postgresql import USER
from tests.fixtures.server import free_port, running_server
from tests.service.support import TREE, customers, eventually, predict, upload

PROGRAM = shutil.which("pgbouncer") or shutil.which("/usr/sbin/pgbouncer")
CONFIGURATION = """
[databases]
* = host=127.0.0.1 port={behind}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = plain
auth_file = users.txt
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
"""


def is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


@pytest.fixture
def pooled_url(postgresql):
    if not PROGRAM:
        pytest.skip("PgBouncer is not installed")
    folder, port = postgresql.folder, free_port()
    (folder / "users.txt").write_text(f'"owner" "{postgresql.password}"\n')
    (folder / "pool.ini").write_text(CONFIGURATION.format(behind=postgresql.port, port=port))
    with subprocess.Popen([PROGRAM, "--quiet", "pool.ini"], cwd=folder, user=USER) as process:
        try:
            eventually(lambda: is_listening(port))
            yield postgresql.new_database().replace(f":{postgresql.port}/", f":{port}/")
        finally:
            process.terminate()


def test_migrations_jobs_and_requests_work_through_pgbouncer(pooled_url):
    with running_server(database_url=pooled_url, warm_up=False) as server:
        server.run("models", dataset_id=upload(server, customers()), target="churn", pipeline=TREE)

        with ThreadPoolExecutor(6) as pool:
            replies = list(pool.map(server.http.get, ["/v1/datasets", "/v1/models"] * 40))

        assert {reply.status_code for reply in replies} == {200}
        assert len(predict(server, "dataset", customers(3).to_dicts())["labels"]) == 3
        assert '"error"' not in server.log.read_text()
