// Asking the service.

let token = "";

export function useToken(secret) {
  token = secret;
}

/** With a `body` it is a POST. An error's `status` is undefined where nothing answered. */
export async function ask(path, { query, body, signal } = {}) {
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const post = body && { method: "POST", body: JSON.stringify(body) };
  if (post) headers["Content-Type"] = "application/json";
  const address = query ? `${path}?${new URLSearchParams(query)}` : path;
  const response = await fetch(address, { headers, signal, ...post }).catch(() => {
    throw new Error("The server is not answering. Check that it is running.");
  });
  if (response.ok) return response.json();
  const { detail } = await response.json().catch(() => ({}));
  const [, field, cause] = /^(?:(\w+): )?(.*)$/s.exec(detail ?? "The server could not answer.");
  const message = cause.charAt(0).toUpperCase() + cause.slice(1);
  throw Object.assign(new Error(message), { status: response.status, field });
}

/** A function that runs `load`, and shows its outcome only if no later call has begun. */
export function latest(load, show, fail) {
  let current;
  return async (...given) => {
    current?.abort();
    const { signal } = (current = new AbortController());
    try {
      const outcome = await load(signal, ...given);
      if (!signal.aborted) show(outcome, ...given);
    } catch (error) {
      if (!signal.aborted) fail(error);
    }
  };
}
