// The page's connection: a WebSocket to its own address, which holds the token.
/* global showView */

const PING_MS = 2000;
const QUIET_MS = 6000; // of silence, before the page says so
const DEAD_MS = 90000; // and before it tries another connection
const RETRY_MS = 1000;

let socket = null;
let heardAt = 0;

function send(text) {
  if (socket && socket.readyState === WebSocket.OPEN) socket.send(text);
}

const view = showView(document.getElementById("view"), {
  send,
  takesWheel: () => true,
  onTitle(title) {
    document.title = title ? `${title} - fieldscope` : "fieldscope";
  },
});

// A socket is not told why it was refused, but a plain request is.
async function explainRefusal() {
  try {
    const answer = await fetch(location.href, { signal: AbortSignal.timeout(QUIET_MS) });
    return answer.ok ? "Too many others are watching; waiting for a place." : `Disconnected. ${await answer.text()}`;
  } catch (unreachable) {
    return "Disconnected. Trying again…";
  }
}

function connect() {
  const current = new WebSocket(location.href.replace("http", "ws").split("#")[0]);
  let wasOpen = false;
  socket = current;
  heardAt = performance.now();
  current.binaryType = "arraybuffer";
  current.onopen = () => {
    wasOpen = true;
    view.sendSize();
  };
  current.onmessage = (event) => {
    heardAt = performance.now();
    view.receive(new DataView(event.data));
  };
  current.onclose = async (event) => {
    socket = null;
    const reason = event.reason ? `: ${event.reason}` : "";
    const text = wasOpen ? `Disconnected${reason}. Trying again…` : await explainRefusal();
    if (!view.isClosed()) view.setNotice(text);
    setTimeout(connect, RETRY_MS);
  };
}

setInterval(() => {
  if (document.hidden) heardAt = performance.now();
  const silence = performance.now() - heardAt;
  if (!socket || view.isClosed()) return;
  if (silence > QUIET_MS) view.setNotice(`No answer for ${Math.round(silence / 1000)} s; this picture may be old.`);
  if (silence > DEAD_MS) socket.close();
  send("ping");
}, PING_MS);

view.setNotice("Connecting…");
view.canvas.focus();
connect();
