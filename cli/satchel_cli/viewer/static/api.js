// Talks to `satchel ui`. The token leaves the address bar at once and from then on travels only in a header.

let token = sessionStorage.getItem("token") ?? "";

export async function enter() {
  const offered = location.hash.match(/^#key=([\w-]+)$/)?.[1];
  if (!offered) return;
  history.replaceState(null, "", "/");
  token = offered;
  ({ token } = await ask("enter"));
  sessionStorage.setItem("token", token);
}

export async function ask(route, question = {}) {
  let response;
  try {
    response = await fetch(`/api/${route}`, {
      method: "POST",
      headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
      body: JSON.stringify(question),
      referrerPolicy: "strict-origin", // Under `no-referrer`, some browsers send `Origin: null`.
    });
  } catch {
    throw new Error("The viewer has stopped. Run `satchel ui` again.");
  }
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

// An `ask` whose earlier calls never settle once there is a later one, so a slow answer cannot replace a newer.
export function latestOnly() {
  let latest;
  return (route, question) =>
    new Promise((resolve, reject) => {
      const mine = (latest = ask(route, question));
      const ifLatest = (settle) => (outcome) => mine === latest && settle(outcome);
      mine.then(ifLatest(resolve), ifLatest(reject));
    });
}
