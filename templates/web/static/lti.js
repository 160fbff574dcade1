"use strict";

document.querySelector("[data-send]")?.submit();

const finish = document.querySelector("[data-registered]");
if (finish) {
  // The message holds nothing, and only a registered LMS can be the parent.
  const close = () => (window.opener ?? window.parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*");
  finish.addEventListener("click", close);
  finish.hidden = false;
}
