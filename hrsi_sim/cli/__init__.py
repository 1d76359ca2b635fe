"""The `hrsi` command. Each command parses, calls the library and prints.

Commands import the library inside their bodies, so that `hrsi --help` loads neither numba nor Qt.
"""

import io
import sys
import warnings

import typer

from hrsi_sim.cli import (
    check,
    classify,
    compare,
    dataset,
    drive,
    encode,
    evaluate,
    find_people,
    gait,
    generate,
    report,
    run,
    scenario,
    scenes,
    serve,
    sweep,
    track,
    train,
    view,
)
from hrsi_sim.cli.kernel_cache import kernel_cache
from hrsi_sim.cli.output import describe_error, note

__all__ = ["main"]

BAD_INPUT = 2  # exit code

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


@app.callback()
def hrsi() -> None:
    """Simulate, track and classify encounters between people and a robot."""


app.command()(run.demo)
app.command()(run.run)
app.command()(scenario.scenario)
app.command()(dataset.dataset)
app.command()(encode.encode)
app.command()(classify.classify)
app.command()(train.train)
app.command()(evaluate.evaluate)
app.command()(track.track)
app.command()(track.bag)
app.command()(gait.gait)
app.command()(view.view)
app.command()(drive.drive)
app.command()(drive.trials)
app.command()(serve.serve)
app.command()(report.report)
app.command()(find_people.find_people)
app.command()(sweep.sweep)
app.command()(check.check)
app.command()(scenes.object_search)
app.command()(compare.compare)
generate.app.command()(scenes.scene)
app.add_typer(generate.app, name="generate")


def main(arguments: list[str] | None = None) -> None:
    """Run one command, and turn bad input into one message and exit code 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a user's name may not fit its encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    with warnings.catch_warnings(), kernel_cache():
        warnings.showwarning = lambda message, *_, **__: note(f"Warning: {message}")
        try:
            app(arguments, prog_name="hrsi")
        except (ValueError, OSError) as error:
            note(f"Error: {describe_error(error)}")
            sys.exit(BAD_INPUT)
