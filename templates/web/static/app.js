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

const keysAreOn = () => localStorage.getItem("grader-keys") !== "off";
const isField = (element) => element.matches("textarea, select, input:not([type=checkbox])");

// A key presses the control that names it in data-key.
function shortcuts(event) {
  if (event.key === "Escape" && isField(event.target)) return event.target.blur();
  if (isField(event.target) || event.ctrlKey || event.metaKey || event.altKey) return;
  const control = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  if (!control || !keysAreOn() || event.repeat) return;
  event.preventDefault();
  control.focus();
  if (control.matches("a, [type=checkbox]")) control.click();
  if (control.target) control.blur();
}

function warnUnsaved(form) {
  let unsaved = Boolean(document.querySelector("[role=alert]"));
  document.addEventListener("input", ({ target }) => (unsaved ||= target.form === form && !target.closest("[data-keys-switch]")));
  form.addEventListener("submit", (event) => (unsaved &&= event.defaultPrevented));
  addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
}

// Arrows move among the lines, Enter opens a line's comment, and Enter again leaves it.
function listing(lines) {
  const heads = [...lines.querySelectorAll("summary")];
  heads.slice(1).forEach((head) => (head.tabIndex = -1));
  lines.addEventListener("click", (event) => {
    const line = event.target.closest("summary")?.parentElement;
    if (!line) return;
    event.preventDefault();
    const field = line.querySelector("input");
    line.open = !line.open || Boolean(field.value); // A comment is never hidden.
    if (line.open) field.focus();
  });
  lines.addEventListener("keydown", (event) => {
    const line = event.target.closest("details");
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (isField(event.target)) {
      if (!["Enter", "Escape"].includes(event.key) || event.isComposing || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      event.stopPropagation();
      line.open = Boolean(event.target.value);
      line.querySelector("summary").focus();
    } else if (step) {
      event.preventDefault();
      heads[heads.indexOf(event.target) + step]?.focus();
    } else if (event.key === "Escape") event.target.blur();
  });
}

// A saved comment is a paragraph of the comment, where it can be edited.
function savedComments(form) {
  const { comment } = form.elements;
  const boxes = [...form.querySelectorAll("[name=reuse]")];
  const paragraphs = () => comment.value.split(/\n\s*\n/).map((text) => text.trim()).filter(Boolean);
  const place = (box) => {
    const others = paragraphs().filter((text) => text !== box.value);
    comment.value = [...others, ...(box.checked ? [box.value] : [])].join("\n\n");
  };
  const showTicks = () => boxes.forEach((box) => (box.checked = paragraphs().includes(box.value)));
  for (const box of boxes) {
    box.removeAttribute("name");
    box.addEventListener("input", () => place(box));
    if (box.checked) place(box);
  }
  comment.addEventListener("input", showTicks);
  showTicks();
}

function marking(form) {
  const { score, nothing, comment, lift } = form.elements;
  const items = [...form.querySelectorAll("[name=item]")];
  const [keysSwitch, sum, bareZero, nothingChosen] = ["keys-switch", "sum", "bare-zero", "nothing-chosen"].map(
    (name) => form.querySelector(`[data-${name}]`),
  );
  const keysOn = keysSwitch.querySelector("input");
  // Enter pressed twice must not also save this page, before its marker has read it.
  let readyAt = performance.now() + 700;

  const given = () => {
    const ticked = items.filter((item) => item.checked);
    const total = ticked.reduce((so, item) => so + Number(item.dataset.points), 0);
    const kept = Math.min(Math.max(total, 0), Number(form.dataset.marking));
    return score.value.trim() || (ticked.length || nothing?.checked ? String(Number(kept.toFixed(4))) : "");
  };
  const showSum = () => {
    sum.textContent = (!lift?.checked && sum.dataset.fixed) || given() || "-";
    if (bareZero) bareZero.hidden = given() !== "0" || comment.value.trim() || items.some((item) => item.checked);
  };
  document.addEventListener("input", ({ target }) => {
    if (target === keysOn) return localStorage.setItem("grader-keys", keysOn.checked ? "on" : "off");
    if (target === nothing) items.forEach((item) => (item.checked = false));
    else if (items.includes(target)) nothing.checked = false;
    readyAt = 0;
    nothingChosen.hidden = true;
    showSum();
  });
  form.addEventListener("submit", (event) => {
    nothingChosen.hidden = Boolean(given());
    if (given()) readyAt = performance.now() + 3000;
    else event.preventDefault();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    const free = keysOn.checked && !event.target.matches("a, button, summary, textarea");
    if (!(event.ctrlKey || event.metaKey ? !event.target.matches("a") : free)) return;
    event.preventDefault();
    if (!event.repeat && performance.now() > readyAt) form.requestSubmit();
  });
  keysOn.checked = keysAreOn();
  keysSwitch.hidden = false;
  savedComments(form);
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
    for (const field of form.elements) {
      if (!field.matches("textarea, select, input:not([type=hidden], [type=file])")) continue;
      const key = JSON.stringify([...place, field.id || field.name, value(field) === "checked" && field.value]);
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
document.querySelectorAll("[data-warn-unsaved]").forEach(warnUnsaved);
document.querySelectorAll(".listing").forEach(listing);
document.addEventListener("keydown", shortcuts);
document.querySelectorAll("[data-select]").forEach((field) => field.select());
document.querySelectorAll("[data-own-zone] select").forEach((field) => {
  const own = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if (!field.value && [...field.options].some((option) => option.value === own)) field.value = own;
});
keepDrafts();
