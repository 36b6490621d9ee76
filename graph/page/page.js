"use strict";
// The canvas shows one level at a time: a folder's children, or one symbol's neighbours.
const MOST_DRAWN = 200, MOST_EDGES = 600, MOST_LISTED = 200, MOST_MATCHES = 30, FEW_SYMBOLS = 100, FEW_FILES = 80, LABEL_GAP = 14;
const MARKS = { function: "●", method: "●", type: "◆", call: "→", import: "⇢" };

const nodes = graph.nodes ?? [], calls = graph.calls ?? [], imports = graph.imports ?? [];
const callers = nodes.map(() => []), callees = nodes.map(() => []);
for (const [from, to] of calls) {
  callers[to].push(from);
  callees[from].push(to);
}
const all = nodes.map((_, id) => id);
const pathOf = id => nodes[nodes[id].f].n;
const isFile = id => nodes[id].k === "file";
const baseName = path => path.replace(/\/$/, "").split("/").pop();
const nameOf = id => isFile(id) ? baseName(pathOf(id)) : nodes[id].n;
const byId = id => document.getElementById(id);

// place is "", a folder with its slash, or a file. focus is a node or null.
const view = { place: "", focus: null, hidden: new Set(), hiddenKinds: new Set() };

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function button(text, onclick) {
  return Object.assign(element("button", text), { onclick });
}

function toggle(set, key, ...label) {
  const box = Object.assign(element("input"), { type: "checkbox", checked: !set.has(key) });
  box.onchange = () => {
    if (box.checked) set.delete(key); else set.add(key);
    draw();
  };
  return element("label", box, ...label);
}

function colourOf(path) {
  let hash = 7;
  for (const character of path) hash = (hash * 131 + character.codePointAt(0)) % 9973;
  return `hsl(${Math.round(hash * 137.5) % 360}, 60%, 62%)`;
}

function go(place, focus = null) {
  // A folder with one child has nothing to show.
  while (focus === null && (place === "" || place.endsWith("/"))) {
    const children = new Set(all.filter(id => isFile(id) && pathOf(id).startsWith(place)).map(id => childOf(place, pathOf(id))));
    if (children.size !== 1 || ![...children][0].endsWith("/")) break;
    [place] = children;
  }
  Object.assign(view, { place, focus });
  draw();
}

function jump(id) {
  go(pathOf(id), isFile(id) ? null : id);
}

function childOf(folder, path) {
  const slash = path.indexOf("/", folder.length);
  return slash < 0 ? path : path.slice(0, slash + 1);
}

function listOf(ids, most) {
  const items = ids.slice(0, most).map(id => element("li", button(nameOf(id), () => jump(id)), " ", element("small", `${pathOf(id)}:${nodes[id].l}`)));
  return ids.length > most ? [...items, element("li", `and ${ids.length - most} more`)] : items;
}

// grouping says which drawn node stands for each of the graph's, and which legend entry it falls under.
function grouping() {
  const symbolByFile = id => ({ key: id, entry: pathOf(id) });
  if (view.focus !== null) {
    return new Map([view.focus, ...callers[view.focus], ...callees[view.focus]].map(id => [id, symbolByFile(id)]));
  }
  const isFolder = view.place === "" || view.place.endsWith("/");
  const inside = all.filter(id => isFolder ? pathOf(id).startsWith(view.place) : pathOf(id) === view.place);
  if (!isFolder || inside.length <= FEW_SYMBOLS) return new Map(inside.map(id => [id, symbolByFile(id)]));
  // Few files are drawn as they are, in the colours of their folders.
  const hasFewFiles = inside.filter(isFile).length <= FEW_FILES;
  return new Map(inside.map(id => {
    const child = childOf(view.place, pathOf(id));
    return [id, { key: hasFewFiles ? pathOf(id) : child, entry: child }];
  }));
}

