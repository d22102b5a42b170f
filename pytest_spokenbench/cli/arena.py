"""`spokenbench arena` and `spokenbench vote`, which have a judge or a person compare runs' replies in pairs."""

import asyncio
import contextlib
import json
import shlex
import sys
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.settings import MeasureSettings

Runs = Annotated[
    list[str], typer.Argument(metavar="RUN RUN...", help="Run folders. NAME=FOLDER renames one.", show_default=False)
]
Datasets = Annotated[
    list[str] | None, typer.Option(metavar="GLOB,...", help="By default, every open-ended dataset that the runs share.")
]
Seed = Annotated[int, typer.Option(min=0, help="Sets the order of the pairs.")]


def command(
    runs: Runs,
    judge: Annotated[
        str,
        typer.Option(metavar="SPEC", help="local, hf:ID, anthropic[:ID], openai:ID, gemini:ID, your own, or none."),
    ] = "local",
    audio_judge: Annotated[
        str | None, typer.Option(metavar="SPEC", help="A judge that listens, in its place: openai:ID or gemini:ID.")
    ] = None,
    judge_key_env: Annotated[
        str | None, typer.Option(metavar="NAME", help="The variable with the key of a judge at an address of its own.")
    ] = None,
    rubrics: Annotated[
        str | None, typer.Option(metavar="DIR", help="A folder whose battle.txt replaces our prompt.")
    ] = None,
    budget: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="At most N battles, each two verdicts. By default, all.")
    ] = None,
    vote_file: Annotated[Path | None, typer.Option(help="Rate from people's votes too, and check the judge.")] = None,
    datasets: Datasets = None,
    seed: Seed = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print the results as JSON.")] = False,
) -> None:
    """Rate runs by pairwise battles. Run it again to resume. Exits 1 if a battle is left with no verdict."""
    from pytest_spokenbench.arena import terminal
    from pytest_spokenbench.arena.battles import Judged, judge_pairs, within_reach
    from pytest_spokenbench.arena.pairs import Arena, open_arena
    from pytest_spokenbench.arena.results import results_of
    from pytest_spokenbench.arena.votes import voted_battles
    from pytest_spokenbench.report.terminal import console

    judgeless = judge.strip().lower() == "none"
    if judgeless and not vote_file and not audio_judge:
        raise InputError("--judge=none leaves nothing to rate by. Add --vote-file=PATH.")
    arena = open_arena(runs, datasets or (), seed)
    voted = voted_battles(vote_file, arena) if vote_file else []

    async def ask_judge() -> tuple[Arena, Judged]:
        from pytest_spokenbench.engine.measuring import open_context

        settings = MeasureSettings(
            judge="local" if judgeless else judge, audio_judge=audio_judge, rubrics=rubrics, judge_key_env=judge_key_env
        )
        async with open_context(settings) as context:
            reached = within_reach(arena, context.judges)
            pairs = reached.pairs[:budget]
            with console.progress("Battles", len(pairs)) as advance:
                return reached, await judge_pairs(reached, pairs, context.judges, advance)

    rated, judged = asyncio.run(ask_judge()) if audio_judge or not judgeless else (arena, Judged())
    results = results_of(rated, judged, voted, seed)
    if as_json:
        print(json.dumps(msgspec.to_builtins(results), indent=2))
    else:
        print(console.render(terminal.blocks(results), colour=sys.stdout.isatty()), end="")
    if results.judge and results.judge.unscored:
        raise typer.Exit(1)


def vote(
    runs: Runs,
    vote_file: Annotated[Path, typer.Option(help="Where votes are added, a line each.")] = Path("votes.jsonl"),
    voter: Annotated[str, typer.Option(metavar="NAME", help="Who listens, where several people share a file.")] = "",
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="On 127.0.0.1. By default, the same each time. With 0, any free one."),
    ] = None,
    datasets: Datasets = None,
    seed: Seed = 0,
) -> None:
    """Serve a blind listening test on this machine. Run it again to continue where you stopped."""
    from pytest_spokenbench.arena.pairs import open_arena
    from pytest_spokenbench.arena.server import VoteServer
    from pytest_spokenbench.arena.voting import VotingSession

    arena = open_arena(runs, datasets or (), seed)
    with contextlib.closing(VotingSession(arena, vote_file, voter)) as session, VoteServer(session, port) as server:
        state = session.state()
        print(f"Open {server.url} to listen: {state['voted']} voted, {state['left']} to go. Ctrl-C stops.")
        options = ["--judge=none", f"--vote-file={vote_file}", *(f"--datasets={each}" for each in datasets or ())]
        rate = shlex.join(["spokenbench", "arena", *runs, *options, *([f"--seed={seed}"] if seed else [])])
        print(*arena.notes, f"For the ratings: {rate}", sep="\n", flush=True)
        with contextlib.suppress(KeyboardInterrupt):
            server.serve_forever()
