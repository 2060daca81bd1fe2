// Keys and a running total for the marking page, which also works without them.
"use strict";

(() => {
  const form = document.querySelector("#mark"), other = form.elements.other;
  const items = [...form.querySelectorAll("[name=item]")];
  let isUnsaved = Boolean(form.dataset.unsaved), isSent = false;

  function showTotal() {
    const ticked = items.filter((item) => item.checked), typed = other.value.trim();
    const sum = ticked.reduce((all, item) => all + Number(item.dataset.points), Number(typed.replace(",", ".")));
    const capped = typed ? sum : Math.min(Math.max(sum, 0), form.dataset.most);
    const mark = ticked.length || typed ? capped : parseFloat(form.dataset.auto);
    form.querySelector("output").value = Number.isNaN(mark) ? "–" : Math.round(mark * 100) / 100;
  }

  function giveNothing() {
    for (const item of items) item.checked = false;
    other.value = "0";
    other.dispatchEvent(new Event("input", { bubbles: true }));
  }

  // By the key's place, since Shift and the layout change which character a digit's key gives.
  function nameOf(event) {
    const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1];
    if (digit) return event.shiftKey ? `Shift+${digit}` : digit;
    return event.key.length === 1 ? event.key.toLowerCase() : event.key;
  }

  addEventListener("keydown", (event) => {
    const target = event.target, name = nameOf(event), withControl = event.ctrlKey || event.metaKey;
    const inBox = target.matches("textarea, input[type=text]");
    if (event.isComposing || form.querySelector("fieldset").disabled && !name.startsWith("Arrow")) return;
    if (name === "Enter" && (withControl || !target.matches("textarea, a, button, summary"))) {
      if (!event.repeat) form.requestSubmit();
    } else if (inBox) {
      if (name !== "Escape") return;
      target.blur();
    } else if (withControl || event.altKey) {
      return;
    } else if (/^\d$/.test(name) && !items.length) {
      other.focus();
      return other.select(); // With no rubric, a digit begins the mark.
    } else if (name === "0") {
      giveNothing();
    } else {
      const control = document.querySelector(`[data-key="${CSS.escape(name)}"]`);
      if (!control) return;
      if (control.matches("a, [type=checkbox]")) control.click();
      else control.focus();
    }
    event.preventDefault();
  });
  form.addEventListener("input", (event) => {
    if (items.includes(event.target) && other.value === "0") other.value = "";
    isUnsaved = true;
    showTotal();
  });
  form.addEventListener("submit", (event) => {
    if (isSent) event.preventDefault();
    isSent = true;
    isUnsaved = false;
  });
  addEventListener("pageshow", () => { isSent = false; });
  form.querySelector("[data-discards]")?.addEventListener("click", () => { isUnsaved = false; });
  addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());
  for (const part of document.querySelectorAll("[data-remembered]")) {
    part.open = (sessionStorage.getItem(part.id) ?? String(part.open)) === "true";
    part.addEventListener("toggle", () => sessionStorage.setItem(part.id, part.open));
  }
  showTotal();
})();
