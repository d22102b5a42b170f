import contextlib
import json
import re
import shlex
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from pytest_spokenbench.arena.access import access_token
from pytest_spokenbench.arena.pairs import open_arena
from pytest_spokenbench.arena.server import VoteServer
from pytest_spokenbench.arena.votes import read_votes
from pytest_spokenbench.arena.voting import VotingSession
from tests.support.browser import PHONE, click_play, in_both_browsers
from tests.support.dialogues import dialogue_run

expect = pytest.importorskip("playwright.sync_api").expect


@contextlib.contextmanager
def serving(project, *arguments):
    """`spokenbench vote`, which is killed afterwards, with no chance to tidy up."""
    command = [sys.executable, "-m", "pytest_spokenbench.cli", "vote", *arguments]
    with subprocess.Popen(command, cwd=project.path, env=project.env, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/\w+/", server.stdout.readline())[0]
            project.ratings = next(line for line in server.stdout if line.startswith("For the ratings: "))
        finally:
            server.kill()


@contextlib.contextmanager
def listening(page, runs, path):
    """Opens the page of a server in this process."""
    with contextlib.closing(VotingSession(open_arena(runs), path, "")) as session, VoteServer(session, 0) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            page.goto(server.url)
            yield server
        finally:
            server.shutdown()


@pytest.fixture
def other_tab(page):
    with page.context.new_page() as tab:
        yield tab


@pytest.fixture
def lone_tab(page):
    """A tab in a window of its own, since a stopped clock stays stopped for all of a window's later tabs."""
    with page.context.browser.new_page() as tab:
        yield tab


def written_runs(folder, pairs, more=""):
    return [dialogue_run(folder / name, [f"{name} {n}.{more}" for n in range(pairs)]) for name in ("old", "new")]


def choose(tab, name, said):
    tab.get_by_role("button", name=name).click()
    expect(tab.locator("#feedback, #problem").filter(has_text=said)).to_be_in_viewport(ratio=1)


def winners(path):
    return [vote.winner for vote in read_votes(path)]


def two_runs(folder, pairs):
    return [dialogue_run(folder / name, ["Yes."] * pairs, hertz=hertz) for name, hertz in (("old", 200), ("new", 300))]


def vote_for_the_longer(page, count):
    """Listens until the page allows a vote, and tells the sides by their sound alone."""
    expect(page.locator("[data-choice=a]")).to_be_enabled()
    a, b = (page.locator(f"audio[data-column={side}]").first.evaluate("player => player.duration") for side in "ab")
    assert page.locator("audio[data-column=a]").first.evaluate("player => player.played.length")
    page.keyboard.press("a" if a > b else "b")
    expect(page.locator("#count")).to_have_text(count)


@in_both_browsers
def test_listening_voting_and_a_restart_lose_no_vote_and_show_no_name(page, project, tmp_path):
    pitches = {"kestrel": 300, "marmot": 150}
    runs = [dialogue_run(tmp_path / name, [f"I am {name}."] * 3, hertz=hertz) for name, hertz in pitches.items()]
    seen, path = [], project.path / "votes.jsonl"
    page.on("response", lambda response: seen.append(f"{response.url} {response.headers}"))
    with serving(project, *runs) as url:
        page.route("**/audio/**", lambda route: route.abort())
        page.goto(url)
        expect(page.get_by_role("alert")).to_contain_text("cannot be played")
        page.keyboard.press("t")
        page.unroute("**/audio/**")
        page.reload()
        expect(page.locator("#count")).to_have_text("0 voted, 3 to go")
        seen += [page.content(), page.request.get(f"{url}ballot").text()]
        vote_for_the_longer(page, "1 voted, 2 to go")
        assert len(read_votes(path)) == 1
        vote_for_the_longer(page, "2 voted, 1 to go")
        expect(page.locator("[data-choice=tie]")).to_be_enabled()
    page.keyboard.press("t")
    expect(page.get_by_role("alert")).to_contain_text("may or may not be saved")
    with serving(project, *runs):
        # The tab is not reloaded, and its pair keeps the sides that the first server gave it.
        vote_for_the_longer(page, "3 voted, 0 to go")
        expect(page.locator("#done")).to_be_visible()
    votes = read_votes(path)
    assert [getattr(vote, vote.winner).run for vote in votes] == ["kestrel"] * 3
    assert len({vote.sample for vote in votes}) == len(path.read_text().splitlines()) == 3
    _, *arguments = shlex.split(project.ratings.removeprefix("For the ratings: "))
    ratings = json.loads(project.spokenbench(*arguments, "--json").ok().output)
    assert (ratings["judge"], ratings["ratings"]["kestrel"] > ratings["ratings"]["marmot"]) == (None, True)
    assert not re.search("kestrel|marmot|mymodel", " ".join(seen))


def test_text_stays_text_and_a_page_of_another_origin_cannot_vote(page, tmp_path):
    runs = [dialogue_run(tmp_path / name, [reply]) for name, reply in (("a", "<img src=x onerror=1>"), ("b", ""))]
    with listening(page, runs, tmp_path / "votes.jsonl"):
        url = page.url
        ballot = page.request.get(f"{url}ballot").json()["ballot"]["id"]
        # The same server under its other name is another origin, and this page has no policy to hold it back.
        elsewhere = url.replace("127.0.0.1", "localhost") + "elsewhere"
        page.route(elsewhere, lambda route: route.fulfill(body="", content_type="text/html"))
        page.goto(elsewhere)
        with page.expect_request(f"{url}vote"):
            page.evaluate(
                "([url, body]) => fetch(url, {method: 'POST', mode: 'no-cors', body}).then(() => {}, () => {})",
                [f"{url}vote", f'{{"ballot": "{ballot}", "choice": "a"}}'],
            )
        page.goto(url)
        expect(page.locator("#count")).to_have_text("0 voted, 1 to go")
        expect(page.locator("tbody")).to_contain_text("<img src=x onerror=1>")
        expect(page.locator("tbody")).to_contain_text("No reply")
        assert page.locator("main img, main b").count() == 0


@in_both_browsers
def test_on_a_phone_players_keys_skips_and_changes_work_and_say_what_they_did(page, tmp_path):
    path, feedback, tie = tmp_path / "votes.jsonl", page.locator("#feedback"), page.locator("[data-choice=tie]")
    runs = two_runs(tmp_path, 2)
    page.set_viewport_size(PHONE)
    with listening(page, runs, path):
        expect(tie).to_be_enabled()
        page.wait_for_function("() => [...document.querySelectorAll('audio')].every(player => player.paused)")
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
        player = page.get_by_label("Assistant B, turn 1")
        player.evaluate("player => player.loop = true")
        click_play(player)
        page.keyboard.press("a")
        expect(feedback).to_have_text("Saved: A is better.")
        page.get_by_role("button", name="Change the last vote").click()
        expect(feedback).to_contain_text("You voted: A is better.")
        tie.click()
        expect(feedback).to_have_text("Changed to: a tie.")
        page.get_by_role("button", name="Skip").click()
        expect(feedback).to_contain_text("This is the only pair left")
        expect(page.locator("#count")).to_have_text("1 voted, 1 to go")
    assert [vote.winner for vote in read_votes(path)] == ["tie"]


@pytest.mark.parametrize("lost", [1, 2])
def test_a_vote_whose_answer_is_lost_counts_once_and_is_never_called_unsaved(page, tmp_path, lost):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    runs, path = [dialogue_run(tmp_path / name, [name] * 2) for name in "ab"], tmp_path / "votes.jsonl"
    with listening(page, runs, path):
        page.route("**/vote", lose_the_answer, times=lost)
        page.get_by_role("button", name="A is better").click()
        if lost == 2:
            expect(page.get_by_role("alert")).to_contain_text("may or may not be saved")
            page.keyboard.press("b")
            expect(page.get_by_role("alert")).to_contain_text("already had a vote, which stays: A is better")
        else:
            expect(page.locator("#feedback")).to_have_text("Saved: A is better.")
        expect(page.locator("#count")).to_have_text("1 voted, 1 to go")
    assert [json.loads(line)["winner"] for line in path.read_text().splitlines()] == ["a"]


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_text("not audio")], ids=["gone", "damaged"])
def test_pairs_without_audio_are_named_and_not_called_done(page, tmp_path, capsys, damage):
    runs = two_runs(tmp_path, 3)
    damage(Path(runs[1], "new.wav"))
    with listening(page, runs, tmp_path / "votes.jsonl"):
        expect(page.locator("#left-out")).to_contain_text("3 pairs are left out, because a recording is missing")
        assert page.locator("#done").inner_text() == "No pair that can be played is left."
    assert "new.wav" in capsys.readouterr().err


