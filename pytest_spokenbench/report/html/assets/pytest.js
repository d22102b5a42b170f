/* Puts the verdict first, and fills each test's row with its sample. pytest-html redraws all rows when one opens. */
(() => {
  const page = JSON.parse(document.getElementById("spokenbench-data").textContent);
  document.getElementById("title")?.after(document.getElementById("spokenbench-verdict"));
  Spokenbench.offerExamples((number) => ({ record: page.records[number] }), page);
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
            this.replaceChildren(Spokenbench.draw({ record: page.records[this.dataset.number] }, page));
          },
          { rootMargin: "3000px" },
        ).observe(this);
      }
    },
  );
})();
