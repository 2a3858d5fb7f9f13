// Takes a list elsewhere, as a file or as a link.

import { announce, button, html } from "../ui/dom.js";

const CONFIRMATION_MS = 2000;

export function sharing(list) {
  const save = (format, text, extension) =>
    button(format, () => download(text, `reading-list.${extension}`), {
      "aria-label": `Export as ${format}`,
      title: `Export as ${format}`,
    });
  return html(
    "div",
    { class: "sharing" },
    html(
      "div",
      { class: "joined" },
      save("BibTeX", list.bibtex, "bib"),
      save("RIS", list.ris, "ris"),
      save("CSV", list.csv, "csv"),
    ),
    button("Share", copyLink, { title: "Copy a link to this list" }),
  );
}

function download(text, name) {
  const href = URL.createObjectURL(new Blob([text]));
  html("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

async function copyLink({ target }) {
  try {
    await navigator.clipboard.writeText(location.href);
  } catch {
    // Browsers keep the clipboard from pages that come over plain HTTP.
    prompt("Copy this link:", location.href);
    return;
  }
  target.textContent = "Copied";
  announce("The link is copied.");
  setTimeout(() => (target.textContent = "Share"), CONFIRMATION_MS);
}
