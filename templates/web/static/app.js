// Comforts only: every page works without this file.
"use strict";

// A link's token follows the "#", which is never sent. Move it to the form, and out of history.
function signIn(form) {
  const take = () => {
    if (!/^#[0-9a-f]{8}/.test(location.hash)) return;
    form.elements.link.type = "password";
    form.elements.link.value = location.hash.slice(1);
    history.replaceState(null, "", location.pathname);
    if (form.dataset.signIn === "go") form.submit();
  };
  addEventListener("hashchange", take);
  take();
}

// Fetch this page again, less and less often, until the region has nothing pending.
async function poll(region) {
  const content = (element) => element.innerHTML.replace(/name="csrf" value="\w+"/g, "");
  const longest = Number(region.dataset.poll) || 8000;
  for (let wait = 500; region.querySelector("[data-pending]"); wait = Math.min(wait * 1.4, longest)) {
    await new Promise((resume) => setTimeout(resume, wait));
    try {
      const response = await fetch(location.href, { headers: { "X-Poll": "1" } });
      if (response.status >= 400 && response.status < 429) return location.reload();
      const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
      const next = fresh.getElementById(region.id);
      if (next && content(next) !== content(region)) region.replaceChildren(...next.childNodes);
    } catch {
      // The server may be restarting, and its queue survives that.
    }
  }
}

function marking(form) {
  const { score, nothing } = form.elements;
  const items = [...form.querySelectorAll("[name=item]")];
  const keysSwitch = form.querySelector("[data-keys-switch]");
  const keysOn = keysSwitch.querySelector("input");
  let unsaved = false;

  const showSum = () => {
    const ticked = items.filter((item) => item.checked);
    const sum = ticked.reduce((total, item) => total + Number(item.dataset.points), 0);
    const kept = Math.min(Math.max(sum, 0), Number(form.dataset.marking));
    const fromRubric = ticked.length || nothing?.checked ? Number(kept.toFixed(4)) : "-";
    form.querySelector("[data-sum]").textContent = score.value.trim() || fromRubric;
  };
  form.addEventListener("input", ({ target }) => {
    if (target === keysOn) return localStorage.setItem("grader-keys", keysOn.checked ? "on" : "off");
    if (target === nothing) items.forEach((item) => (item.checked = false));
    else if (items.includes(target)) nothing.checked = false;
    unsaved = true;
    showSum();
  });
  form.addEventListener("submit", () => (unsaved = false));
  addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

  document.addEventListener("keydown", (event) => {
    const typing = event.target.matches("textarea, select, input:not([type=checkbox])");
    const command = event.ctrlKey || event.metaKey;
    if (event.key === "Escape" && typing) return event.target.blur();
    if (event.key === "Enter" && !event.isComposing) {
      const free = keysOn.checked && !event.target.matches("a, button, summary, textarea");
      if (!(command ? !event.target.matches("a") : free)) return;
      event.preventDefault();
      if (!event.repeat) form.requestSubmit();
      return;
    }
    if (typing || command || event.altKey || !keysOn.checked || event.repeat) return;
    const control = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
    if (!control) return;
    event.preventDefault();
    control.focus();
    if (control.matches("a, [type=checkbox]")) control.click();
    if (control.target) control.blur();
  });
  keysOn.checked = localStorage.getItem("grader-keys") !== "off";
  keysSwitch.hidden = false;
  showSum();
}

document.addEventListener("change", ({ target }) => {
  const limit = Number(target.form?.dataset.upload);
  if (!limit || !target.files) return;
  const size = [...target.files].reduce((total, file) => total + file.size, 0);
  const mend = target.form.dataset.mend ?? "Clear the notebook's outputs and save it again.";
  const advice = `The limit is ${limit / 2 ** 20} MB. ${mend}`;
  target.setCustomValidity(size > limit ? advice : "");
  target.reportValidity();
});

document.addEventListener("submit", (event) => {
  const button = event.submitter;
  if (button?.dataset.confirm && !confirm(button.dataset.confirm)) return event.preventDefault();
  if (!button?.dataset.busy) return;
  const label = button.textContent;
  const restore = () => Object.assign(button, { disabled: false, textContent: label });
  Object.assign(button, { disabled: true, textContent: button.dataset.busy });
  // A stalled upload must never leave the student without a button.
  setTimeout(restore, 10000);
  addEventListener("pageshow", restore, { once: true });
});

// What is typed in one form outlasts the sending of another, and a confirmation that is declined.
function keepDrafts() {
  if (document.querySelector("[data-unsent]")) return;
  const forms = [...document.querySelectorAll("main form[method=post]:not([data-sign-in])")];
  const value = (field) => (/checkbox|radio/.test(field.type) ? "checked" : "value");
  const fields = new Map();
  for (const form of forms) {
    const hidden = (name) => form.querySelector(`[type=hidden][name=${name}]`)?.value;
    const place = [form.getAttribute("action"), hidden("form"), hidden("key")];
    for (const field of form.querySelectorAll("textarea, select, input:not([type=hidden], [type=file])")) {
      const key = JSON.stringify([...place, field.name, value(field) === "checked" && field.value]);
      fields.set(key, fields.has(key) ? null : { field, given: field[value(field)] });
    }
  }
  const declined = JSON.parse(sessionStorage.getItem("grader-declined"));
  const drafts = JSON.parse(sessionStorage.getItem("grader-drafts")) ?? {};
  sessionStorage.removeItem("grader-drafts");
  sessionStorage.removeItem("grader-declined");
  for (const [key, { given, typed, sent }] of Object.entries(drafts)) {
    const now = fields.get(key);
    // A field that someone has changed meanwhile shows their value, not the draft.
    if (!now || now.given !== given || (sent && !declined)) continue;
    now.field[value(now.field)] = typed;
    now.field.closest("details")?.setAttribute("open", "");
    now.field.dispatchEvent(new Event("input", { bubbles: true }));
  }
  document.addEventListener("submit", ({ target }) => {
    const changed = [...fields].filter(([, each]) => each && each.field[value(each.field)] !== each.given);
    const draft = ({ field, given }) => ({ given, typed: field[value(field)], sent: field.form === target });
    const kept = target.closest("main") ? changed.map(([key, each]) => [key, draft(each)]) : [];
    sessionStorage.setItem("grader-drafts", JSON.stringify(Object.fromEntries(kept)));
  });
}

document.querySelector("[data-unsent] a.button")?.addEventListener("click", () => {
  sessionStorage.setItem("grader-declined", "true");
});
document.querySelectorAll("[data-sign-in]").forEach(signIn);
document.querySelectorAll("[data-poll]").forEach(poll);
document.querySelectorAll("[data-marking]").forEach(marking);
document.querySelectorAll("[data-select]").forEach((field) => field.select());
document.querySelectorAll("[data-own-zone] select").forEach((field) => {
  const own = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if (!field.value && [...field.options].some((option) => option.value === own)) field.value = own;
});
keepDrafts();
