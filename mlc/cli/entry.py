"""Run a command, and turn whatever stops it into one line and an exit status.

The numerical libraries load only once the flags are parsed and Ctrl-C is taken care of.
"""

import gc
import io
import os
import signal
import sys
import warnings
from argparse import Namespace
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from mlc.base.errors import InputError
from mlc.cli.arguments import parse
from mlc.cli.messages import say
from mlc.cli.reading import as_flags

INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    """0 on success, 1 for bad input or a failed write, 2 for bad usage, 130 when interrupted."""
    gc.set_threshold(100_000)  # else a sixth of a small run goes on searching the libraries
    try:
        _on_interruption(_leave_at_once)
        args = parse(argv)
        from mlc.cli import commands

        _on_interruption(signal.default_int_handler)  # so that scratch files vanish
        _run(getattr(commands, args.command), args)
        return 0
    except InputError as error:
        say(f"mlc: {as_flags(error)}")
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            say(f"mlc: {error.filename or 'output'}: {error.strerror or error}.")
        _drop_unwritten_output()
    except MemoryError:
        say("mlc: out of memory; use fewer nodes, or --method geometric.")
    except KeyboardInterrupt:
        say("mlc: interrupted.")
        return INTERRUPTED
    return 1


def _run(command: Callable[[Namespace], None], args: Namespace) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    if getattr(args, "quiet", False):
        os.environ["TQDM_DISABLE"] = "1"
    say_once = cache(say)
    with warnings.catch_warnings():
        warnings.showwarning = lambda text, *_, **__: say_once(f"warning: {as_flags(text)}")
        command(args)
    sys.stdout.flush()


def _on_interruption(handler: Callable[[int, Any], Any]) -> None:
    """Handle Ctrl-C and SIGTERM so, unless they are ignored, as in a shell's background job."""
    for number in (signal.SIGINT, signal.SIGTERM):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, handler)


def _leave_at_once(*_: object) -> None:
    """Nothing is written yet, and an import could swallow a `KeyboardInterrupt` or disguise it."""
    say("mlc: interrupted.")
    os._exit(INTERRUPTED)


def _drop_unwritten_output() -> None:
    """Python would otherwise try again on leaving, and print the error a second time."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
