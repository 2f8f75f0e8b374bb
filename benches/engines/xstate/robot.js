// The robot in XState, one actor each. benches/suite/src/workloads/robot/engines.rs has the protocol.
import { createInterface } from "node:readline";
import { assign, createActor, setup } from "xstate";

// Every step is rounded to 32 bits, so that the checksum is the one that Rust gives.
const f = Math.fround;
const BIN = { x: 14.5, y: 1.5 };
const CHARGER = { x: 1.5, y: 8.5 };

function distance(from, to) {
  const dx = f(to.x - from.x);
  const dy = f(to.y - from.y);
  return f(Math.sqrt(f(f(dx * dx) + f(dy * dy))));
}

function moveTowards(body, goal, delta) {
  const step = f(3 * delta);
  const far = distance(body, goal);
  const share = f(step / far);
  body.x = far <= step ? goal.x : f(body.x + f(f(goal.x - body.x) * share));
  body.y = far <= step ? goal.y : f(body.y + f(f(goal.y - body.y) * share));
  body.charge = Math.max(f(body.charge - f(3 * delta)), 0);
}

const low = { guard: ({ context }) => context.body.charge < 20, target: "#robot.GoToBattery" };
const near = (goal, target) => ({
  guard: ({ context }) => distance(context.body, goal(context)) <= 0.5,
  target,
});
const drive = (goal) => ({
  actions: ({ context, event }) => moveTowards(context.body, goal(context), event.delta),
});
const waste = (context) => context.waste;

// The body is changed in place, which spares XState a new context on each tick. The signal rides
// on the tick event, which spares it a second event.
const machine = setup({}).createMachine({
  id: "robot",
  context: ({ input }) => ({ body: input, waste: null }),
  initial: "Working",
  states: {
    Working: {
      initial: "Idle",
      states: {
        Resume: { type: "history" },
        Idle: {
          on: {
            tick: [
              low,
              {
                guard: ({ event }) => event.told !== null,
                target: "PickupTrash",
                actions: assign({ waste: ({ event }) => event.told }),
              },
            ],
          },
        },
        PickupTrash: { on: { tick: [low, near(waste, "ThrowTrashAway"), drive(waste)] } },
        ThrowTrashAway: { on: { tick: [low, near(() => BIN, "Idle"), drive(() => BIN)] } },
      },
    },
    GoToBattery: { on: { tick: [near(() => CHARGER, "RechargeBattery"), drive(() => CHARGER)] } },
    RechargeBattery: {
      on: {
        tick: [
          { guard: ({ context }) => context.body.charge >= 100, target: "Working.Resume" },
          {
            actions: ({ context: { body }, event }) => {
              body.charge = Math.min(f(body.charge + f(25 * event.delta)), 100);
            },
          },
        ],
      },
    },
  },
});

const PLACES = ["Idle", "PickupTrash", "ThrowTrashAway", "GoToBattery", "RechargeBattery"];

function checksum(robots) {
  let sum = 0x811c9dc5;
  for (const { actor } of robots) {
    const { value, context } = actor.getSnapshot();
    const floats = Float32Array.of(context.body.x, context.body.y, context.body.charge);
    for (const word of [PLACES.indexOf(value.Working ?? value), ...new Uint32Array(floats.buffer)]) {
      sum = Math.imul(sum ^ word, 0x01000193);
    }
  }
  return sum >>> 0;
}

for await (const line of createInterface({ input: process.stdin })) {
  const numbers = line.split(" ").map(f);
  const [delta, ticksPerSignal, warmUp, frames] = numbers.splice(0, 4);
  const wastes = Array.from({ length: 64 }, () => ({ x: numbers.shift(), y: numbers.shift() }));
  const robots = [];
  for (let at = 0; at < numbers.length; at += 6) {
    const [x, y, charge, told, wasteX, wasteY] = numbers.slice(at, at + 6);
    const actor = createActor(machine, { input: { x, y, charge } }).start();
    robots.push({ actor, told: told ? { x: wasteX, y: wasteY } : null });
  }

  let signals = 0;
  let turn = 0;
  const run = (count) => {
    for (let frame = 0; frame < count; frame++) {
      for (; turn < robots.length; turn += ticksPerSignal) {
        robots[turn].told = wastes[signals++ % wastes.length];
      }
      turn -= robots.length;
      for (const robot of robots) {
        robot.actor.send({ type: "tick", delta, told: robot.told });
        robot.told = null;
      }
    }
  };
  run(warmUp);
  const start = process.hrtime.bigint();
  run(frames);
  console.log(`${process.hrtime.bigint() - start} ${checksum(robots)}`);
}
