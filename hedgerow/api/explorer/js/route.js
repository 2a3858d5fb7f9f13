// The page's state lives in the URL's fragment, as `#view?name=value`. So every state can be
// shared, Back undoes a step, and no server or proxy logs what was asked.

export function currentRoute() {
  const [view, ...query] = location.hash.slice(1).split("?");
  return { view, params: new URLSearchParams(query.join("?")) };
}

/** Sets parameters, each to a string, a list of strings or null, and shows the result. */
export function navigate(changes) {
  location.hash = fragmentWith(changes);
}

/** Like `navigate`, but loads nothing and adds no step to the history. */
export function remember(changes) {
  history.replaceState(null, "", fragmentWith(changes));
}

export function addTo(name, value) {
  navigate({ [name]: [...currentRoute().params.getAll(name), value] });
}

export function removeFrom(name, value) {
  navigate({
    [name]: currentRoute()
      .params.getAll(name)
      .filter((other) => other !== value),
  });
}

/** Makes each named field of a form write its parameter. */
export function bindForm(form) {
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("change", ({ target: field }) => {
    if (field.name && field.reportValidity()) navigate({ [field.name]: field.value.trim() });
  });
}

/** Shows the parameters in a form's named fields. Returns their values, defaults included. */
export function fillForm(form, params) {
  for (const field of form.querySelectorAll("[name]")) {
    field.value = params.get(field.name) ?? field.defaultValue ?? field.options[0]?.value;
  }
  return Object.fromEntries(new FormData(form));
}

function fragmentWith(changes) {
  const { view, params } = currentRoute();
  for (const [name, values] of Object.entries(changes)) {
    params.delete(name);
    for (const value of new Set([values].flat())) if (value) params.append(name, value);
  }
  return params.size ? `#${view}?${params}` : `#${view}`;
}
