"use strict";
/* Draws one sample, for both pages. Text only ever enters the page as text nodes. */
const Spokenbench = (() => {
  const { play, playFrom, withSource } = SpokenbenchPlayers;
  const FLAGS = {
    estimate: "estimated score",
    unparsed: "no answer found",
    silent: "silent reply",
    no_audio: "no audio",
    wrong_language: "wrong language",
    talked_over: "talked over the user",
    talked_on: "talked on",
    broke_off: "broke off",
    not_speaking: "was not speaking",
    no_answer: "did not answer",
  };

  const CAUSES = {
    silent: "silent reply",
    wrong_language: "wrong language",
    cut_off: "cut off",
    spoke_badly: "spoke badly",
    misheard: "misheard",
    wrong_answer: "wrong answer",
    bad_timing: "badly timed",
  };
  const EXPLAINED = {
    spoke_badly: "Its own text would have scored better. This may also be an error of our transcription.",
    misheard: "It did better when it was asked in writing.",
  };

  /** `el("p.note", "text", child)`. Children that are null, false or empty are passed over. */
  function el(selector, ...children) {
    const [tag, ...classes] = selector.split(".");
    const node = document.createElement(tag);
    node.classList.add(...classes);
    node.append(...children.flat(3).filter(Boolean));
    return node;
  }

  const points = (score) => (score == null ? "–" : String(+score.toFixed(1)));
  const flagName = (flag) => (Object.hasOwn(FLAGS, flag) ? FLAGS[flag] : flag);
  const tone = (score) => (score == null ? "none" : score < 35 ? "low" : score < 70 ? "middle" : "high");
  const chip = (score) => el(`span.chip.${tone(score)}`, points(score));

  function tags(record) {
    const status = record.status !== "scored" && el(`span.tag.is-${record.status}`, record.status);
    const cause = record.cause !== "wrong_answer" && CAUSES[record.cause];
    const flags = (record.flags ?? []).map(flagName).filter((name) => name !== cause);
    return [status, cause && el("span.tag.is-failed", cause), ...flags.map((name) => el("span.tag", name))];
  }

  function prose(...children) {
    const node = el("p.prose", children);
    node.dir = "auto";
    // Without a language, a browser may draw Chinese with Japanese letter shapes.
    if (/\p{sc=Han}/u.test(node.textContent)) node.lang = /[\u3040-\u30ff]/.test(node.textContent) ? "ja" : "zh";
    return node;
  }

  function medium(kind, address, label, page) {
    if (address == null) return el("p.absent", `The ${kind} was not kept in the run.`);
    if (address === "") return el("p.absent", `The ${kind} file is missing or damaged.`);
    if (address === page.left_out) return el("p.absent", `The ${kind} was left out to keep this file small.`);
    const node = el(kind === "image" ? "img" : kind);
    if (kind === "image") node.alt = label;
    else Object.assign(node, { controls: true, preload: "metadata", ariaLabel: label });
    node.addEventListener("error", () => node.replaceWith(el("p.absent", `This ${kind} could not be loaded.`)));
    const source = page.files?.[address] ?? address;
    return kind === "image" ? Object.assign(node, { src: source }) : withSource(node, source);
  }

  const field = (label, ...children) => el("div.field", el("div.label", label), children);

  function question(turn, label, condition, page) {
    const inputs = turn.inputs ?? [];
    const parts = inputs.map((part) =>
      part.kind === "keys" ? null : part.kind === "text" ? prose(part.text) : medium(part.kind, part.path, `${label} ${part.kind}`, page),
    );
    // A label such as "A:" is the caption of the part after it.
    const isLabel = (part) => /^\S{1,3}[:.)：]$/.test(part?.text?.trim() ?? "");
    const captions = (n) => isLabel(inputs[n]) && inputs[n + 1] && !isLabel(inputs[n + 1]);
    const grouped = parts.map((part, n) => (captions(n) ? el("div.option", part, parts[n + 1]) : !captions(n - 1) && part));
    const written = inputs.some((part) => part.kind === "text");
    const references = turn.references ?? [];
    const heard = condition && ` as the model heard it (${condition})`;
    return el(
      "div.pair.asked",
      field(label + heard, el("div.parts", grouped), !written && turn.question && prose(turn.question)),
      references.length && field("Reference", references.map((text) => prose(text))),
    );
  }

  function shape(tag, attributes, ...children) {
    const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.append(...children);
    return node;
  }

  /** The reply's outline, with what the speech checks found. A click plays from there. */
  function waveform({ waveform: { peaks, marks = [] }, duration_s: length }, player, page) {
    const heights = Array.from(atob(peaks), (peak) => Math.max(0.4, 20 * Math.sqrt(peak.charCodeAt(0) / 255)));
    const x = (seconds) => (heights.length * seconds) / length;
    const bars = shape("path", { d: heights.map((height, n) => `M${n + 0.5} ${20 - height}v${2 * height}`).join("") });
    const least = heights.length / 100;
    const faults = marks.map(([, start, end]) =>
      shape("rect", { x: Math.min(x(start), heights.length - least), width: Math.max(least, x(end - start)), height: 40 }),
    );
    const box = { viewBox: `0 0 ${heights.length} 40`, preserveAspectRatio: "none", "aria-hidden": true };
    const drawing = shape("svg", box, ...faults, bars);
    drawing.addEventListener("click", ({ clientX }) => {
      const { left, width } = drawing.getBoundingClientRect();
      if (player.play) playFrom(player, (length * (clientX - left)) / width);
    });
    const firsts = marks.filter(([check], n) => marks.findIndex(([other]) => other === check) === n);
    const found = firsts.map(([check, start]) => `${page.metrics[check]?.title ?? check} at ${start.toFixed(1)} s`);
    return el("figure.waveform", drawing, found.length && el("figcaption", found.join(", ")));
  }

  function call({ name, arguments: given = {}, result = null }) {
    return el("li", el("code", `${name}(${JSON.stringify(given)})`), el("span.muted", ` → ${JSON.stringify(result)}`));
  }

  /** The stretches of a text alternate between plain and marked. */
  const marked = (stretches, tag) => stretches.map((text, place) => (place % 2 && text ? el(tag, text) : text));

  function reply(turn, stretches, side, page) {
    if (!turn || (turn.audio == null && turn.transcript == null && turn.text == null && !turn.tool_calls)) {
      const unkept = !side.part && side.record.status === "scored" && !side.record.turns;
      return field(side.label, el("p.absent", unkept ? "A baseline file keeps scores, and no replies." : "No reply."));
    }
    const { greeting, turns = [], details: { hear = 0, leaks = {} } = {} } = side.record;
    const words = (text, diff) => prose(Object.hasOwn(leaks, text) ? marked(leaks[text], "mark") : diff ? marked(diff, side.mark) : text);
    // A sample that failed is not transcribed, and a reply without sound is then its text.
    const said = turn.transcript ?? (turn.audio == null && turn.text);
    const nothing = turn.transcript == null ? "Not transcribed." : "No words were heard.";
    const player = turn.audio != null && medium("audio", turn.audio, `${side.label} audio`, page);
    const node = field(
      side.label,
      turn.tool_calls && el("ul.calls", turn.tool_calls.map(call)),
      player,
      turn.waveform && turn.duration_s && waveform(turn, player, page),
      turn.timeline?.question && SpokenbenchTimeline.draw(turn, player, page, el),
      said ? words(said, stretches) : el("p.absent", nothing),
      turn.text && turn.text !== said && el("div.wrote", el("span.label", "Wrote"), words(turn.text)),
    );
    if (side.part && turn === [greeting, ...turns].filter(Boolean)[hear]) node.classList.add("to-hear");
    return node;
  }

  const ENDINGS = {
    caller: "The caller hung up.",
    agent: "The agent hung up.",
    limit: "The call reached its limit.",
    test: "The test hung up.",
  };

  function change([place, before, after]) {
    return el("li", el("code", place), " ", el("del", before), " → ", el("ins", after));
  }

  /** One run's whole call, from its greeting to what it changed in the world. */
  function conversation(side, condition, page, named) {
    const { greeting, turns = [], ending = {}, details: { changes } = {} } = side.record;
    const agent = (turn, label) => el("div.line.agent", reply(turn, null, { ...side, label }, page));
    const caller = (turn, n) => el("div.line.caller", question(turn, `Caller, turn ${n + 1}`, condition, page));
    const changed = changes?.length ? el("ul.changes", changes.map(change)) : el("p.absent", "Nothing changed.");
    return el(
      "div.conversation",
      named && el("div.label", side.label),
      greeting && agent(greeting, "Agent's greeting"),
      turns.length ? turns.map((turn, n) => [caller(turn, n), agent(turn, "Agent")]) : reply(null, null, side, page),
      Object.hasOwn(ENDINGS, ending.by) && el("p.absent.ending", ENDINGS[ending.by]),
      ending.doubt && el("p.absent.ending", `The caller was unsure: ${ending.doubt}`),
      changes && el("div.state", field("The world's state", changed)),
    );
  }

  function verdict({ label, score, reason, votes }, record) {
    const tally = votes?.length > 1 && el("span.muted", ` votes ${votes.map(points).join(", ")}`);
    return el("li", chip(score), el("div", el("b", label), tally, reason !== record.reason && reason && prose(reason)));
  }

  function measure([name, value], page) {
    const { title = name, unit = "", normal } = Object.hasOwn(page.metrics, name) ? page.metrics[name] : {};
    const shown = value == null ? "–" : `${Math.abs(value) < 0.1 ? +value.toPrecision(2) : +value.toFixed(2)}${unit && unit !== title ? ` ${unit}` : ""}`;
    const outside = normal && (value < (normal[0] ?? -Infinity) || value > (normal[1] ?? Infinity));
    // A check that only counts faults is shown when it has found one.
    if (normal?.[0] === null && !outside) return null;
    if (normal?.[1] === 0) return el("span.outside", title);
    return el(outside ? "span.outside" : "span", el("span.muted", `${title} `), shown);
  }

  function outcome({ record, label }, page, named) {
    const metrics = Object.entries(record.metrics ?? {});
    const adds = (each) => each.score !== record.score || each.reason !== record.reason || each.votes?.length > 1;
    const verdicts = record.verdicts?.length > 1 ? record.verdicts : (record.verdicts ?? []).filter(adds);
    return el(
      "div.field",
      named && el("div.label.when-stacked", label),
      el("div.why", chip(record.score), el("div", tags(record), record.reason && prose(record.reason))),
      record.corrected && el("div.wrote", el("span.label", "The judge gave"), chip(record.corrected.judge_score), prose(record.corrected.judge_reason)),
      EXPLAINED[record.cause] && el("p.absent", EXPLAINED[record.cause]),
      record.diagnosis &&
        el("div.wrote", el("span.label", "Asked in writing"), chip(record.diagnosis.score), prose(record.diagnosis.answer)),
      verdicts.length && el("ul.verdicts", verdicts.map((each) => verdict(each, record))),
      metrics.length && el("div.measures", metrics.map((metric) => measure(metric, page))),
      Object.entries(record.metric_errors ?? {}).map(([name, why]) => el("p.absent", `No ${name}: ${why}`)),
      record.log && el("details", el("summary", "What the model printed"), el("pre", record.log)),
    );
  }

  const flakiness = ({ flaky }) => flaky && el("span.tag.caveat", `flaky: passed ${flaky[0]} of ${flaky[1]}`);

  function repeats({ repeats: all, record }) {
    const link = ([id, score]) =>
      Object.assign(el("a", chip(score)), { href: `#${new URLSearchParams({ q: id })}`, title: id, ariaCurrent: id === record.id });
    return all && [el("span.label", "Its repeats"), all.map(link)];
  }

  const askedAgain = ([score, transcript, reason]) =>
    el("div.wrote.again", el("span.label", "Asked again"), chip(score), el("div", prose(transcript), el("p.muted.small", reason)));

  /**
   * `sample` has a `record`. It may have its `repeats`, the replies from asking `again`, how `flaky` it is, a
   * `correction`, and a `baseline` record with `diffs` for each turn, or else a reason for `apart`.
   */
  function draw(sample, page) {
    const sides = [{ record: sample.record, label: sample.baseline ? page.names[1] : "Reply", mark: "ins", part: 1 }];
    if (sample.baseline) sides.unshift({ record: sample.baseline, label: page.names[0], mark: "del", part: 0 });
    const condition = sample.record.dataset.split("@").slice(1).join("@");
    const row = (each) => el(sides.length > 1 ? "div.pair" : "div", sides.map(each));
    const count = Math.max(...sides.map(({ record }) => record.turns?.length ?? 0));
    const turns = () => Array.from({ length: count }, (_, n) => [
      question(
        sample.record.turns?.[n] ?? sample.baseline.turns[n],
        count > 1 ? `Turn ${n + 1}` : "Question",
        condition,
        page,
      ),
      row((side) => reply(side.record.turns?.[n], sample.diffs?.[n]?.[side.part], side, page)),
    ]);
    const apart = sample.apart && el("p.absent", `Not compared: ${sample.apart}.`);
    const outcomes = row((side) => outcome(side, page, sides.length > 1));
    const greeted = sides.some(({ record }) => record.greeting);
    const greetings = () => greeted && row((side) => reply(side.record.greeting, null, { ...side, label: "Greeting" }, page));
    const isCall = sides.some(({ record }) => record.ending);
    const dialogue = isCall ? row((side) => conversation(side, condition, page, sides.length > 1)) : [greetings(), ...turns()];
    const correction = sample.correction && SpokenbenchCorrection.draw(sample.correction, el);
    const variation = (sample.repeats || sample.flaky) && el("div.repeats", repeats(sample), flakiness(sample));
    const node = el("div.sample", dialogue, outcomes, sample.again?.map(askedAgain), apart, variation, correction);
    node.tabIndex = -1; // A click anywhere in it makes it the sample that the keys act on.
    return node;
  }

  /** Makes each sample that the verdict names open and play with one click. `find` gives a sample by its number. */
  function offerExamples(find, page) {
    for (const node of document.querySelectorAll("details.example")) {
      node.addEventListener("toggle", async () => {
        if (!node.open) return;
        try {
          const sample = await find(+node.dataset.number);
          if (node.children.length === 1) node.append(draw(sample, page));
        } catch (error) {
          if (node.children.length === 1) node.append(el("p.absent", error.message));
        }
        const turn = node.open && node.querySelector(".to-hear");
        if (!turn) return;
        for (const each of [turn, turn.querySelector("mark")]) each?.scrollIntoView({ block: "nearest" });
        const player = turn.querySelector("audio");
        if (player) play(player);
      });
    }
  }

  return { el, chip, tags, points, flagName, draw, offerExamples, CAUSES };
})();
