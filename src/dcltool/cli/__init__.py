"""The command line. A command imports what it needs only when it runs."""

import codecs
import io
import logging
import signal
import sys
from typing import Any

import click

from dcltool import __version__
from dcltool.cli.commands import DeclaredCommand
from dcltool.cli.plugins import plugins
from dcltool.errors import DclError
from dcltool.options.spelling import COMMANDS


class _Stderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo(record.getMessage(), err=True)


class _OutOfMemory(click.ClickException):
    """Exits as a process that is killed for memory does, so that a scheduler retries with more."""

    exit_code = 137


def _spelt_out(error: UnicodeError) -> tuple[str, int]:
    """What stands for a character that the terminal's encoding lacks."""
    assert isinstance(error, UnicodeEncodeError)
    signs = str.maketrans({"→": "->", "×": "x", "–": "-", "−": "-", "…": "..."})
    text = error.object[error.start : error.end].translate(signs)
    return text.encode("ascii", "backslashreplace").decode(), error.end


class _Main(click.Group):
    def main(self, *args: Any, **keywords: Any) -> Any:
        codecs.register_error("dcltool", _spelt_out)
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="dcltool")
        return super().main(*args, **keywords)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        logger, handler = logging.getLogger("dcltool"), _Stderr()
        level = logger.level
        logger.addHandler(handler)
        logger.setLevel(logging.INFO)
        # A scheduler stops a job with SIGTERM. Exiting through Python removes unfinished outputs.
        previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        try:
            return super().invoke(ctx)
        except DclError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise
        except OSError as error:
            raise click.ClickException(f"A file could not be read or written: {error}") from error
        except MemoryError as error:
            cause = f" ({str(error).rstrip('.')})" if str(error) else ""
            raise _OutOfMemory(
                f"Out of memory{cause}. Give the job more memory, or lower --jobs."
            ) from error
        finally:
            signal.signal(signal.SIGTERM, previous)
            logger.removeHandler(handler)
            logger.setLevel(level)


@click.group(
    "dcltool",
    cls=_Main,
    commands=[*map(DeclaredCommand, COMMANDS.values()), plugins],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__)
def main() -> None:
    """Find biomarkers, and learn how well they diagnose new patients.

    import, qc, discover and predict do the whole job. To choose the methods yourself, preprocess,
    select and reduce write theirs into the file's recipe. evaluate replays that recipe inside each
    training fold, so no step sees the patients that it is scored on.
    """
