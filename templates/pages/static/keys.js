// Single keys press whatever has a matching `data-key`, in which | separates keys. Every page also works without this file.

// Nobody reads a lesson in less: a key or click that comes sooner was meant for the page before.
const MILLISECONDS_TO_SEE = 350;
const PREFIX = "g";

const singleKeys = document.getElementById("single-keys");
singleKeys.checked = localStorage.getItem("single-keys") !== "off";
singleKeys.addEventListener("change", () => localStorage.setItem("single-keys", singleKeys.checked ? "on" : "off"));

let prefixed = false;
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const menu = [...document.querySelectorAll(":popover-open")].at(-1) ?? null;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step && !event.shiftKey && !event.target.matches("textarea") && moved(menu, step)) return event.preventDefault();
  const typing = event.target.matches("textarea, input:not([type=checkbox])");
  if (typing && event.key === "Escape") event.target.blur();
  if (typing || event.repeat || !singleKeys.checked) return;
  // These arrows scroll a table sideways, or select text.
  if (event.key.startsWith("Arrow") && (event.shiftKey || event.target.closest(".scrolls"))) return;
  const keys = prefixed ? `${PREFIX} ${event.key}` : event.key;
  prefixed = keys === PREFIX;
  const target = [...document.querySelectorAll("[data-key]")].find(
    (each) => each.dataset.key.split("|").includes(keys) && each.closest("[popover]") === menu,
  );
  if (!target) return;
  event.preventDefault();
  // A menu's decision begins with the key that opens it.
  if (target.matches(".decisions [popovertarget]") && isUnseen()) return;
  if (target.matches("input")) target.focus();
  else target.click();
});

// Moves the focus through an open menu or the page's list. Where there is neither, the key scrolls as usual.
function moved(menu, step) {
  const items = menu
    ? [...menu.querySelectorAll("button, a[href], input:not([type=hidden])")]
    : [...document.querySelectorAll("main > .rows a.title, .queue li a")];
  let at = items.indexOf(document.activeElement);
  if (!menu && at < 0 && document.querySelector(".queue")) {
    if (document.documentElement.scrollHeight > innerHeight) return false;
    items[items.findIndex((each) => each.matches("[aria-current]")) + step]?.click();
    return true;
  }
  if (at < 0 && step < 0 && menu) at = items.length;
  items[at + step]?.focus();
  return at + step in items;
}

let shownAt = Infinity;
let sent = false;
const isUnseen = () => performance.now() - shownAt < MILLISECONDS_TO_SEE;
function noteShown() {
  shownAt = Infinity;
  // A page in a background tab gets no frame until it is looked at.
  requestAnimationFrame(() => (shownAt = performance.now()));
}
noteShown();
addEventListener("pageshow", (event) => {
  sent = false;
  if (event.persisted) noteShown();
});
for (const form of document.querySelectorAll("[data-decision]")) {
  form.addEventListener("submit", (event) => {
    if (sent || isUnseen()) event.preventDefault();
    else sent = true;
  });
}

// Reloading shows the same candidate, without the last notice and without sending a form again.
const address = document.querySelector("[data-address]")?.dataset.address;
if (address) history.replaceState(null, "", address + location.hash);

const queue = document.querySelector(".queue");
const current = queue?.querySelector("ol [aria-current]");
if (current) queue.scrollTop = current.offsetTop - queue.clientHeight / 2;
