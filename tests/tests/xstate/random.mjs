// Draws random charts, runs them in XState, and writes what it did as cases for `corpus.rs`.
//
//     node random.mjs XSTATE_FOLDER OUT_FOLDER [COUNT] [SEED]
//
// XSTATE_FOLDER is where `npm install xstate@5` was run.

import { mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";

const [installed, out, count = "200", seed = "1"] = process.argv.slice(2);
if (!out) {
  console.error("usage: node random.mjs XSTATE_FOLDER OUT_FOLDER [COUNT] [SEED]");
  process.exit(2);
}
const xstate = createRequire(join(resolve(installed), "package.json"))("xstate");

const GUARDS = ["g0", "g1", "g2", "g3"];
const EVENTS = ["a", "b", "c", "x", "x.y", "x.z"];
const WILDCARDS = ["*", "x.*", "x.y.*"];
const STEPS = 30;

let bits = Number(seed);
function random() {
  bits = (bits + 0x6d2b79f5) | 0;
  let t = Math.imul(bits ^ (bits >>> 15), 1 | bits);
  t = (t + Math.imul(t ^ (t >>> 7), 61 | t)) ^ t;
  return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32;
}
const chance = (p) => random() < p;
const below = (n) => Math.floor(random() * n);
const pick = (list) => list[below(list.length)];
const some = (n, make) => Array.from({ length: n }, make);

function drawChart() {
  const nodes = [];
  const add = (parent, type) => {
    const id = `s${nodes.length}`;
    const node = { id, parent, type, children: [], config: { id } };
    if (type !== "atomic" && type !== "compound") node.config.type = type;
    if (parent) (parent.config.states ??= {})[id] = node.config;
    if (type !== "history") parent?.children.push(node);
    nodes.push(node);
    return node;
  };
  const inside = (node) => node.children.flatMap((child) => [child, ...inside(child)]);
  const grow = (node, depth) => {
    for (let at = 0, n = 2 + below(2); at < n; at++) {
      const region = node.type === "parallel";
      if (depth < 3 && nodes.length < 11 && chance(region ? 0.85 : 0.4)) {
        grow(add(node, chance(region ? 0.1 : 0.4) ? "parallel" : "compound"), depth + 1);
      } else {
        add(node, at > 0 && chance(depth ? 0.4 : 0.08) ? "final" : "atomic");
      }
    }
    if (node.type === "compound") node.config.initial = pick(node.children.slice(0, 2)).id;
    if (depth > 0 && chance(0.4)) {
      const history = add(node, "history");
      history.config.history = pick(["shallow", "deep"]);
      if (chance(0.5)) {
        history.config.target = `#${pick(inside(node)).id}`;
        if (node.type === "compound" && chance(0.3)) node.config.initial = history.id;
      }
    }
  };
  grow(add(null, chance(0.2) ? "parallel" : "compound"), 0);

  const states = nodes.filter((node) => node.type !== "history");
  const raise = () => ({ type: "xstate.raise", params: { event: { type: pick(EVENTS) } } });
  const actions = (name) => (chance(0.05) ? [name, raise()] : [name]);
  const guard = () =>
    chance(0.15) ? { type: "stateIn", params: { stateValue: `#${pick(states.slice(1)).id}` } } : pick(GUARDS);
  let transitions = 0;
  const transition = (source, guarded) => {
    const made = { actions: actions(`t${transitions++}`) };
    if (guarded) made.guard = guard();
    if (chance(0.12)) return made;
    const near = nodes.filter((node) => node.parent === source.parent);
    const target = chance(0.1) ? source : pick(chance(0.55) ? near : nodes);
    made.target = `#${target.id}`;
    if (target.type === "parallel" && chance(0.5)) {
      made.target = target.children.slice(0, 2).map((region) => `#${pick([region, ...inside(region)]).id}`);
    }
    if (chance(0.25)) made.reenter = true;
    return made;
  };
  const candidates = (source) => [
    ...some(below(1.4), () => transition(source, true)),
    transition(source, chance(0.25)),
  ];
  for (const node of states) {
    const config = node.config;
    config.entry = actions(`enter_${node.id}`);
    config.exit = actions(`exit_${node.id}`);
    if (node.type === "final" && chance(0.7)) continue;
    const handlers = some(below(2.5) + (node.children.length ? 0 : 1), () => [
      pick(chance(0.12) ? WILDCARDS : EVENTS),
      candidates(node),
    ]);
    config.on = Object.fromEntries(handlers);
    if (chance(0.25)) {
      config.after = Object.fromEntries(some(1 + below(1.5), () => [10 * (1 + below(30)), candidates(node)]));
    }
    if (chance(0.14)) config.always = transition(node, chance(0.9));
    if (node.parent && inside(node).some((inner) => inner.type === "final") && chance(0.7)) {
      config.onDone = candidates(node);
    }
  }
  return nodes[0].config;
}

const isLeaf = (node) => node.type === "atomic" || node.type === "final";
const upwards = (node) => (node ? [node, ...upwards(node.parent)] : []);

// The last three differences in docs/xstate.md. A case ends before the step that meets one.
function difference(before, taken, holds) {
  if (taken[0]?.eventType === "") {
    const enabled = (leaf) =>
      upwards(leaf).flatMap((node) => node.always ?? []).find(({ guard }) => holds(guard, before));
    const chosen = (leaves) => [...new Set(leaves.map(enabled))].filter(Boolean);
    const leaves = before._nodes.filter(isLeaf);
    const written = chosen([...leaves].sort((a, b) => a.order - b.order));
    if (chosen(leaves).some((one, at) => one !== written[at])) return "order of always";
  }
  for (const { source, target, reenter } of taken) {
    const root = source.machine.root;
    const restarts = source !== root && target?.includes(root) && !reenter;
    if (restarts && (root.after.length || taken.length > 1)) return "restart";
    for (const history of (target ?? []).filter((node) => node.type === "history")) {
      const owner = history.parent;
      if (!upwards(source).includes(owner) || (source === owner && reenter)) continue;
      const written = history.config.target && history.machine.getStateNodeById(history.config.target);
      const restored = before.historyValue[history.id] ?? [written ?? owner.initial.target[0] ?? owner];
      const branch = upwards(source).find((node) => node.parent === owner);
      const within = (node) => upwards(node).includes(branch);
      if (restored.some((node) => node === owner || node.type === "history") || restored.every(within)) {
        return "history from inside";
      }
    }
  }
}

// XState reads no built-in action or guard from JSON, so they are swapped for its own.
function revive(key, value) {
  if (value?.type === "xstate.raise") return xstate.raise(value.params.event);
  if (value?.type === "stateIn") return xstate.stateIn(value.params.stateValue);
  return value;
}

function record(machine) {
  let [trace, open, before, ended] = [[], 0, undefined, undefined];
  const holds = (guard, snapshot) =>
    typeof guard === "function"
      ? snapshot._nodes.some((node) => `#${node.id}` === guard.stateValue)
      : !guard || ((open >> GUARDS.indexOf(guard)) & 1) === 1;
  const text = JSON.stringify(machine);
  const names = text.match(/(?<=")(enter_s|exit_s|t)\d+(?=")/g);
  const logic = xstate.createMachine(
    { ...JSON.parse(text, revive), options: { maxIterations: 20 } },
    {
      actions: Object.fromEntries(names.map((name) => [name, () => trace.push(name)])),
      guards: Object.fromEntries(GUARDS.map((name) => [name, () => holds(name)])),
    },
  );
  const inspect = ({ type, snapshot, _transitions }) => {
    if (type !== "@xstate.microstep") return;
    ended ??= difference(before, _transitions, holds);
    before = snapshot;
  };
  // The first microstep is not inspected, and enters the initial states in written order.
  try {
    before = xstate.getInitialMicrosteps(logic)[0][0];
  } catch {
    return undefined;
  }
  const clock = new xstate.SimulatedClock();
  const actor = xstate.createActor(logic, { clock, inspect });
  actor.subscribe({ error() {} });
  actor.start();

  const observe = () => {
    const snapshot = actor.getSnapshot();
    if (snapshot.status === "error") ended = "endless loop";
    const expect = snapshot._nodes.filter(isLeaf).map((node) => node.id).sort();
    return { expect, trace: trace.splice(0), finished: snapshot.status === "done" };
  };
  const first = observe();
  const steps = [];
  while (!ended && steps.length < STEPS && actor.getSnapshot().status === "active") {
    const step = chance(0.3) ? { tick: 10 * below(chance(0.3) ? 40 : 12) } : { event: pick([...EVENTS, "x.y.w"]) };
    if (step.event) {
      // A name that the chart cannot take has no variant, so it cannot be sent.
      if (!logic.events.some((key) => key === step.event || matches(key, step.event))) {
        continue;
      }
      open = below(1 << GUARDS.length);
      actor.send({ type: step.event });
    } else {
      clock.increment(step.tick);
    }
    const seen = observe();
    if (!ended) steps.push({ ...step, open, ...seen });
  }
  if (ended === "endless loop" || steps.length < 3) return undefined;
  return { machine, guards: GUARDS, initial: first.expect, initial_trace: first.trace, steps, ended };
}

function matches(key, event) {
  return key === "*" || (key.endsWith(".*") && `${event}.`.startsWith(key.slice(0, -1)));
}

mkdirSync(join(out, "scxml"), { recursive: true });
const tally = { whole: 0, steps: 0, actions: 0 };
for (let written = 0; tally.whole < Number(count); ) {
  const found = record(drawChart());
  if (!found) continue;
  const end = found.ended ?? "whole";
  tally[end] = (tally[end] ?? 0) + 1;
  tally.steps += found.steps.length;
  tally.actions += found.steps.reduce((sum, step) => sum + step.trace.length, 0);
  writeFileSync(join(out, "scxml", `random${written++}.json`), JSON.stringify(found, null, 1));
}
console.log(tally);
