// Building elements. Text only ever enters the page as text nodes.

/** `h("p.note", {title: "…"}, "text", child)`; the attributes may be left out. */
export function h(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const attributes = content[0]?.constructor === Object ? content.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") Object.assign(element.style, value);
    else if (name.startsWith("on")) element[name] = value;
    else if (value) element.setAttribute(name, value);
  }
  return fill(element, content);
}

/** Replaces an element's children. Lists are flattened, and whatever is falsy is left out. */
export function fill(element, ...content) {
  element.replaceChildren(...content.flat(Infinity).filter(Boolean));
  return element;
}

export const byId = (id) => document.getElementById(id);

/** A button that takes the first click of a double click, and not the second. */
export function button(classes, label, act, attributes = {}) {
  const onclick = (event) => event.detail < 2 && act();
  return h(`button${classes}`, { type: "button", onclick, ...attributes }, label);
}

export function isOnScreen(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}
