// The OpenAPI description as a page, on which each route can be tried.

import { ask, useToken } from "./api.js";
import { $, el, fill } from "./dom.js";

const BOUNDS = { minimum: "≥", exclusiveMinimum: ">", maximum: "≤", maxItems: "at most" };

const prose = (text = "") =>
  text.split("`").map((part, at) => (at % 2 ? el("code", {}, part) : part));

function typeOf(schema) {
  if (schema.$ref) return schema.$ref.split("/").at(-1);
  if (schema.anyOf)
    return schema.anyOf
      .map(typeOf)
      .filter((x) => x !== "null")
      .join(" or ");
  if (schema.enum || schema.const)
    return (schema.enum ?? [schema.const]).map((x) => `"${x}"`).join(" or ");
  if (schema.prefixItems) return `[${schema.prefixItems.map(typeOf).join(", ")}]`;
  const name = schema.items
    ? `list of ${typeOf(schema.items)}`
    : (schema.format ?? [schema.type].flat()[0]);
  const bounds = Object.keys(BOUNDS)
    .filter((key) => key in schema)
    .map((key) => `${BOUNDS[key]} ${schema[key]}`);
  return bounds.length ? `${name} (${bounds.join(", ")})` : name;
}

function fields({ properties, required = [] }) {
  const row = ([name, schema]) =>
    el(
      "tr",
      {},
      el("th", {}, el("code", {}, name), required.includes(name) && el("small", {}, " required")),
      el("td", {}, typeOf(schema)),
      el("td", {}, prose(schema.description)),
    );
  return el("table", {}, Object.entries(properties).map(row));
}

function trial(path, { parameters = [] }, example) {
  const output = el("pre", { role: "status" });
  const body = example && el("textarea", { "aria-label": "Body", value: JSON.stringify(example) });
  const inputs = parameters.map(({ name, required }) => el("input", { name, required }));
  const send = () => {
    useToken($("token").value.trim());
    const query = Object.fromEntries(inputs.filter((x) => x.value).map((x) => [x.name, x.value]));
    const address = path.slice(1).replace(/{(\w+)}/, (_, name) => encodeURIComponent(query[name]));
    return ask(address, { query, body: body && JSON.parse(body.value) });
  };
  const onsubmit = async (event) => {
    event.preventDefault();
    try {
      fill(output, JSON.stringify(await send(), null, 2));
    } catch ({ status, field, message }) {
      fill(output, [status, field, message].filter(Boolean).join(": "));
    }
  };
  const labelled = inputs.map((input) => el("label", {}, input.name, input));
  return el("form", { onsubmit }, labelled, body, el("button.primary", {}, "Send"), output);
}

const fold = (title, ...content) => el("details.panel", {}, el("summary", {}, title), content);

function render({ info, paths, components: { schemas } }) {
  const route = (path, method, operation) => {
    const { schema, example } = operation.requestBody?.content["application/json"] ?? {};
    const title = [el("b", {}, `${method.toUpperCase()} ${path}`), prose(operation.description)];
    return fold(title, schema && fields(schemas[typeOf(schema)]), trial(path, operation, example));
  };
  fill($("summary"), prose(info.description));
  fill(
    $("routes"),
    Object.entries(paths).map(([path, methods]) =>
      Object.entries(methods).map((each) => route(path, ...each)),
    ),
  );
  fill(
    $("shapes"),
    Object.entries(schemas).map(([name, schema]) => fold(el("b", {}, name), fields(schema))),
  );
}

ask("openapi.json").then(render, (error) => fill($("summary"), error.message));
