"""`spokenbench arena`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from pytest_spokenbench.arena.battles import Battle
    from pytest_spokenbench.arena.pairs import Arena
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
    import asyncio

    import msgspec

    from pytest_spokenbench.arena import terminal
    from pytest_spokenbench.arena.pairs import open_arena
    from pytest_spokenbench.arena.results import results_of
    from pytest_spokenbench.core.errors import InputError
    from pytest_spokenbench.core.settings import MeasureSettings

    judgeless = judge.strip().lower() == "none"
    if judgeless and not vote_file and not audio_judge:
        raise InputError("--judge=none leaves nothing to rate by. Add --vote-file=PATH.")
    arena = open_arena(runs, datasets or (), seed)
    voted = _voted(vote_file, arena) if vote_file else []
    judged: list[Battle] = []
    signature: dict[str, str] = {}
    usage: dict[str, int] = {}
    if audio_judge or not judgeless:
        settings = MeasureSettings(judge="local" if judgeless else judge, audio_judge=audio_judge, rubrics=rubrics)
        judged, signature, usage = asyncio.run(_judged(arena, settings, budget))
    results = results_of(arena, judged, voted, signature=signature, usage=usage, seed=seed)
    if as_json:
        import json

        print(json.dumps(msgspec.to_builtins(results), indent=2))
    else:
        print(terminal.render(results, colour=sys.stdout.isatty()), end="")
    if results.judge and results.judge.unscored:
        raise typer.Exit(1)


def _voted(path: Path, arena: Arena) -> list[Battle]:
    from pytest_spokenbench.arena.votes import battles_of, read_votes
    from pytest_spokenbench.core.errors import InputError
    from pytest_spokenbench.core.formatting import counted

    if not (votes := read_votes(path)):
        raise InputError(f"{path}: there are no votes here. Check the path, or cast some with `spokenbench vote`.")
    if not (battles := battles_of(votes, arena.pairs)):
        raise InputError(f"{path}: no vote is on these replies. Give the runs that were heard, under the same names.")
    if others := len(votes) - len(battles):
        arena.notes.append(f"Left out: {counted(others, 'vote')} on other runs, samples or replies.")
    return battles


async def _judged(
    arena: Arena, settings: MeasureSettings, budget: int | None
) -> tuple[list[Battle], dict[str, str], dict[str, int]]:
    import msgspec
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from pytest_spokenbench.arena.battles import BattleJudge
    from pytest_spokenbench.engine.measuring import open_context

    pairs = arena.pairs[:budget]
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    async with open_context(settings) as context:
        battle_judge = BattleJudge.of(arena, context.judges)
        with Progress(*columns, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
            task = bar.add_task("Battles", total=len(pairs))
            battles = await battle_judge.decide_all(pairs, lambda: bar.advance(task))
        return battles, await battle_judge.signature(), msgspec.to_builtins(battle_judge.usage)
