// Keeps the preview in step with the text, and saves without leaving the page until saving has worked.

const form = document.getElementById("editor");
const text = document.getElementById("content");
const refresh = document.getElementById("refresh");
let latest = 0;
let timer;
let saving = false;
let saved = false;

function tell(message) {
  const notice = Object.assign(document.createElement("div"), { className: "notice bad", textContent: message });
  document.getElementById("notice").replaceChildren(notice);
}

async function send(address, button) {
  const request = ++latest;
  const isPreview = address === refresh.formAction;
  try {
    const response = await fetch(address, { method: "POST", body: new URLSearchParams(new FormData(form, button)) });
    if (response.redirected) {
      saved = true;
      return location.assign(response.url);
    }
    const answer = new DOMParser().parseFromString(await response.text(), "text/html");
    if (request !== latest) return;
    if (!answer.getElementById("notice")) return tell(`${answer.body.textContent} Your text is still here.`);
    for (const part of answer.querySelectorAll("[data-live]")) {
      const shown = document.getElementById(part.id);
      // A warning about someone else's change must outlast the typing that it calls for.
      if (isPreview && part.id === "notice" && !part.childElementCount && shown.querySelector(".warn")) continue;
      if (part.matches("input, textarea")) shown.value = part.value;
      else shown.replaceChildren(...part.childNodes);
    }
  } catch {
    tell("kb web does not answer, so nothing was saved. Your text is still here: copy it, and start kb web again.");
  }
}

refresh.hidden = true;
// The lesson is what people reword, so typing starts there and not in the front matter.
const start = /^---\n[^]*?\n---\n/.exec(text.value)?.[0].length ?? 0;
text.setSelectionRange(start, start);
text.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(() => saving || send(refresh.formAction), 200);
});
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  // With unsaved text, the browser asks before it leaves.
  if (event.key === "Escape" && !event.isComposing && event.target === text) document.getElementById("cancel").click();
});
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (saving) return;
  clearTimeout(timer);
  saving = text.readOnly = true;
  await send(form.action, event.submitter);
  saving = text.readOnly = saved;
  if (!saved) scrollTo(0, 0);
});
addEventListener("beforeunload", (event) => {
  if (!saved && text.value !== text.defaultValue) event.preventDefault();
});
