"use strict";
/* The players of both pages: only one sounds at a time, and each can start anywhere, whatever serves its file. */
const SpokenbenchPlayers = (() => {
  const copies = new FinalizationRegistry(URL.revokeObjectURL);
  /** The place that a player was sent to before it could seek. */
  const wanted = new WeakMap();

  const play = (player) => player.play().catch(() => {}); // Rejected when a pause or another player interrupts it.

  function playFrom(player, seconds) {
    wanted.set(player, seconds);
    player.currentTime = seconds;
    play(player);
  }

  /** A browser cannot seek in a file whose server has no range requests, so the player then gets a copy in memory. */
  async function makeSeekable(player) {
    const { seekable, duration, src } = player;
    if (!src.startsWith("http") || (seekable.length && seekable.end(seekable.length - 1) >= duration)) return;
    const response = await fetch(src).catch(() => null);
    if (!response?.ok) return;
    const copy = URL.createObjectURL(await response.blob());
    copies.register(player, copy);
    const [at, wasPaused] = [Math.max(wanted.get(player) ?? 0, player.currentTime), player.paused];
    player.src = copy;
    player.currentTime = at;
    if (!wasPaused) play(player);
  }

  function withSource(player, source) {
    player.addEventListener("loadedmetadata", () => makeSeekable(player), { once: true });
    player.src = source;
    return player;
  }

  const within = (node) => [...node.querySelectorAll("audio, video")];
  // None of these events bubbles.
  const always = (name, listener) => document.addEventListener(name, ({ target }) => listener(target), true);
  always("play", (started) => within(document).forEach((other) => other !== started && other.pause()));
  always("toggle", (details) => details.open || within(details).forEach((player) => player.pause()));

  return { play, playFrom, withSource, within, always };
})();
