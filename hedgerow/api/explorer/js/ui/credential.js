// The dialog that takes a key or a token.

import { credential } from "../api.js";

const dialog = document.getElementById("credential");
const input = dialog.querySelector("input");
const opener = document.getElementById("open-credential");
const forget = document.getElementById("forget-credential");

export function askForCredential() {
  dialog.showModal();
}

export function setUpCredentialDialog(onChange) {
  function showWhetherSet() {
    opener.classList.toggle("set", Boolean(credential.get()));
    forget.hidden = !credential.get();
  }

  function finish() {
    dialog.close();
    showWhetherSet();
    onChange();
  }

  dialog.addEventListener("submit", (event) => {
    event.preventDefault();
    credential.set(input.value.trim());
    finish();
  });
  forget.addEventListener("click", () => {
    credential.forget();
    finish();
  });
  dialog.addEventListener("close", () => (input.value = ""));
  document.getElementById("close-credential").addEventListener("click", () => dialog.close());
  opener.addEventListener("click", askForCredential);
  showWhetherSet();
}
