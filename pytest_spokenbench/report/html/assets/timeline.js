"use strict";
/* Draws a live conversation: the user and the model on one time axis. It also plays both together. */
const SpokenbenchTimeline = (() => {
  const { play, playFrom, withSource } = SpokenbenchPlayers;
  const DRIFT_S = 0.12;

  /** Makes the user's recordings follow the player of the model's track. They are not in the document. */
  function follow(player, clips, moved) {
    let timer = null;
    let voices = null;
    function keepUp() {
      if (!player.isConnected) player.pause();
      moved(player.currentTime);
      if (player.paused) clearInterval(timer);
      for (const { voice, start } of voices ?? []) {
        const at = player.currentTime - start;
        Object.assign(voice, { volume: player.volume, muted: player.muted });
        if (voice.playbackRate !== player.playbackRate) voice.playbackRate = player.playbackRate;
        if (player.paused || at < 0 || !(at < voice.duration - DRIFT_S)) {
          if (player.paused || at < 0 || at > voice.duration + DRIFT_S) voice.pause();
          continue;
        }
        if (!voice.seeking && Math.abs(voice.currentTime - at) > DRIFT_S) voice.currentTime = at;
        if (voice.paused) play(voice);
      }
    }
    player.addEventListener("play", () => {
      voices ??= clips.map(({ source, start }) => ({ voice: withSource(new Audio(), source), start }));
      clearInterval(timer);
      timer = setInterval(keepUp, 20);
    });
    for (const event of ["pause", "seeked"]) player.addEventListener(event, keepUp);
  }

  /** `player` plays the model's track, and `el` is that of sample.js. */
  function draw({ timeline, inputs = [], duration_s: recorded }, player, page, el) {
    const { starts, question = [], overlap, model = [], played_s: played = 0 } = timeline;
    const length = Math.max(recorded, played);
    const share = (seconds) => `${(100 * seconds) / length}%`;
    function span(kind, label, [start, end]) {
      const node = el(`span.${kind}`);
      Object.assign(node.style, { left: share(start), width: share(end - start) });
      node.title = `${label} from ${start.toFixed(2)} to ${end.toFixed(2)} s`;
      return node;
    }
    const user = overlap ? [...question, overlap] : question;
    const both = user
      .flatMap(([a, b]) => model.map(([c, d]) => [Math.max(a, c), Math.min(b, d)]))
      .filter(([start, end]) => end > start);
    const step = [1, 2, 5, 10, 30, 60, 300].find((each) => length / each <= 8);
    const ticks = Array.from({ length: Math.floor((0.95 * length) / step) + 1 }, (_, n) => {
      const tick = el("span", `${n * step} s`);
      tick.style.left = share(n * step);
      return tick;
    });
    const head = el("span.head");
    const lanes = el(
      "div.lanes",
      both.map((each) => span("both", "Both speak", each)),
      el("div.lane", user.map((each) => span("user", "The user speaks", each))),
      el("div.lane", model.map((each) => span("model", "The model speaks", each))),
      el("div.ticks", ticks),
      head,
    );
    const sources = inputs.map(({ path }) => path && path !== page.left_out && (page.files?.[path] ?? path));
    if (player.play) {
      const clips = sources.map((source, n) => ({ source, start: starts[n] })).filter(({ source }) => source);
      follow(player, clips, (seconds) => (head.style.left = share(seconds)));
      lanes.addEventListener("click", ({ clientX }) => {
        const box = lanes.getBoundingClientRect();
        playFrom(player, (length * (clientX - box.left)) / box.width);
      });
    }
    const together = both.reduce((sum, [start, end]) => sum + end - start, 0);
    const caption = [
      together ? el("span.spoke", `Both spoke for ${together.toFixed(2)} s.`) : "They never spoke at once.",
      player.play && (sources.every(Boolean) ? " The player plays both." : " The user's audio is not all here."),
    ];
    const names = el("div.names", el("span", "User"), el("span", "Model"));
    return el("figure.timeline", names, lanes, el("figcaption", caption));
  }

  return { draw };
})();
