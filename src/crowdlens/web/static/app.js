// A page has one form, #question, and parts that the server renders from the form's values.
(() => {
  "use strict";

  const form = document.querySelector("#question");
  const uploadForm = document.querySelector("#upload");

  function setStatus(status, text, kind = "") {
    status.className = `status ${kind}`;
    status.replaceChildren(text);
  }

  function showProgress(status, { label, done, total }) {
    const meter = Object.assign(document.createElement("progress"), total && { max: total, value: done });
    meter.ariaLabel = label;
    setStatus(status, label, "working");
    status.append(meter);
  }

  /** Fetch `url`. Throw an Error with the server's `detail` if the status is not 2xx. */
  async function fetchOrThrow(url, options) {
    const response = await fetch(url, options).catch(() => {
      throw new Error("crowdlens is not answering. Is it still running?");
    });
    if (response.ok) return response;
    const { detail } = await response.json().catch(() => ({}));
    throw new Error(detail ?? "crowdlens failed on this. Its terminal has the details.");
  }

  /** The form's non-empty entries. A slider at its default is omitted: the observed rule may vary by week. */
  function getFormEntries() {
    const isDefaultSlider = (name) => {
      const control = form.elements[name];
      return control.type === "range" && Number(control.value) === Number(control.defaultValue);
    };
    return [...new FormData(form)].filter(([name, value]) => value !== "" && !isDefaultSlider(name));
  }

  function buildRequest(url) {
    const headers = { Prefer: "respond-async", "Content-Type": "application/json" };
    if (form.method === "get") return [`${url}?${new URLSearchParams(getFormEntries())}`, { headers }];
    const body = Object.fromEntries(getFormEntries());
    if (body.words) body.words = [body.words];
    const scores = [...form.querySelectorAll("[data-contestant]")].filter((input) => input.value);
    if (scores.length) {
      body.scores = Object.fromEntries(scores.map((input) => [input.dataset.contestant, input.valueAsNumber]));
    }
    return [url, { method: "POST", headers, body: JSON.stringify(body) }];
  }

  /** Replace the content of `container`, animating each bar from its previous width. */
  function replaceContent(container, html) {
    const getBars = () => [...container.querySelectorAll("[data-key]")];
    const previousWidths = new Map(getBars().map((bar) => [bar.dataset.key, getComputedStyle(bar).width]));
    container.innerHTML = html;
    crowdlens.drawAll(container);
    if (matchMedia("(prefers-reduced-motion)").matches) return;
    for (const bar of getBars()) {
      const width = [previousWidths.get(bar.dataset.key) ?? "0px", bar.style.width];
      bar.animate({ width }, { duration: 250, easing: "ease-out" });
    }
  }

  /** Reload `part` until it matches the form, with at most one request in flight. */
  async function refreshPart(part) {
    if (part.ariaBusy === "true") return;
    part.ariaBusy = "true";
    const [status, container] = part.children;
    let request, isPending;
    do {
      request = buildRequest(part.dataset.part);
      isPending = false;
      try {
        const response = await fetchOrThrow(...request);
        isPending = response.status === 202;
        if (isPending) {
          showProgress(status, await response.json());
        } else {
          replaceContent(container, await response.text());
          setStatus(status, container.querySelector("[data-finding]")?.textContent ?? "", "spoken");
        }
      } catch (error) {
        container.replaceChildren();
        setStatus(status, error.message, "error");
      }
    } while (isPending || JSON.stringify(request) !== JSON.stringify(buildRequest(part.dataset.part)));
    part.ariaBusy = "false";
  }

  function refreshParts(selector = "[data-part]:not([data-once] *)") {
    if (!form.checkValidity()) return;
    for (const slider of form.querySelectorAll("[type=range]")) {
      const judges = Math.round(100 * slider.value);
      slider.ariaValueText = slider.previousElementSibling.value = `Judges ${judges}%, fans ${100 - judges}%`;
    }
    if (form.method === "get") history.replaceState(null, "", `?${new URLSearchParams(getFormEntries())}`);
    document.querySelectorAll(selector).forEach(refreshPart);
  }

  function navigateToSelection(select) {
    const selection = { season: form.elements.season.value, [select.name]: select.value };
    const retained = form.method === "get" ? Object.fromEntries(getFormEntries()) : {};
    sessionStorage.focus = select.id;
    location.assign(`?${new URLSearchParams({ ...retained, ...selection })}`);
  }

  function sortTable(heading) {
    const table = heading.closest("table");
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of heading.parentElement.cells) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const getValue = (row) => row.cells[heading.cellIndex].dataset.value;
    const compareRows = (a, b) => sign * (getValue(a) - getValue(b) || getValue(a).localeCompare(getValue(b)));
    table.tBodies[0].append(...[...table.tBodies[0].rows].sort(compareRows));
  }

  if (form) {
    for (const [name, value] of new URLSearchParams(location.search)) {
      const control = form.elements.namedItem(name);
      if (control) control.value = value;
    }
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      refreshParts();
    });
    form.addEventListener("reset", () => setTimeout(refreshParts));
    form.addEventListener("input", ({ target }) => {
      const isComplete = [...target.value.trim()].length === Number(target.dataset.letters);
      if ("jump" in target.dataset) navigateToSelection(target);
      else if (isComplete || ["range", "radio"].includes(target.type)) refreshParts();
    });
    document.addEventListener("click", ({ target }) => {
      if (target.matches("[data-sort]")) sortTable(target.parentElement);
    });
    // On a phone, keep the slider and its result on one screen.
    if (matchMedia("(max-width: 46rem)").matches) form.querySelector("details")?.removeAttribute("open");
    // Restore the focus to the drop-down list that triggered this page load.
    document.getElementById(sessionStorage.focus)?.focus();
    delete sessionStorage.focus;
    if (form.dataset.ask === "now") refreshParts("[data-part]");
    else setStatus(document.querySelector(".status"), "Enter this week's scores, then choose Forecast.");
  }

  uploadForm?.addEventListener("submit", async (event) => {
    event.preventDefault();
    const status = uploadForm.querySelector(".status");
    const { file, rules } = Object.fromEntries(new FormData(uploadForm));
    const limit = Number(uploadForm.dataset.limit);
    try {
      if (file.size > limit) throw new Error(`${file.name} is over the limit of ${limit / 1e6} MB.`);
      showProgress(status, { label: "Reading" });
      const url = `/api/shows?${new URLSearchParams({ name: file.name, rules })}`;
      const show = await (await fetchOrThrow(url, { method: "POST", body: file })).json();
      setStatus(status, "");
      location.assign(`/shows/${show.id}`);
    } catch (error) {
      setStatus(status, error.message, "error");
    }
  });
})();
