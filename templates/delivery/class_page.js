"use strict";
// Reads what grader/lms/delivery/class_page.py and differences.py write.
const $ = (selector) => document.querySelector(selector);
const data = JSON.parse($("#data").textContent);
const UNKNOWN = data.codes
  ? "No handout has this code. Check it against the message that you were sent. " +
    "If it is right, ask your tutor for a newer copy of this page."
  : "No handout has this id. Type it exactly as your institution gives it, with any leading " +
    "zeros. If you have just joined the class, ask your tutor for a newer copy of this page.";

function fromBase64(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

function tidy(typed) {
  const text = typed.normalize("NFC").trim().toLowerCase();
  if (!data.codes) return text;
  return text.replace(/[^a-z0-9]/g, "").replace(/o/g, "0").replace(/[il]/g, "1");
}

async function keyFor(typed) {
  const bytes = new TextEncoder().encode(typed);
  const material = await crypto.subtle.importKey("raw", bytes, "PBKDF2", false, ["deriveBits"]);
  const how = { name: "PBKDF2", hash: "SHA-256", salt: fromBase64(data.salt), iterations: data.rounds };
  return crypto.subtle.deriveBits(how, material, 256);
}

async function nameOf(key) {
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", key)).slice(0, 12);
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

async function whyNone(typed) {
  const name = typed && (await nameOf(await keyFor(typed)));
  const label = Object.keys(data.others).find((other) => data.others[other].includes(name));
  return label ? `Your handout is in another of your tutor's files. Open the one for: ${label}.` : UNKNOWN;
}

async function unseal(rawKey, text) {
  const sealed = fromBase64(text);
  const key = await crypto.subtle.importKey("raw", rawKey, "AES-GCM", false, ["decrypt"]);
  const how = { name: "AES-GCM", iv: sealed.slice(0, 12) };
  return new Uint8Array(await crypto.subtle.decrypt(how, key, sealed.subarray(12)));
}

// Browsers take no preset dictionary, so the hint goes in front as an uncompressed block.
async function inflate(packed, hint = new Uint8Array()) {
  const size = hint.length;
  const header = new Uint8Array([0, size & 255, size >> 8, ~size & 255, (~size >> 8) & 255]);
  const stream = new Blob([header, hint, packed]).stream();
  const output = new Response(stream.pipeThrough(new DecompressionStream("deflate-raw")));
  return new Uint8Array(await output.arrayBuffer()).subarray(size);
}

async function handoutFor(typed) {
  if (!typed) return null;
  const key = await keyFor(typed);
  const sealed = data.records[await nameOf(key)];
  if (!sealed) return null;
  const record = await unseal(key, sealed);
  const common = await inflate(await unseal(record.slice(0, 32), data.common));
  const own = await inflate(record.subarray(32), common.subarray(0, data.hint));
  const split = own.indexOf(10);
  const recipe = JSON.parse(new TextDecoder().decode(own.subarray(0, split)));
  const pool = new Blob([common.subarray(data.hint), own.subarray(split + 1)]);
  return Object.entries(recipe).map(([name, spans]) => {
    const pieces = spans.map(([start, length]) => pool.slice(start, start + length));
    return new File(pieces, name, { type: "application/octet-stream" });
  });
}

function offer(file, position) {
  const item = document.createElement("li");
  const link = item.appendChild(document.createElement("a"));
  link.href = URL.createObjectURL(file);
  link.download = file.name;
  link.textContent = `Save ${file.name}`;
  const about = item.appendChild(document.createElement("div"));
  about.className = "soft";
  about.textContent =
    ["The notebook, for Jupyter, Colab or VS Code.", "Or the same worksheet as a Python script."][position] ??
    "Data that the worksheet needs. Keep it in the same folder.";
  return item;
}

async function show(event) {
  event.preventDefault();
  const typed = $("#typed").value.trim();
  $("#found").hidden = true;
  $("#problem").textContent = "";
  try {
    const files = await handoutFor(tidy(typed));
    const problem = files ? "" : await whyNone(tidy(typed));
    if ($("#typed").value.trim() !== typed) return;
    if (!files) {
      $("#problem").textContent = problem;
      return;
    }
    $("#whose").textContent = typed;
    $("#found ul").replaceChildren(...files.map(offer));
    $("#found").hidden = false;
    $("#found h2").focus();
  } catch (error) {
    $("#problem").textContent =
      "This page could not be unpacked. Download it again and open it in a current Chrome, " +
      `Edge, Firefox or Safari. (${error.name})`;
  }
}

$("form").addEventListener("submit", show);
$("#typed").addEventListener("input", () => ($("#found").hidden = true));
$("form").hidden = false;
$("#inactive").hidden = true;
$("#typed").focus();
