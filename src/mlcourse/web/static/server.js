// Conveniences only: every page works without this script.
"use strict";

const one = (selector) => document.querySelector(selector);

function signInFromLink(form) {
  const take = () => {
    if (location.hash.length < 2) return;
    form.token.value = location.hash.slice(1);
    history.replaceState(null, "", location.pathname);
    // Somebody else's link must not quietly take over a session.
    if (form.dataset.signedIn) form.querySelector("button").focus();
    else form.submit();
  };
  addEventListener("hashchange", take);
  take();
}

function handIn(form) {
  const button = form.querySelector("button"), problem = form.querySelector("[role=alert]");
  const showTarget = (isOver) => form.classList.toggle("over", isOver);
  form.addEventListener("submit", (event) => {
    const size = [...form.files.files].reduce((sum, file) => sum + file.size, 0);
    if (size > form.dataset.megabytes * 2 ** 20) {
      event.preventDefault();
      problem.textContent = `Nothing was handed in. That is more than the limit of ${form.dataset.megabytes} MB. ` +
        "Clear the notebook's outputs, save it, and hand it in again.";
      form.scrollIntoView();
    } else {
      button.disabled = true;
    }
  });
  addEventListener("pageshow", () => { button.disabled = false; });
  addEventListener("dragover", (event) => { event.preventDefault(); showTarget(true); });
  addEventListener("dragleave", () => showTarget(false));
  addEventListener("drop", (event) => {
    event.preventDefault();
    showTarget(false);
    if (!event.dataTransfer.files.length || button.disabled) return;
    form.files.files = event.dataTransfer.files;
    form.requestSubmit();
  });
}

// By the clock, since a timer stands still while a computer sleeps.
function followLateCost(note) {
  const dueIn = ({ seconds }) => Date.now() + 1000 * (Number(seconds ?? Infinity) + 1);
  let next = dueIn(note.dataset);
  setInterval(async () => {
    if (document.hidden || Date.now() < next) return;
    next = Date.now() + 10000;
    const text = await fetch(note.dataset.source).then((reply) => reply.ok && reply.text()).catch(() => "");
    const fresh = new DOMParser().parseFromString(text || "", "text/html").querySelector("#late-cost");
    if (!fresh) return;
    next = Math.max(next, dueIn(fresh.dataset));
    note.replaceChildren(...fresh.childNodes);
  }, 500);
}

// Less and less often, since a long wait means a busy server.
async function awaitResult(note, wait = 150) {
  try {
    const reply = await fetch(note.dataset.status);
    const { done, ahead } = reply.status === 401 ? { done: true } : await reply.json();
    if (done) return location.reload();
    note.textContent = ahead ? `Waiting for its turn, with ${ahead} ahead of it.` : "Grading…";
  } catch {
    note.textContent = "The server cannot be reached. Your attempt is safe, and this page will keep trying.";
  }
  setTimeout(() => awaitResult(note, Math.min(wait * 1.2, 5000)), wait);
}

// What had the focus has it again afterwards, and what was unfolded stays so.
function renew(part, fresh) {
  const focused = part.contains(document.activeElement) && document.activeElement;
  const sameAs = (one) => one.outerHTML === focused.outerHTML;
  for (const open of part.querySelectorAll("details[id]")) {
    fresh.querySelector(`#${open.id}`)?.toggleAttribute("open", open.open);
  }
  for (const own of part.querySelectorAll("[name=csrf_token], [name=once]")) {
    const twin = fresh.querySelector(`#${own.form.id} [name=${own.name}]`);
    if (twin) twin.value = own.value;
  }
  if (fresh.innerHTML === part.innerHTML) return;
  part.replaceChildren(...fresh.childNodes);
  if (!focused) return;
  const candidates = [...part.querySelectorAll(focused.tagName)];
  const twin = candidates.find(sameAs) ?? candidates.find((one) => one.href && one.href === focused.href);
  (twin ?? part).focus({ preventScroll: true });
}

function keepFresh(follow) {
  setTimeout(async () => {
    if (!document.hidden && follow.checked) {
      const reply = await fetch(follow.dataset.source, { signal: AbortSignal.timeout(20000) }).catch(() => null);
      const text = reply?.ok && await reply.text().catch(() => null);
      one("#stale").hidden = Boolean(text);
      const fresh = new DOMParser().parseFromString(text || "", "text/html");
      for (const part of document.querySelectorAll("[data-live]")) {
        if (fresh.getElementById(part.id)) renew(part, fresh.getElementById(part.id));
      }
    }
    keepFresh(follow);
  }, 3000);
}

function awaitChecks() {
  setTimeout(async () => {
    const reply = await fetch(location.href).catch(() => null);
    if (reply?.status === 401) return location.reload();
    const fresh = reply?.ok && new DOMParser().parseFromString(await reply.text(), "text/html");
    if (!fresh || fresh.querySelector("#checking")) return awaitChecks();
    for (const part of ["#checks-failed", "#checks-found"]) {
      one(part).replaceChildren(...fresh.querySelector(part).childNodes);
    }
  }, 1000);
}

function offerOwnZone(list) {
  const own = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if (!list.value && [...list.options].some((option) => option.value === own)) list.value = own;
}

for (const [selector, start] of Object.entries({
  "#sign-in": signInFromLink, "#hand-in": handIn, "#waiting": awaitResult, "#follow": keepFresh,
  "#late-cost": followLateCost, "select[name=zone]": offerOwnZone,
  "#checking": awaitChecks, "#return": (form) => form.submit(),
})) {
  if (one(selector)) start(one(selector));
}
