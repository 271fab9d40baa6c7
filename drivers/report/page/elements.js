// Makes the page's elements. Users' text enters them only as text nodes.
"use strict";

/** After Back, a browser would restore a control's value without telling the page. */
const UNREMEMBERED = { autocomplete: "off" };

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {object} properties
 * @param {(Node | string)[]} children
 */
function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  made.append(...children);
  return made;
}

/** A part that page.html is known to have. @param {Element} parent @param {string} selector */
function partOf(parent, selector) {
  return /** @type {HTMLElement} */ (parent.querySelector(selector));
}

/** @param {Element} script */
function jsonOf(script) {
  return JSON.parse(script.textContent ?? "");
}

/**
 * Adds a labelled list to choose from, in which an empty value is worded as `all`.
 * @param {Element} parent @param {string} name @param {string[]} values @param {string} all
 */
function addChoice(parent, name, values, all, label = name) {
  const select = element("select", { name, ...UNREMEMBERED }, ...values.map((value) => new Option(value || all, value)));
  parent.append(element("label", {}, label, select));
  return select;
}