function scene() {
  const groups = grouping(), drawn = new Map(), entries = new Set();
  for (const [id, { key, entry }] of groups) {
    entries.add(entry);
    if (id !== view.focus && (view.hidden.has(entry) || view.hiddenKinds.has(nodes[id].k))) {
      groups.delete(id);
      continue;
    }
    if (!drawn.has(key)) drawn.set(key, { key, entry, symbols: 0, links: 0 });
    drawn.get(key).symbols += isFile(id) ? 0 : 1;
  }
  const edges = new Map();
  for (const [kind, list] of [["call", calls], ["import", imports]]) {
    for (const [from, to] of view.hiddenKinds.has(kind) ? [] : list) {
      const a = drawn.get(groups.get(from)?.key), b = drawn.get(groups.get(to)?.key);
      if (!a || !b || a === b) continue;
      const id = `${a.key}\0${b.key}`;
      if (!edges.has(id)) edges.set(id, { a, b, kind, count: 0 });
      edges.get(id).count++;
      a.links++;
      b.links++;
    }
  }
  const kept = [...drawn.values()].sort((a, b) => b.links + b.symbols / 10 - a.links - a.symbols / 10);
  const shown = new Set(kept.slice(0, MOST_DRAWN));
  const strongest = [...edges.values()].filter(edge => shown.has(edge.a) && shown.has(edge.b)).sort((a, b) => b.count - a.count);
  return { shown: [...shown], edges: strongest.slice(0, Math.min(MOST_EDGES, 3 * shown.size)), entries: [...entries].sort(), total: kept.length, allEdges: edges.size };
}

const network = new vis.Network(byId("canvas"), {}, {
  layout: { randomSeed: 1, improvedLayout: false },
  nodes: { borderWidth: 0, font: { size: 15, color: "#22252a", strokeWidth: 4, strokeColor: "#fff" } },
  edges: { arrows: { to: { enabled: true, scaleFactor: 0.5 } }, color: { color: "#b9bcc2", highlight: "#1758b3", hover: "#1758b3" }, smooth: false },
  interaction: { hover: true },
  physics: { solver: "forceAtlas2Based", forceAtlas2Based: { avoidOverlap: 0.6, springLength: 110, centralGravity: 0.02 }, stabilization: { iterations: 120 } },
});
network.on("stabilizationIterationsDone", () => {
  network.setOptions({ physics: { enabled: false } });
  separateLabels();
  network.fit();
  document.body.dataset.settled = "true";
});
network.on("click", ({ nodes: [key] }) => {
  if (typeof key === "number") jump(key); else if (key !== undefined) go(key.slice(1));
});

// The physics knows only the shapes, and not the labels below them. So each node in turn, from the middle
// outwards, moves to the nearest place on a spiral where it is clear of those before it.
function separateLabels() {
  network.redraw(); // which measures the labels
  const boxes = network.body.nodeIndices.map(id => ({ id, ...network.getPosition(id), ...network.getBoundingBox(id) }));
  const middle = network.getViewPosition(), placed = [];
  const distance = box => Math.hypot(box.x - middle.x, box.y - middle.y);
  const shifted = (box, x, y) => ({ left: box.left + x, right: box.right + x, top: box.top + y, bottom: box.bottom + y });
  const touch = (a, b) => a.left < b.right + LABEL_GAP && b.left < a.right + LABEL_GAP && a.top < b.bottom + LABEL_GAP && b.top < a.bottom + LABEL_GAP;
  for (const box of boxes.sort((a, b) => distance(a) - distance(b))) {
    for (let turn = 0; ; turn += 0.5) {
      const x = 2 * turn * Math.cos(turn), y = 2 * turn * Math.sin(turn), moved = shifted(box, x, y);
      if (placed.some(other => touch(moved, other))) continue;
      placed.push(moved);
      network.moveNode(box.id, box.x + x, box.y + y);
      break;
    }
  }
}

// A path could look like a number, so it gets a prefix.
const drawnId = ({ key }) => typeof key === "number" ? key : `/${key}`;

