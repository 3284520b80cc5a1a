// A served page: it signs in, keeps itself up to date, and sends the operator's actions.

const { home } = document.documentElement.dataset;
const PAUSE_MS = 1_500;
const PATIENCE_MS = 120_000;
const LOST = "The server is not answering. This page may be out of date.";
/** Each part as it was served, so that only those that change are replaced. */
const served = new Map();
let etag = "";
let requestCount = 0;
let fading;

function say(text, isLasting = false) {
  const said = document.getElementById("said");
  clearTimeout(fading);
  if (said.textContent !== text) said.textContent = text;
  if (!isLasting) fading = setTimeout(() => said.replaceChildren(), 8_000);
}

function send({ headers, ...options }) {
  const authorization = `Bearer ${sessionStorage.token.replace(/[^!-~]/g, "")}`;
  return fetch(location.pathname, { ...options, headers: { ...headers, authorization } });
}

function fillOrigins() {
  for (const place of document.querySelectorAll("[data-origin]"))
    place.textContent = new URL(home, location.href).href.replace(/\/$/, "");
}

/** What is open, typed, scrolled and focused stays so. */
function replace(old, part) {
  const focused = old.contains(document.activeElement) ? document.activeElement : undefined;
  const stops = (root) => [...root.querySelectorAll("a, button, input, summary, [tabindex]")];
  const place = stops(old).indexOf(focused);
  const scrolls = [...old.querySelectorAll(".scroll")].map((each) => [
    each.scrollLeft,
    each.scrollTop,
  ]);
  const kept = [...old.querySelectorAll("summary[id], input[id], tr[id]:target")];
  old.replaceWith(part);
  document.dispatchEvent(new Event("refreshed"));
  for (const before of kept) {
    const now = document.getElementById(before.id);
    if (now?.matches("summary")) now.parentNode.open = before.parentNode.open;
    else if (now?.matches("input")) now.value = before.value;
    else now?.classList.remove("more");
  }
  part.querySelectorAll(".scroll").forEach((each, index) => {
    each.scrollTo(...(scrolls[index] ?? [0, 0]));
  });
  if (!focused) return;
  // A button that has taken another's place must not get its keystroke.
  const next = focused.closest("form") && !focused.id ? undefined : stops(part)[place];
  const again = document.getElementById(focused.id) ?? next;
  again?.focus({ preventScroll: true });
  if (again?.matches("input[id]"))
    again.setSelectionRange(focused.selectionStart, focused.selectionEnd);
}

/** Gives whether the page is now up to date: a part is left alone while text in it is selected. */
function update(page) {
  const fresh = new DOMParser().parseFromString(page, "text/html");
  const parts = [...fresh.querySelectorAll("[data-part]")];
  const isNew = parts.some(({ id }) => !document.getElementById(id));
  const selection = getSelection();
  let isCurrent = true;
  document.title = fresh.title;
  if (isNew) {
    const places = [...fresh.querySelector("main").children].map((part) => part.cloneNode());
    document.querySelector("main").replaceChildren(...places);
    served.clear();
  }
  for (const part of parts) {
    const [old, markup] = [document.getElementById(part.id), part.innerHTML];
    if (served.get(part.id) === markup) continue;
    if (!selection.isCollapsed && old.contains(selection.anchorNode)) {
      isCurrent = false;
      continue;
    }
    served.set(part.id, markup);
    replace(old, part);
  }
  fillOrigins();
  if (isNew && location.hash) document.getElementById(location.hash.slice(1))?.scrollIntoView();
  return isCurrent;
}

async function refresh() {
  if (!sessionStorage.token) return;
  const number = ++requestCount;
  try {
    const headers = etag ? { "if-none-match": etag } : {};
    const response = await send({ headers, signal: AbortSignal.timeout(PATIENCE_MS) });
    const body = await response.text();
    if (number < requestCount) return;
    if (document.getElementById("said").textContent === LOST) say("");
    if (response.ok) etag = update(body) ? response.headers.get("etag") : "";
    else if (response.status !== 304) say(JSON.parse(body).error, response.status !== 401);
    if (response.status !== 401) return;
    sessionStorage.removeItem("token");
    if (!document.getElementById("sign-in")) location.reload();
  } catch {
    say(LOST, true);
  } finally {
    document.body.classList.remove("opening");
  }
}

/** A large run's page is slow to make, so it is asked for less often. */
async function keepFresh() {
  const startMs = performance.now();
  if (!document.hidden || served.size === 0) await refresh();
  setTimeout(keepFresh, Math.max(PAUSE_MS, Math.min(30_000, 5 * (performance.now() - startMs))));
}

async function submit(form) {
  const fields = Object.fromEntries(new FormData(form));
  if (form.id === "sign-in") {
    sessionStorage.token = fields.token;
    say("");
    return refresh();
  }
  const { action, confirm: question } = form.dataset;
  if (form.ariaBusy || (question && !confirm(question))) return;
  form.ariaBusy = "true";
  say("Sending…", true);
  try {
    const headers = { "content-type": "application/json" };
    const body = JSON.stringify({ action, ...fields });
    const { message, error } = await (await send({ method: "POST", headers, body })).json();
    if (!error && action === "steer") document.querySelector("[data-action=steer]")?.reset();
    say(error ? `That was not done: ${error}` : message, Boolean(error));
  } catch {
    say("The server did not answer, so that may not have been done.", true);
  }
  form.ariaBusy = null;
  await refresh();
}

if (home) {
  const address = new URL(location.href);
  if (address.searchParams.has("token")) {
    sessionStorage.token = address.searchParams.get("token");
    history.replaceState(null, "", address.pathname + address.hash);
  }
  if (sessionStorage.token) document.body.classList.add("opening");
  document.addEventListener("submit", (event) => {
    event.preventDefault();
    void submit(event.target);
  });
  void keepFresh();
}
