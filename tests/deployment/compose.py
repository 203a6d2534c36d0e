"""The commands of docker-compose.yml, run as processes on loopback."""

import subprocess
from contextlib import contextmanager
from pathlib import Path

import yaml

from tests.fixtures.server import PATH, environment

FILE = Path(__file__).parents[2] / "docker-compose.yml"
SERVICES = yaml.safe_load(FILE.read_text())["services"]


@contextmanager
def running(command, **settings):
    with subprocess.Popen(command, env=environment(**settings) | {"PATH": PATH}) as process:
        try:
            yield process
        finally:
            process.kill()


def is_healthy(service, its_port, port):
    _, *command = SERVICES[service]["healthcheck"]["test"]
    command = [word.replace(f":{its_port}/", f":{port}/") for word in command]
    return subprocess.run(command, env={"PATH": PATH}, capture_output=True).returncode == 0
