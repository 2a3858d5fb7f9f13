// The loading and error states that all views share.

import { ApiError, request } from "../api.js";
import { askForCredential } from "./credential.js";
import { announce, button, html } from "./dom.js";
import { message } from "./widgets.js";

const HEADINGS = {
  UNAUTHENTICATED: "A key or token is needed",
  FORBIDDEN: "This needs more access",
  UNREACHABLE: "The server does not answer",
  NOT_READY: "There is nothing to show yet",
  NOT_FOUND: "That was not found",
  BAD_INPUT: "That request cannot be answered",
  LIMIT_EXCEEDED: "That is too much to ask at once",
};

/**
 * Returns `load(build)`, which fills the section's answer with the element that `build(ask)`
 * resolves to. `ask` is `request`, except that the next load cancels it, so a slow answer never
 * replaces a newer one.
 */
export function createLoader(section) {
  const answer = section.querySelector(".answer");
  let latest;

  return async function load(build) {
    latest?.abort();
    const { signal } = (latest = new AbortController());
    answer.ariaBusy = "true";
    announce("Loading");

    const content = await build((query, variables) => request(query, variables, signal)).catch(
      (error) => failure(error, () => load(build)),
    );
    if (signal.aborted) return;

    const hadFocus = answer.contains(document.activeElement);
    content.tabIndex = -1;
    answer.replaceChildren(content);
    answer.ariaBusy = "false";
    announce(answer.querySelector("h2").textContent);
    if (hadFocus) content.focus({ preventScroll: true });
  };
}

export function failure(error, retry) {
  if (!(error instanceof ApiError)) reportError(error);
  const remedy = ["UNAUTHENTICATED", "FORBIDDEN"].includes(error.code)
    ? button("Enter a key or token", askForCredential, { class: "primary" })
    : button("Try again", retry);
  const heading = HEADINGS[error.code] ?? "Something went wrong";
  return html("div", { class: "failure", role: "alert" }, message(heading, error.message, remedy));
}
