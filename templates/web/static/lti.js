"use strict";

document.querySelector("[data-send]")?.submit();

// An LMS answers each launch once. A second click finds the session that the first one began.
const launch = document.querySelector("[data-then]");
launch?.addEventListener("click", () => setTimeout(() => (launch.href = launch.dataset.then)));

const finish = document.querySelector("[data-registered]");
if (finish) {
  // The message holds nothing, and only a registered LMS can be the parent.
  const close = () => (window.opener ?? window.parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*");
  finish.addEventListener("click", close);
  finish.hidden = false;
}
