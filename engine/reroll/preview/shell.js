// Keeps the page in step with the server's events, changing only the nodes that differ.

const PDF_LABELS = { ready: "PDF", coming: "PDF (on its way)", failed: "No PDF" };

// Outside the body and in a shadow root, so that neither the report nor its styles touch it.
const host = document.createElement("reroll-preview");
const panel = host.attachShadow({ mode: "open" });
panel.append(document.querySelector("template").content);
document.documentElement.append(host);

let updates = Promise.resolve(); // each waits for the one before
let events;
listen();

// A browser allows six connections to a server, so a tab that is out of sight gives up its own.
document.addEventListener("visibilitychange", () => (document.hidden ? events.close() : listen()));

function listen() {
  events?.close();
  events = new EventSource("events");
  events.onmessage = (event) => queue(() => show(JSON.parse(event.data)));
  events.onerror = () => queue(showStopped);
}

function queue(update) {
  updates = updates.then(update).catch(console.error);
}

async function show(view) {
  if (view.page) await showPage(view.page);
  showStatus(view.building ? "Building…" : "", view.pdf);
  const error = panel.querySelector("#error");
  error.textContent = view.error;
  error.hidden = !view.error;
  panel.querySelector("#warnings pre").textContent = view.warnings.join("\n");
  panel.querySelector("#warnings").hidden = view.warnings.length === 0;
}

function showStopped() {
  showStatus("The preview has stopped", "failed");
}

function showStatus(status, pdf) {
  panel.querySelector("#status").textContent = status;
  const link = panel.querySelector("#pdf");
  link.textContent = PDF_LABELS[pdf];
  if (pdf === "failed") link.removeAttribute("href");
  else link.href = "pdf";
}

async function showPage(html) {
  const fresh = new DOMParser().parseFromString(html, "text/html");
  keepAddressSecret(fresh);
  await loadNewImages(fresh);
  const isFirst = !document.body.querySelector(":not(template)");
  const landmarks = landmarksInView();
  copyAttributes(document.documentElement, fresh.documentElement);
  patch(document.head, fresh.head);
  patch(document.body, fresh.body);
  returnTo(landmarks);
  if (isFirst) document.getElementById(location.hash.slice(1))?.scrollIntoView();
}

// The server asks the browser to send no Referer, and a page could ask it otherwise.
function keepAddressSecret(fresh) {
  for (const meta of fresh.querySelectorAll("meta[name=referrer i]")) meta.remove();
  for (const element of fresh.querySelectorAll("[referrerpolicy]")) element.removeAttribute("referrerpolicy");
}

// An image that arrived after the text would push it about.
function loadNewImages(fresh) {
  const known = new Set([...document.images].map((image) => image.getAttribute("src")));
  const loading = [];
  for (const image of fresh.images) {
    const address = image.getAttribute("src");
    if (address?.startsWith("by-content/") && !known.has(address)) {
      known.add(address);
      loading.push(new Promise((done) => {
        Object.assign(new Image(), { onload: done, onerror: done, src: address });
      }));
    }
  }
  return Promise.all(loading);
}

function landmarksInView() {
  const landmarks = [];
  if (scrollY === 0) return landmarks;
  for (const element of document.querySelectorAll("p, h1, h2, h3, li, tr, figure, pre, .code")) {
    const { top, bottom } = element.getBoundingClientRect();
    if (bottom > 0 && top < innerHeight) landmarks.push({ element, top, text: element.textContent });
  }
  return landmarks;
}

// The first block in view that has not changed stays where it was on the screen.
function returnTo(landmarks) {
  const kept = landmarks.find(({ element, text }) => element.isConnected && element.textContent === text);
  if (kept) scrollBy(0, kept.element.getBoundingClientRect().top - kept.top);
}

function patch(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  copyAttributes(old, fresh);
  const wanted = matchChildren(old, fresh);
  const staying = new Set(wanted);
  for (const child of [...old.childNodes]) {
    if (!staying.has(child)) child.remove();
  }
  let next = old.firstChild;
  for (const child of wanted) {
    if (child === next) next = next.nextSibling;
    else old.insertBefore(child, next);
  }
}

// For each fresh child: an old one that equals it, or an old one of its kind once patched, or itself.
function matchChildren(old, fresh) {
  const children = [...fresh.childNodes];
  const byContent = Map.groupBy(old.children, (child) => child.outerHTML);
  const equals = children.map((child) => byContent.get(child.outerHTML)?.shift());
  const byKind = Map.groupBy([...byContent.values()].flat(), kindOf);
  return children.map((child, index) => {
    if (equals[index]) return equals[index];
    const similar = byKind.get(kindOf(child))?.shift();
    if (similar) patch(similar, child);
    return similar ?? child;
  });
}

function kindOf(node) {
  return `${node.nodeName} ${node.id} ${node.className}`;
}

function copyAttributes(old, fresh) {
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const attribute of fresh.attributes) {
    if (old.getAttribute(attribute.name) !== attribute.value) old.setAttributeNode(attribute.cloneNode());
  }
}
