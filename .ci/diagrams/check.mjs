// node check.mjs TICKSTATE FILE…
// Draws each file's machines with Graphviz and Mermaid. A complaint from either is a failure.

import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import mermaid from "mermaid";

const [tickstate, ...files] = process.argv.slice(2);
const here = dirname(fileURLToPath(import.meta.url));

// Each would end a label, start a command or be read as markup, if it were written as it is.
const HOSTILE = [
  'say "hi"', "it's", "back\\slash \\N \\G \\l \\", "two\nlines", "\nfirst\n\nlast\n", "a\tb",
  "<b>bold</b>", "<script>alert(1)</script>", "<br/>", "</td>", "]]>", "<!-- x", "&amp; &#60; &",
  "#quot; #35; #", "a;b:c::d:::e", "{ } [ ] ( )", "}", "[*]", "[[fork]]", "<<choice>>", "a --> b",
  "-- x", "a -> b", "%% comment", '%%{init: {"theme": "dark"}}%%', "// c /* d", "**bold** *it*",
  "_under_ __score__ snake_case", "`code`", "~~gone~~", "[link](page)", "![image](x)", "# title",
  "1. item", "- item", "+ item", "> quote", "    code", "a\n- b\n===", "$$x^2$$", "fa:fa-user",
  "www.example.com", "me@example.com", "direction LR", "go direction\nTB", "style a fill:#f00;",
  "classDef a fill:#f00;", "x as y", "note left of A", "end note", "State", "Note", "Class", "Default",
  "Node", "Edge", "Graph", "Strict", "Click", "Scale", "Direction", "Constructor", "__proto__",
  "state_1", "root_start", "ﬂ°°60¶ß", "héllo 世界 🤖", "word".repeat(60), "?",
];

function run(program, args, input) {
  const done = spawnSync(program, args, { input, encoding: "utf8", maxBuffer: 1 << 28 });
  if (done.error) throw done.error;
  return done;
}

function output(program, args, input) {
  const { status, stdout, stderr } = run(program, args, input);
  // The command cannot see into a machine that is used from another file, and warns of that.
  const complaints = stderr.replace(/^warning: .* declared elsewhere\n(.+\n)*\n?/gm, "");
  if (status !== 0 || complaints) throw new Error(`${program} ${args.join(" ")}: ${stderr}`);
  return stdout;
}

const renderers = {
  dot: async (source) => output("dot", ["-Tsvg"], source),
  mermaid: async (source) => {
    const { svg, warnings = [] } = await mermaid.render("diagram", source);
    if (warnings.length > 0) throw new Error(JSON.stringify(warnings));
    return svg;
  },
};

// Lines are broken to fit, so spaces do not count.
const squeeze = (text) => text.replace(/\s/g, "");

function visibleText(svg) {
  const named = { lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" };
  const text = [...svg.matchAll(/<text\b[^>]*>(.*?)<\/text>/gs)].map(([, inner]) => inner).join("");
  return squeeze(
    text
      .replace(/<[^>]*>/g, "")
      .replace(/&(?:#(\d+)|(\w+));/g, (_, code, name) => named[name] ?? String.fromCodePoint(code)),
  );
}

let drawn = 0;
let failed = 0;

async function draw(file, machine, picture, expected) {
  for (const [format, render] of Object.entries(renderers)) {
    try {
      const source = output(tickstate, ["diagram", file, "--machine", machine, "--format", format]);
      writeFileSync(join(here, `${picture}.${format}`), source);
      const svg = await render(source);
      writeFileSync(join(here, `${picture}.${format}.svg`), svg);
      const shown = visibleText(svg);
      if (expected && shown.split(squeeze(expected.text)).length - 1 < expected.times) {
        throw new Error(`${JSON.stringify(expected.text)} came out as ${JSON.stringify(shown)}`);
      }
      drawn += 1;
    } catch (error) {
      console.error(`${file}, ${format}: ${error.message}`);
      failed += 1;
    }
  }
}

for (const file of files) {
  const { stdout } = run(tickstate, ["check", "--format", "json", file]);
  const { machines } = JSON.parse(stdout).files[0];
  if (machines.length === 0) throw new Error(`${file} holds no machine: ${stdout}`);
  for (const machine of machines) await draw(file, machine, `${file.replace(/\W/g, "-")}-${machine}`);
}

// The text names a frame, a leaf with lines under its title, a plain leaf, a tag and an event.
for (const [index, text] of HOSTILE.entries()) {
  const file = join(here, "hostile.json");
  const states = {
    First: { states: { [text]: { tags: [text] } }, transitions: [{ event: text, target: "Second" }] },
    Second: { states: { [text]: {} }, transitions: [{ event: "next", target: "Third" }] },
    Third: { states: { [text]: { states: { Inner: {} } } }, transitions: [{ event: text }] },
  };
  writeFileSync(file, JSON.stringify({ start: { state: "First" }, states }));
  await draw(file, "Hostile", `hostile-${index}`, { text, times: 6 });

  // A name that no other state shares may also serve as the state's id.
  const alone = { [text]: { transitions: [{ event: "go", target: "TB" }] }, TB: { final: true } };
  writeFileSync(file, JSON.stringify({ start: { state: text }, states: alone }));
  await draw(file, "Hostile", `hostile-${index}-alone`, { text, times: 1 });
}

console.log(`${drawn} diagrams drawn, ${failed} failed`);
process.exitCode = failed > 0 ? 1 : 0;