function drawnNode(group, namesakes) {
  const { key, entry, symbols } = group, common = { id: drawnId(group), color: colourOf(entry) };
  if (typeof key === "number") {
    return { ...common, label: nameOf(key), size: key === view.focus ? 22 : 11, shape: { type: "diamond", file: "square" }[nodes[key].k] ?? "dot" };
  }
  const isFolder = key.endsWith("/");
  // Many folders have an index.ts or an __init__.py, and a test is often named as what it tests.
  const needsFolder = /^(index|__init__|mod|main)\./.test(baseName(key)) || !isFolder && namesakes.get(baseName(key)) > 1;
  const label = needsFolder ? key.slice(view.place.length).split("/").slice(-2).join("/") : baseName(key);
  return { ...common, label: label + (isFolder ? "/" : ""), size: 8 + 3 * Math.log2(1 + symbols), shape: isFolder ? "hexagon" : "square" };
}

function draw() {
  const { shown, edges, entries, total, allEdges } = scene();
  document.body.dataset.settled = String(shown.length === 0);
  const namesakes = new Map();
  for (const { key } of shown) {
    if (typeof key === "string") namesakes.set(baseName(key), (namesakes.get(baseName(key)) ?? 0) + 1);
  }
  network.setOptions({ physics: { enabled: true } });
  network.setData({
    nodes: shown.map(group => drawnNode(group, namesakes)),
    edges: edges.map(({ a, b, kind, count }) => ({ from: drawnId(a), to: drawnId(b), dashes: kind === "import", width: 1 + Math.log10(count) })),
  });

  const trail = [button("All", () => go(""))];
  for (let place = ""; place !== view.place;) {
    const step = place = childOf(place, view.place);
    trail.push(" / ", button(baseName(step), () => go(step)));
  }
  const part = (some, whole, noun) => some < whole ? `Showing the weightiest ${some} of ${whole} ${noun}. ` : "";
  const cut = part(shown.length, total, "nodes") + part(edges.length, allEdges, "edges");
  byId("trail").replaceChildren(...trail, element("small", `\u2003${cut}Click a node to open it.`));

  const id = view.focus;
  byId("details").replaceChildren(...id === null ? [] : [
    element("h3", nodes[id].n), element("p", `${nodes[id].k} in ${pathOf(id)}:${nodes[id].l}`),
    element("h2", `Callers (${callers[id].length})`), element("ul", ...listOf(callers[id], MOST_LISTED)),
    element("h2", `Callees (${callees[id].length})`), element("ul", ...listOf(callees[id], MOST_LISTED)),
  ]);
  byId("legend").replaceChildren(...entries.slice(0, 5 * MOST_LISTED).map(entry => {
    const swatch = Object.assign(element("span"), { className: "swatch" });
    swatch.style.background = colourOf(entry);
    const label = entry.startsWith(view.place) && entry !== view.place ? entry.slice(view.place.length) : entry;
    return element("li", toggle(view.hidden, entry, swatch), button(label, () => go(entry)));
  }));
}

byId("search").oninput = ({ target }) => {
  const wanted = target.value.trim().toLowerCase();
  const found = wanted ? all.filter(id => nodes[id].n.toLowerCase().includes(wanted)) : [];
  byId("matches").replaceChildren(...listOf(found.sort((a, b) => nodes[a].n.length - nodes[b].n.length), MOST_MATCHES));
};
byId("search").onkeydown = ({ key }) => key === "Enter" ? byId("matches").querySelector("button")?.click() : undefined;
byId("kinds").append(...["function", "method", "type", "call", "import"].map(kind => toggle(view.hiddenKinds, kind, `${MARKS[kind]}\u00a0${kind}s `)), "■\u00a0files ⬢\u00a0folders");
const files = all.filter(isFile).length;
byId("totals").textContent = `${(nodes.length - files).toLocaleString("en")} symbols in ${files.toLocaleString("en")} files, ${calls.length.toLocaleString("en")} calls`;
go("");
