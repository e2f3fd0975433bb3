// What every view needs to know of this profile.

import { ask } from "./api.js";

export const profile = { can: [], spaces: [] };

export const can = (capability) => profile.can.includes(capability);

export const spaceTitle = (name) =>
  profile.spaces.find((space) => space.name === name)?.title ?? name.replace(`${profile.space}/`, "");

export async function loadProfile() {
  Object.assign(profile, await ask("profile"));
}

export async function loadSpaces() {
  Object.assign(profile, await ask("spaces"));
}
