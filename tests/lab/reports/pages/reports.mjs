// The reports that the tests read.

import { writeFileSync } from "node:fs";
import { fixture, report, springlab } from "./support.mjs";

const SCALAR = ["--backend", "scalar"];

/** The first night of a suite whose baselines have just been accepted. */
export const firstNight = report("first", 1, () => {
  const suite = { name: "nightly", baselines: "kept", scenarios: [fixture("night.lua")] };
  writeFileSync("suite.yaml", JSON.stringify(suite));
  springlab(1, "run", "suite.yaml", "--out", "unaccepted", ...SCALAR);
  springlab(0, "accept", "unaccepted", "--force");
  return ["run", "suite.yaml", ...SCALAR];
});

/** The same suite with a fault on, and with a change far under a baseline's rounding. */
export const faultyNight = report("faulty", 1, () => {
  firstNight();
  return ["run", "suite.yaml", "--fault", "stale-root-history", "--set", "nudge=1e-6", ...SCALAR];
});

export const worse = report("worse", 1, () => ["diff", firstNight().folder, faultyNight().folder]);
export const unchanged = report("unchanged", 0, () => ["diff", firstNight().folder, firstNight().folder]);

export const twoFiles = report("files", 1, () => {
  const simulate = ["simulate", "sound.vrm", "--drive", "sway", "--frames", "60", ...SCALAR];
  springlab(0, ...simulate, "--dump-bones", "a.csv");
  springlab(0, ...simulate, "--dump-bones", "b.csv", "--model", "particle");
  return ["diff", "a.csv", "b.csv"];
});

export const soundAvatar = report("sound", 0, () => ["check", "sound.vrm", ...SCALAR]);
export const avatar = report("inside", 0, () => ["check", "inside.vrm", ...SCALAR]);
export const twoAvatars = report("avatars", 0, () => ["diff", soundAvatar().folder, avatar().folder]);

export const sweep = report("sweep", 1, () => ["run", fixture("sweep.lua"), ...SCALAR]);
export const audit = report("audit", 0, () => {
  return ["audit", "builtin:audit", "--fault", "stale-root-history,colliders-push-roots", ...SCALAR];
});
export const many = report("many", 1, () => ["run", fixture("many.lua"), ...SCALAR]);
export const awkward = report("awkward", 1, () => ["run", fixture("awkward.lua"), ...SCALAR]);