@in_both_browsers
def test_votes_outlive_a_file_that_is_replaced_deleted_or_broken(page, tmp_path):
    path, copy = tmp_path / "votes.jsonl", tmp_path / "copy.jsonl"
    with listening(page, written_runs(tmp_path, 5), path):
        choose(page, "A is better", "Saved: A is better.")
        copy.write_text(path.read_text())
        copy.replace(path)
        choose(page, "B is better", "Saved: B is better.")
        assert winners(path) == ["a", "b"]
        path.unlink()
        choose(page, "Tie", "Saved: a tie.")
        expect(page.locator("#restored")).to_contain_text("lost 2 of your votes")
        assert winners(path) == ["a", "b", "tie"]
        whole = path.read_text()
        path.write_text("<<<<<<< HEAD\n" + whole)
        choose(page, "A is better", re.compile(r"Not saved.*votes.jsonl:1: not valid JSON"))
        path.write_text(whole)
        choose(page, "A is better", "Saved: A is better.")
    assert winners(path) == ["a", "b", "tie", "a"]


@in_both_browsers
def test_a_double_click_or_a_bouncing_key_is_one_choice(page, lone_tab, tmp_path):
    page = lone_tab
    path, sent = tmp_path / "votes.jsonl", []
    page.on("request", lambda request: request.method == "POST" and sent.append(request.url))
    with listening(page, written_runs(tmp_path, 5), path):
        # The page's timers stand still, so the second press is as early on a busy machine as on an idle one.
        page.clock.install()
        page.clock.pause_at(2**32)
        for name, said in (("A is better", "Saved"), ("Skip", "Skipped")):
            choose(page, name, said)
            page.mouse.down()
            page.mouse.up()
            page.keyboard.press("b")
            page.clock.run_for(500)
        choose(page, "Tie", "Saved: a tie.")
    assert (winners(path), len(sent)) == (["a", "tie"], 3)


