const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const players = (...columns) => all("audio").filter((player) => columns.includes(player.dataset.column));

const SPEAKERS = { user: "The user", a: "Assistant A", b: "Assistant B" };
const VOTES = { a: "A is better", b: "B is better", tie: "a tie" };
const ATTEMPTS = 2;
const PATIENCE_MS = 30_000;
/** How long a new pair takes no choice, so that a double tap or a bouncing key does not reach it. */
const SETTLING_MS = 400;

let state = { ballot: null, can_go_back: false };
let sending = false;
/** The timer that runs while the pair is too new for a choice. */
let settling = null;
/** The sides that have audio and have not been played yet. */
let unheard = new Set();
/** What plays when the current clip ends. */
let queue = [];
let current = null;

function play(clips) {
  const [first, ...rest] = clips;
  queue = rest;
  current = first ?? null;
  if (!first) return;
  first.currentTime = 0;
  // A browser plays nothing before the first click or key, and Space then starts it.
  first.play().catch(() => {});
}

const isSpoken = () => players("a", "b").length > 0;
const playBoth = () => play(isSpoken() ? [...players("user", "a"), ...players("user", "b")] : players("user"));

function playOrPause() {
  if (!current) playBoth();
  else if (current.paused) current.play().catch(() => {});
  else current.pause();
}

function cell(column, { audio, text }, turn) {
  const box = document.createElement("td");
  box.dataset.speaker = SPEAKERS[column];
  if (!audio) {
    box.textContent = text || "No reply";
    box.classList.toggle("empty", !text);
    return box;
  }
  const player = Object.assign(new Audio(audio), { controls: true, tabIndex: -1 });
  player.dataset.column = column;
  player.ariaLabel = `${SPEAKERS[column]}, turn ${turn}`;
  player.onplay = () => {
    if (player !== current) [current, queue] = [player, []];
    for (const other of all("audio")) if (other !== player) other.pause();
    box.classList.add("playing");
    // Written replies are being read meanwhile, so they must not move.
    if (isSpoken()) box.scrollIntoView({ block: "nearest" });
  };
  player.onplaying = () => player.isConnected && unheard.delete(column) && enable();
  player.onpause = () => box.classList.remove("playing");
  player.onended = () => player === current && play(queue);
  player.onerror = () => player.isConnected && complain("A recording cannot be played. Reload the page, or skip this pair.");
  box.append(player);
  return box;
}

function row(turn, index) {
  const line = document.createElement("tr");
  const label = Object.assign(document.createElement("th"), { scope: "row", textContent: `Turn ${index + 1}` });
  line.append(label, ...["user", "a", "b"].map((column) => cell(column, turn[column], index + 1)));
  return line;
}

function show(next) {
  state = next;
  const { ballot, voted, left, unplayable, restored } = state;
  current?.pause();
  one("#count").textContent = `${voted} voted, ${left} to go`;
  Object.assign(one("progress"), { max: voted + left || 1, value: voted });
  one("#ballot").hidden = one(".choices").hidden = !ballot;
  one("#done").hidden = !!ballot;
  one("#done h2").textContent = unplayable ? "No pair that can be played is left." : "That was the last pair.";
  one("#done p").hidden = !voted;
  one("#left-out").hidden = !unplayable;
  one("#left-out").textContent =
    `${unplayable} ${unplayable === 1 ? "pair is" : "pairs are"} left out, because a recording is missing or damaged. ` +
    "The terminal says which.";
  one("#restored").hidden = !restored;
  one("#restored").textContent =
    `The vote file had lost ${restored} of your votes, and ${restored === 1 ? "it was" : "they were"} written again. ` +
    "To remove votes, stop the server first.";
  for (const button of all(".choices button")) button.classList.toggle("chosen", button.dataset.choice === ballot?.winner);
  one("#dataset").textContent = ballot?.dataset ?? "";
  one("#instructions").hidden = !ballot?.instructions;
  one("#instructions pre").textContent = ballot?.instructions ?? "";
  one("tbody").replaceChildren(...(ballot?.turns ?? []).map(row));
  unheard = new Set(ballot?.winner ? [] : ["a", "b"].filter((side) => players(side).length));
  for (const button of all("[data-play]")) button.hidden = !isSpoken();
  scrollTo(0, 0);
  enable();
  playBoth();
}

