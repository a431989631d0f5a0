// The page that frames this one: messages both ways, and the token that it hands over.

export const params = new URLSearchParams(location.search);
const framed = parent !== window;
const listed = [location.origin, ...(document.documentElement.dataset.origins ?? "").split(" ")];

/** @param {string} origin */
const allowed = (origin) =>
  listed.some((pattern) => {
    const source = pattern.replace(/[^\w*]/g, "\\$&").replace(/\\:\*$/, "(:\\d+)?");
    return origin && RegExp(`^${source.replaceAll("*", ".+")}$`).test(origin);
  });

const claimed = [
  params.get("origin"),
  location.ancestorOrigins?.[0],
  document.referrer.split("/", 3).join("/"),
];
const hostOrigin = claimed.find((origin) => origin && allowed(origin));

/** @param {string} name @param {object} [fields] */
export function tell(name, fields) {
  if (framed && hostOrigin) parent.postMessage({ ...fields, type: `confiqure:${name}` }, hostOrigin);
}

/** @param {string} name @param {(fields: any) => unknown} listener */
export function hear(name, listener) {
  addEventListener("message", ({ source, origin, data }) => {
    if (source === parent && origin === hostOrigin && data?.type === `confiqure:${name}`) listener(data);
  });
}

/** Takes `?t=` out of the address bar. A page of its own keeps it for the tab, to survive a reload. */
function takeToken() {
  const given = params.get("t") ?? "";
  params.delete("t");
  if (given) history.replaceState(null, "", `${location.pathname}?${params}`.replace(/\?$/, ""));
  try {
    return framed
      ? given
      : (sessionStorage[location.pathname] = given || sessionStorage[location.pathname] || "");
  } catch {
    return given;
  }
}

/** What the loader sent. A courier frame is hidden, and only delivers the results of `running` calls. */
export const loader = { token: takeToken(), running: /** @type {string[]} */ ([]), courier: false };

/** @type {Promise<boolean> | undefined} */
let waiting;
/** @type {(arrived: boolean) => void} */
let settle = () => {};

hear("token-refresh", (fields) => {
  Object.assign(loader, fields);
  settle(true);
});
hear("token-refresh-failed", () => settle(false));

/** Whether a new token came. Requests that fail together share one refresh. */
export function nextToken() {
  if (!framed || !hostOrigin) return Promise.resolve(false);
  return (waiting ??= new Promise((resolve) => {
    const timer = setTimeout(() => settle(false), 15000);
    settle = (arrived) => {
      clearTimeout(timer);
      waiting = undefined;
      resolve(arrived);
    };
    if (loader.token) tell("token-expired");
  }));
}