def test_a_tab_at_another_voter_s_address_is_told_that_its_vote_is_not_saved(page, tmp_path):
    runs, path = written_runs(tmp_path, 1), tmp_path / "votes.jsonl"
    with listening(page, runs, path) as server:
        expect(page.locator("#count")).to_have_text("0 voted, 1 to go")
        server.token = access_token(path, "ann")
        choose(page, "Tie", "Not saved: Open the whole address")
    assert winners(path) == []


def test_a_slow_double_click_or_a_held_key_is_one_choice(page, tmp_path):
    path, tie = tmp_path / "votes.jsonl", page.locator("[data-choice=tie]")
    with listening(page, written_runs(tmp_path, 5), path):
        choose(page, "A is better", "Saved")
        expect(tie).to_be_enabled()
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
        for count, key in enumerate(("t", "Enter"), 2):
            tie.focus()
            page.keyboard.down(key)
            expect(page.locator("#count")).to_contain_text(f"{count} voted")
            expect(tie).to_be_enabled()
            tie.focus()
            page.keyboard.down(key)
            page.keyboard.up(key)
        choose(page, "B is better", "Saved: B is better.")
    assert winners(path) == ["a", "tie", "tie", "b"]


@in_both_browsers
def test_each_tab_is_told_the_vote_that_is_on_disk(page, other_tab, tmp_path):
    path = tmp_path / "votes.jsonl"
    with listening(page, written_runs(tmp_path, 2), path):
        other_tab.goto(page.url)
        expect(other_tab.locator("#count")).to_have_text("0 voted, 2 to go")
        choose(page, "A is better", "Saved: A is better.")
        choose(page, "Change the last vote", "You voted: A is better.")
        choose(page, "Tie", "Changed to: a tie.")
        choose(other_tab, "B is better", "already had a vote, which stays: a tie.")
        choose(other_tab, "A is better", "Saved: A is better.")
        page.reload()
        for tab in (page, other_tab):
            choose(tab, "Change the last vote", "You voted: A is better.")
        choose(page, "B is better", "Changed to: B is better.")
        choose(other_tab, "Skip", "Your vote stays: B is better.")
    assert winners(path) == ["tie", "b"]


@in_both_browsers
def test_on_a_phone_a_long_dialogue_keeps_its_messages_in_view_and_starts_at_the_top(page, tmp_path):
    path = tmp_path / "votes.jsonl"
    page.set_viewport_size(PHONE)
    with listening(page, written_runs(tmp_path, 2, " And so on." * 150), path):
        expect(page.get_by_text("Turn 1")).to_be_visible()
        expect(page.locator("thead").get_by_text("Assistant B")).to_be_hidden()  # It would stand over A's reply.
        page.get_by_text("What this dialogue tests").click()
        expect(page.locator("h1")).not_to_be_in_viewport()
        choose(page, "Tie", "Saved: a tie.")
        expect(page.get_by_text("Turn 1")).to_be_in_viewport()
        page.get_by_text("What this dialogue tests").click()
    choose(page, "Tie", "may or may not be saved")
