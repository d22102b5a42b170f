/* Puts the verdict first, and fills each test's row with its sample. pytest-html redraws all rows when one opens. */
(() => {
  const page = JSON.parse(document.getElementById("spokenbench-data").textContent);
  document.getElementById("title")?.after(document.getElementById("spokenbench-verdict"));
  Spokenbench.offerExamples((number) => page.samples[number], page);
  customElements.define(
    "spokenbench-sample",
    class extends HTMLElement {
      connectedCallback() {
        if (this.firstChild || this.closest(".hidden")) return;
        // Drawn when first seen, because a browser allows a page only so many players.
        new IntersectionObserver(
          (entries, observer) => {
            if (!entries.some((entry) => entry.isIntersecting)) return;
            observer.disconnect();
            this.replaceChildren(Spokenbench.draw(page.samples[this.dataset.number], page));
          },
          { rootMargin: "3000px" },
        ).observe(this);
      }
    },
  );

  // pytest-html unescapes the page's address as Latin-1 before it stores a view there. A browser refuses the result
  // for a path with other characters than ASCII, and the table of tests would stay empty.
  window.unescape = (address) => address;

  /** The selector of the row or heading that was used last, since a redraw drops the focus. */
  let used = "";

  /** Makes the new table's rows and headings reachable by Tab, and puts rows that lack the sorted value last. */
  function adopt() {
    const table = document.getElementById("results-table");
    const column = table.querySelector("th:is(.asc, .desc)")?.dataset.columnType;
    table.append(...table.querySelectorAll(`tbody:has(td.col-${column}:empty)`));
    for (const row of table.querySelectorAll(".collapsible")) {
      const cell = row.querySelector(".col-testId");
      if (cell) Object.assign(cell, { role: "button", ariaExpanded: !row.querySelector(".collapsed") });
    }
    for (const control of table.querySelectorAll(".col-testId, th.sortable, .logexpander")) control.tabIndex = 0;
    if (used) table.querySelector(used)?.focus({ preventScroll: true });
    used = "";
  }
  addEventListener("DOMContentLoaded", () => {
    adopt();
    new MutationObserver(adopt).observe(document.body, { childList: true });
  });
  addEventListener("keydown", (event) => {
    if (!["Enter", " "].includes(event.key) || !event.target.matches(".col-testId, th.sortable, .logexpander")) return;
    event.preventDefault();
    event.target.click();
  });
  addEventListener(
    "click",
    ({ target }) => {
      const [row, column] = [target.parentElement?.dataset.id, target.dataset.columnType];
      used = row ? `[data-id="${row}"] .col-testId` : column ? `th[data-column-type="${column}"]` : "";
    },
    true,
  );
})();
