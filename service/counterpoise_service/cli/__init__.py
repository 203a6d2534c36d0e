"""The command line. Its modules import the rest only inside commands, to keep `--help` quick."""

from counterpoise_service.cli.app import main

__all__ = ["main"]
