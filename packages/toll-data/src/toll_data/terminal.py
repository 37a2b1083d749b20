"""What both programs' commands share: the console, the progress bar and one-line errors."""

from typing import TYPE_CHECKING, Any

import click
from rich.console import Console

from toll_data.errors import TollError

if TYPE_CHECKING:
    from rich.progress import Progress

# Names from users' files are printed as they are, and a long path stays on one line.
console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)


class Commands(click.Group):
    """A group of commands in which a user's mistake is one line on standard error, and exit status 1."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the reader of a pipe has seen enough
        except TollError as error:
            raise click.ClickException(printable(str(error))) from error
        except OSError as error:
            message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
            raise click.ClickException(printable(message)) from error


def printable(text: str) -> str:
    """`text` on one line, with anything that a terminal would act on spelt out."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def progress_bar() -> "Progress":
    """A bar with the time left. It is drawn on a terminal only, and cleared when done."""
    from rich import progress

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