function enable() {
  const idle = !sending && !settling && state.ballot;
  for (const button of all(".choices button")) button.disabled = !idle || unheard.size > 0;
  one("[data-choice=skip]").disabled = !idle;
  one("[data-choice=back]").disabled = sending || !state.can_go_back;
  one("#pause").disabled = !all("audio").length;
  one("#hint").hidden = !unheard.size;
}

function complain(words) {
  Object.assign(one("#problem"), { textContent: words, hidden: !words });
}

const tell = (words) => (one("#feedback").textContent = words);

/** What a choice that was carried out led to. Every vote that it names is the one on disk. */
function outcome(choice, { ballot, recorded, left }) {
  if (choice === "back") {
    return ballot?.winner ? `You voted: ${VOTES[ballot.winner]}. Vote again to change that, or skip to keep it.` : "There is no vote to change.";
  }
  const earlier = state.ballot.winner;
  if (choice !== "skip") return `${earlier && earlier !== recorded ? "Changed to" : "Saved"}: ${VOTES[recorded]}.`;
  if (recorded) return `Your vote stays: ${VOTES[recorded]}.`;
  if (left === 1) return "This is the only pair left, so it is here again. You can close the page to leave it out.";
  return "Skipped. That pair will come again at the end.";
}

/** The server's answer, or null if none came. Asking twice is safe, since the second time changes nothing. */
async function post(choice) {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    try {
      const response = await fetch("vote", {
        method: "POST",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify({ ballot: state.ballot?.id ?? "", choice, replaces: state.ballot?.winner }),
        signal: AbortSignal.timeout(PATIENCE_MS),
      });
      return response.status === 403 ? { error: await response.text() } : await response.json();
    } catch {
      continue;
    }
  }
  return null;
}

function settle() {
  clearTimeout(settling);
  settling = setTimeout(() => {
    settling = null;
    enable();
  }, SETTLING_MS);
}

/** The next pair comes only with the answer, which the server sends once the vote is on disk. */
async function send(choice) {
  sending = true;
  enable();
  tell("");
  const answer = await post(choice);
  sending = false;
  if (!answer) {
    complain("The server did not answer, so that choice may or may not be saved. Start it again if it has stopped, and choose again: it cannot count twice.");
  } else if (answer.error) {
    complain(`Not saved: ${answer.error} Then choose again.`);
  } else {
    const { conflict, recorded } = answer;
    complain("");
    if (!conflict || recorded === choice) tell(outcome(choice, answer));
    else if (recorded) complain(`That pair already had a vote, which stays: ${VOTES[recorded]}.`);
    else complain("Not saved: the server now has other runs or another voter. Here is its next pair.");
    settle();
    show(answer);
  }
  enable();
}

// `detail` counts the clicks of a double click, which may be set to be slower than a pair takes to settle.
for (const button of all("[data-choice]")) button.onclick = ({ detail }) => detail < 2 && send(button.dataset.choice);
for (const button of all("[data-play]")) button.onclick = () => play(players("user", button.dataset.play));
one("#pause").onclick = playOrPause;

addEventListener(
  "keydown",
  (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    // A held Enter would press the focused button again for every new pair.
    if (event.key === "Enter" && event.repeat) event.preventDefault();
    const button = all("[data-key]").find((each) => each.dataset.key === event.key.toLowerCase());
    if (!button) return;
    event.preventDefault();
    // Or Space would also press the button that was clicked last, which may be a vote.
    document.activeElement?.blur();
    if (event.repeat) return;
    if (button.disabled && unheard.size && VOTES[button.dataset.choice]) tell("No vote was cast.");
    button.click();
  },
  { capture: true },
);

// A player's own buttons keep every key from the page for as long as one of them has the focus.
for (const name of ["play", "pause", "seeked", "volumechange", "ratechange", "pointerout"]) {
  addEventListener(name, ({ target }) => target instanceof HTMLAudioElement && target.blur(), { capture: true });
}

enable();
fetch("ballot")
  .then((response) => response.json())
  .then((answer) => (answer.error ? complain(`${answer.error} Then reload this page.`) : show(answer)))
  .catch(() => complain("The server has stopped. Start it again, and reload this page."));
