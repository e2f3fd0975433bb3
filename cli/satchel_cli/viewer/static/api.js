// Talks to `satchel ui`. The token leaves the address bar at once and from then on travels only in a header.

const OTHER_TAB_MILLISECONDS = 1500;
const TOKEN_WANTED = "";

let token = sessionStorage.getItem("token") ?? "";

// A link opened in a new tab gets the token from a tab that has it. Only pages of this origin can hear the channel.
const tabs = new BroadcastChannel("token");
tabs.addEventListener("message", ({ data }) => {
  if (data === TOKEN_WANTED && token) tabs.postMessage(token);
});

export async function enter() {
  const offered = location.hash.match(/^#key=([\w-]+)$/)?.[1];
  if (offered) history.replaceState(null, "", "/");
  else if (token) return;
  token = offered ?? (await fromAnotherTab());
  ({ token } = await ask("enter"));
  sessionStorage.setItem("token", token);
}

function fromAnotherTab() {
  return new Promise((resolve) => {
    tabs.addEventListener("message", ({ data }) => {
      if (data !== TOKEN_WANTED) resolve(data);
    });
    tabs.postMessage(TOKEN_WANTED);
    setTimeout(resolve, OTHER_TAB_MILLISECONDS, "");
  });
}

export async function ask(route, question = {}) {
  let response, answer;
  try {
    response = await fetch(`/api/${route}`, {
      method: "POST",
      headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
      body: JSON.stringify(question),
      referrerPolicy: "strict-origin", // Under `no-referrer`, some browsers send `Origin: null`.
    });
    answer = await response.json();
  } catch {
    throw new Error("The viewer has stopped. Run `satchel ui` again.");
  }
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

// An `ask` whose earlier calls never settle once there is a later one, so a slow answer cannot replace a newer.
// After its `abandon()`, the latest never settles either.
export function latestOnly() {
  let latest;
  const askLatest = (route, question) =>
    new Promise((resolve, reject) => {
      const mine = ask(route, question);
      latest = mine;
      const ifLatest = (settle) => (outcome) => mine === latest && settle(outcome);
      mine.then(ifLatest(resolve), ifLatest(reject));
    });
  askLatest.abandon = () => (latest = null);
  return askLatest;
}
