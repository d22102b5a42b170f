/* The static report's list of samples: filters, search, paging and keys. A sample is its number in the index. */
(() => {
  const { el, chip, tags, points, flagName, draw, offerExamples, CAUSES } = Spokenbench;
  const { playFrom, within: players, always } = SpokenbenchPlayers;
  const PER_PAGE = 20;
  const byId = (id) => document.getElementById(id);
  const index = JSON.parse(byId("spokenbench-data").textContent);
  const form = byId("filters");
  const rows = byId("rows");
  const everything = index.score.map((_, n) => n);
  const count = (n) => n.toLocaleString("en");

  const sections = [...document.querySelectorAll("nav a")].map((link) => [link, link.hash.slice(1)]);
  for (const section of document.querySelectorAll("section")) section.tabIndex = -1;
  const groups = new Map(Object.entries(index.groups));
  /** The choice in the menu of datasets for a figure that was clicked. */
  const linkedFigure = new Option();

  const LOST = `The samples are in the folder ${index.parts}. Keep it beside this page. If the report was written again, reload.`;
  const scripts = {};
  const samples = [];
  Spokenbench.loaded = (number, batch) => batch.forEach((each, n) => (samples[number * index.per_script + n] = each));

  const fetched = (name) =>
    (scripts[name] ??= new Promise((resolve, reject) => {
      const script = el("script");
      script.src = `${index.parts}/${index.edition}/${name}.js`;
      script.onload = resolve;
      script.onerror = () => reject(new Error(LOST));
      document.head.append(script);
    }));
  const load = (numbers) => Promise.all(numbers.map((n) => fetched(Math.floor(n / index.per_script))));

  offerExamples((n) => load([n]).then(() => samples[n]), index);

  async function search(numbers, query) {
    await fetched("search");
    const { ids, texts } = Spokenbench.searchable;
    const exact = numbers.filter((n) => ids[n] === query);
    if (exact.length) return exact;
    const terms = query.normalize("NFKC").toLowerCase().split(/\s+/);
    return numbers.filter((n) => terms.every((term) => texts[n].includes(term)));
  }

  /** What each choice of a menu is called, and what it does. */
  const shows = new Map([["", ["All samples", () => true]]]);
  const among = (numbers) => Set.prototype.has.bind(new Set(numbers));
  if (index.change) {
    for (const [way, label] of Object.entries({ fell: "Fell", rose: "Rose", same: "Much the same" })) {
      shows.set(way, [label, among(index.moved[way])]);
    }
    shows.set("apart", ["Not compared", (n) => index.change[n] == null]);
  }
  shows.set("flaky", ["Flaky", among(index.flaky)]);
  shows.set("zero", ["Score of 0", (n) => index.score[n] === 0]);
  index.statuses.forEach((name, code) => shows.set(name, [`Status: ${name}`, (n) => index.status[n] === code]));
  shows.set("lost", ["Lost points", (n) => index.score[n] != null && index.score[n] < 100]);
  for (const [kind, groups, label] of [
    ["cause", index.causes, (name) => `Cause: ${CAUSES[name]}`],
    ["check", index.outside, (name) => `Speech check: ${index.metrics[name].title.toLowerCase()}`],
    ["flag", index.flags, (name) => `Flag: ${flagName(name)}`],
  ]) {
    for (const [name, numbers] of Object.entries(groups)) shows.set(`${kind}:${name}`, [label(name), among(numbers)]);
  }

  const by = (column, sign) => (a, b) => (column[a] == null) - (column[b] == null) || sign * (column[a] - column[b]);
  const sorts = new Map([["", [index.change ? "Biggest drops first" : "Worst first", (a, b) => a - b]]]);
  if (index.change) {
    sorts.set("gain", ["Biggest gains first", by(index.change, -1)]);
    sorts.set("low", ["Lowest score first", by(index.score, 1)]);
  }
  sorts.set("high", ["Highest score first", by(index.score, -1)]);
  for (const [name, column] of Object.entries(index.measures)) {
    const { title, higher_is_better } = index.metrics[name];
    const first = higher_is_better === null ? "highest" : "worst";
    sorts.set(sorts.has(name) || name === "place" ? `metric:${name}` : name, [`${title}, ${first} first`, by(column, higher_is_better ? 1 : -1)]);
  }
  sorts.set("place", ["Dataset order", by(index.place, 1)]);

  form.in.append(new Option("All datasets", ""), ...index.datasets.map((key) => new Option(key, key)));
  for (const [value, [label]] of sorts) form.sort.append(new Option(label, value));
  for (const [value, [label, keeps]] of shows) {
    const kept = everything.filter(keeps).length;
    if (kept || !value) form.show.append(new Option(`${label} (${count(kept)})`, value));
  }

  function change(n) {
    const amount = index.change[n];
    const tone = amount < 0 ? "worse" : amount > 0 ? "better" : "same";
    return el(`span.delta.${tone}`, amount ? `${amount < 0 ? "−" : "+"}${points(Math.abs(amount))}` : "");
  }

  const cut = (text, most) => (text.length > most ? `${text.slice(0, most)}…` : text);

  /** A click copies the address. Where a page may not use the clipboard, the link is followed instead. */
  function linkTo(id) {
    const link = el("a.share", "Copy a link to this sample");
    link.href = `#${new URLSearchParams({ q: id })}`;
    link.addEventListener("click", (event) => {
      if (!navigator.clipboard) return;
      event.preventDefault();
      navigator.clipboard.writeText(link.href).then(
        () => (link.textContent = "Link copied"),
        () => location.assign(link.href),
      );
    });
    return link;
  }

  function row(n, open) {
    const sample = samples[n];
    const { record, baseline } = sample;
    const gist = [cut(record.turns?.[0]?.question ?? "", 80), cut(record.transcript || record.reason, 200)];
    const before = baseline && baseline.score !== record.score && el("span.muted.small", `${points(baseline.score)} →`);
    const result = el("span.result", sample.flaky && el("span.tag.caveat", "flaky"), tags(record), before, chip(record.score), index.change && change(n));
    const summary = el("summary", el("span.id", record.id), el("span.gist", gist.filter(Boolean).join(" → ")), result);
    const node = el("details.row", summary);
    const fill = () => node.open && node.children.length === 1 && node.append(draw(sample, index), linkTo(record.id));
    node.addEventListener("toggle", fill);
    summary.addEventListener("click", () => remember(node.open ? "" : record.id));
    node.dataset.id = record.id;
    node.open = open;
    fill();
    return node;
  }

  let found = [];
  let page = 0;
  /** The id of the sample that the reader opened last. */
  let opened = "";
  let latest = 0;
  /** The filters and the page of the rows that are shown or on their way. */
  let listed = null;
  const pages = () => Math.ceil(found.length / PER_PAGE);

  /** The filters and the page, as the address holds them. */
  function view() {
    const entries = [...new FormData(form), ["page", page && page + 1]];
    return new URLSearchParams(entries.filter(([, value]) => value));
  }

  /** The address of the view with its open sample. The header's links are made to keep both. */
  function address() {
    const state = view();
    if (opened) state.set("open", opened);
    for (const [link, section] of sections) link.href = state.size ? `#${state}&at=${section}` : `#${section}`;
    return `#${String(state) || "samples"}`;
  }

  function remember(id) {
    opened = id;
    history.replaceState(null, "", address());
  }

  /** Runs `choose` for the samples to list. A later call wins over one that still waits for its scripts. */
  async function list(choose) {
    const ticket = ++latest;
    listed = String(view());
    rows.ariaBusy = "true";
    try {
      const chosen = await choose();
      if (ticket !== latest) return;
      found = chosen;
      page = Math.max(0, Math.min(page, pages() - 1));
      const shown = found.slice(page * PER_PAGE, (page + 1) * PER_PAGE);
      await load(shown);
      if (ticket !== latest) return;
      const open = shown.find((n) => samples[n].record.id === opened) ?? shown[0];
      rows.replaceChildren(...(shown.length ? shown.map((n) => row(n, n === open)) : [el("p.absent", "No sample matches.")]));
    } catch (error) {
      rows.replaceChildren(el("p.absent", error.message));
    }
    const about = groups.get(form.in.value)?.about;
    Object.assign(byId("about"), { textContent: about ?? "", hidden: !about });
    byId("found").textContent = `${count(found.length)} of ${count(everything.length)}`;
    byId("position").textContent = `Page ${count(page + 1)} of ${count(pages())}`;
    byId("pager").hidden = pages() < 2;
    byId("previous").disabled = page === 0;
    byId("next").disabled = page + 1 >= pages();
    rows.ariaBusy = "false";
  }

  /** Tells whether a sample is in a dataset, or is behind a figure. */
  function memberOf(key) {
    if (!key) return () => true;
    const group = groups.get(key) ?? { datasets: [index.datasets.indexOf(key)], samples: [] };
    const [datasets, members] = [new Set(group.datasets), new Set(group.samples)];
    return (n) => (members.size ? members.has(n) : datasets.has(index.dataset[n]));
  }

  async function matching() {
    const [, keeps] = shows.get(form.show.value);
    const isMember = memberOf(form.in.value);
    const query = form.q.value.trim();
    const numbers = everything.filter((n) => keeps(n) && isMember(n));
    numbers.sort(sorts.get(form.sort.value)[1]);
    if (!query) return numbers;
    byId("found").textContent = "Searching…";
    return search(numbers, query);
  }

  /** The query that is being typed, and whether its last change took letters away. Null once it is done. */
  let draft = null;
  let typing;

  /** Each change of a filter is a step for the Back button. A query is one step until it is entered, left or erased. */
  function filter(control) {
    [page, opened] = [0, ""];
    const query = form.q.value;
    const continues = control === form.q && draft && (draft.erasing || query.startsWith(draft.query));
    if (String(view()) !== listed) history[continues ? "replaceState" : "pushState"](null, "", address());
    const before = draft?.query ?? new URLSearchParams(listed).get("q") ?? "";
    draft = control === form.q ? { query, erasing: before !== query && before.startsWith(query) } : null;
    return list(matching);
  }

  /** Shows the view that the address holds. */
  async function restore() {
    const state = new URLSearchParams(location.hash.slice(1));
    const key = state.get("in");
    clearTimeout(typing);
    draft = null;
    linkedFigure.remove();
    if (groups.has(key) && !index.datasets.includes(key)) form.in.add(Object.assign(linkedFigure, { text: key, value: key }), 1);
    for (const control of form.elements) {
      control.value = state.get(control.name) ?? "";
      if (control.selectedIndex < 0) control.selectedIndex = 0;
    }
    page = Math.max(0, (parseInt(state.get("page")) || 1) - 1);
    opened = state.get("open") ?? "";
    address();
    const isFirst = listed === null;
    if (String(view()) !== listed || rows.ariaBusy === "true") await list(matching);
    const sample = [...rows.children].find((node) => opened && node.dataset.id === opened);
    if (sample) sample.open = true;
    // The browser has gone to a plain section by itself, but before there were rows above it.
    const section = state.get("at") ?? (isFirst && location.hash.slice(1));
    const target = byId(section) ?? sample ?? (view().size ? byId("samples") : null);
    target?.scrollIntoView();
    (target === sample ? sample.firstChild : target)?.focus({ preventScroll: true });
  }

  async function turn(by) {
    if (rows.ariaBusy === "true" || page + by < 0 || page + by >= pages()) return;
    [page, opened] = [page + by, ""];
    history.pushState(null, "", address());
    await list(() => found);
    rows.querySelector("summary")?.focus({ preventScroll: true });
    byId("samples").scrollIntoView();
  }

  const current = () => document.activeElement.closest(".row") ?? rows.querySelector(".row[open]");

  function step(by) {
    const from = current();
    const to = from ? from[by > 0 ? "nextElementSibling" : "previousElementSibling"] : rows.querySelector(".row");
    if (!to) return turn(by);
    if (from) from.open = false;
    to.open = true;
    players(document).forEach((player) => player.pause());
    remember(to.dataset.id);
    to.firstChild.focus({ preventScroll: true });
    to.scrollIntoView({ block: "start" });
  }

  /** Each press moves on to the sample's next recording, or stops the last one while that plays. */
  function play() {
    const sample = document.activeElement.closest(".example[open]") ?? current();
    if (!sample) return;
    sample.open = true;
    const recordings = players(sample);
    const next = recordings[recordings.indexOf(heard) + 1] ?? (heard?.paused ? recordings[0] : null);
    heard?.pause();
    heard = next;
    if (heard) playFrom(heard, 0);
  }

  /** The recording that was started last. */
  let heard;
  always("play", (player) => player.paused || (heard = player));

  // While one of a player's own buttons has the focus, the page gets no key. The player itself passes them on.
  for (const name of ["play", "pause", "seeked", "volumechange", "ratechange", "pointerout"]) {
    always(name, (target) => {
      if (target !== document.activeElement || !(target instanceof HTMLMediaElement)) return;
      if (name !== "pointerout" && !target.matches(":hover")) return;
      target.blur();
      target.focus({ preventScroll: true, focusVisible: false });
    });
  }

  const keys = new Map([
    ["/", () => form.q.focus()],
    ["j", () => step(1)],
    ["k", () => step(-1)],
    ["p", play],
    ["[", () => turn(-1)],
    ["]", () => turn(1)],
  ]);
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && event.target === form.q) form.q.blur();
    if (event.ctrlKey || event.metaKey || event.target.form || !keys.has(event.key)) return;
    event.preventDefault();
    keys.get(event.key)();
  });

  form.q.addEventListener("focus", () => (draft = null));
  form.addEventListener("input", ({ target }) => {
    clearTimeout(typing);
    rows.ariaBusy = "true";
    typing = setTimeout(filter, target === form.q ? 200 : 0, target);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    clearTimeout(typing);
    filter(form.q).then(() => rows.querySelector("summary")?.focus());
    draft = null;
  });
  document.addEventListener("click", (event) => {
    if (!event.defaultPrevented && event.target.closest("a")?.href === location.href) restore();
  });
  byId("previous").addEventListener("click", () => turn(-1));
  byId("next").addEventListener("click", () => turn(1));
  addEventListener("hashchange", restore);
  restore();
})();
