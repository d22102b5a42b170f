"use strict";
/* The control that gives a sample's `spokenbench correct` command. A page cannot run it, so it is there to be copied. */
const SpokenbenchCorrection = (() => {
  /** For a POSIX shell, in which nothing between single quotes has a meaning. */
  const quoted = (text) => `'${text.replaceAll("'", `'\\''`)}'`;

  /** `command` ends in the score that is suggested, and `el` is that of sample.js. */
  function draw({ command, option, refusal }, el) {
    const node = el("details.correct", el("summary", "Correct this score"));
    if (!command) {
      node.append(el("p.absent", refusal));
      return node;
    }
    const [, start, suggested] = command.match(/^(.*) --score=(\S+)$/s);
    const score = Object.assign(el("input"), { type: "number", min: 0, max: 100, step: "any", required: true, value: suggested });
    const why = Object.assign(el("input"), { type: "text", placeholder: "Optional" });
    const [shown, copy] = [el("pre"), el("button")];
    function update() {
      const reason = why.value.trim();
      // The command refuses a score up to 10 as another scale's.
      copy.disabled = !score.validity.valid || (score.valueAsNumber > 0 && score.valueAsNumber <= 10);
      copy.textContent = "Copy the command";
      const whole = `${start}${option} --score=${score.valueAsNumber}${reason && ` --why=${quoted(reason)}`}`;
      shown.textContent = copy.disabled ? "Give 0 for a wrong reply, 100 for a right one, or a score between 10 and 100." : whole;
    }
    const form = el("form", el("label", "Score", score), el("label.reason", "Reason", why), copy);
    form.addEventListener("input", update);
    form.addEventListener("submit", async (event) => {
      event.preventDefault();
      try {
        await navigator.clipboard.writeText(shown.textContent);
        copy.textContent = "Copied";
      } catch {
        // A page that is served without HTTPS may not use the clipboard.
        getSelection().selectAllChildren(shown);
        copy.textContent = "Selected: copy it now";
      }
    });
    update();
    node.append(form, shown);
    return node;
  }

  return { draw };
})();
