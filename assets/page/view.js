// A view in an element, over any transport. app/serve/request.c and stream.h are the other side.
/* exported showView */

const MOST_PIXELS = 3840 * 2160;
const MOST_SIDE = 8192;
const NAMED_KEYS = "ArrowUp ArrowDown ArrowLeft ArrowRight Enter Tab Escape Home PageUp PageDown Backspace".split(" ");

function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

// The size to ask for: a pixel for each of the screen's, within the limits.
function sizeRequest(box) {
  const { width, height } = box.getBoundingClientRect();
  if (width < 1 || height < 1) return null;
  const density = Math.min(
    window.devicePixelRatio,
    Math.sqrt(MOST_PIXELS / (width * height)),
    MOST_SIDE / Math.max(width, height),
  );
  const toPixels = density < window.devicePixelRatio ? Math.floor : Math.round;
  const across = Math.max(toPixels(width * density), 1);
  const down = clamp(toPixels(height * density), 1, Math.floor(MOST_PIXELS / across));
  return `size ${across} ${down} ${clamp(Math.round(100 * density), 50, 400)}`;
}

function keyCode(event) {
  const isShortcut = event.metaKey || (!event.getModifierState("AltGraph") && (event.ctrlKey || event.altKey));
  if (isShortcut || (event.shiftKey && (event.key === "Tab" || event.key === "Enter"))) return null;
  if (NAMED_KEYS.includes(event.key)) return 256 + NAMED_KEYS.indexOf(event.key);
  return /^[ -~]$/.test(event.key) ? event.key.toLowerCase().charCodeAt(0) : null;
}

// `takesWheel` says whether the wheel zooms, or scrolls the page.
function sendInput(canvas, send, takesWheel) {
  // Somebody else may have set the picture's size, and it is then scaled to fit.
  function move(event) {
    const box = canvas.getBoundingClientRect();
    const scale = Math.max(canvas.width / box.width, canvas.height / box.height);
    const x = (event.clientX - box.left - box.width / 2) * scale + canvas.width / 2;
    const y = (event.clientY - box.top - box.height / 2) * scale + canvas.height / 2;
    send(`move ${[x, y].map((place) => clamp(Math.floor(place + 1e-3), -1e5, 1e5)).join(" ")}`);
  }
  function keep(event) {
    event.preventDefault();
    event.stopPropagation();
  }
  const handlers = {
    pointermove: move,
    pointerdown(event) {
      canvas.focus({ preventScroll: true });
      canvas.setPointerCapture(event.pointerId);
      move(event);
      send(`press ${event.button === 0 ? 1 : 2} ${Number(event.shiftKey)}`);
    },
    lostpointercapture: () => send("release"),
    pointerleave: () => send("leave"),
    mousedown: keep,
    contextmenu: keep,
    wheel(event) {
      if (!takesWheel()) return;
      keep(event);
      move(event);
      const hundredths = -event.deltaY * [1, 33, 100][event.deltaMode];
      send(`scroll ${clamp(Math.round(hundredths), -1000, 1000)}`);
    },
    keydown(event) {
      const code = keyCode(event);
      if (code === null) return;
      keep(event);
      send(`key ${code}`);
    },
  };
  for (const [name, handler] of Object.entries(handlers)) canvas.addEventListener(name, handler, { passive: false });
}

// A hidden tab acknowledges nothing, so nothing is drawn for it.
function whenVisible() {
  return new Promise((resolve) => {
    if (document.hidden) document.addEventListener("visibilitychange", resolve, { once: true });
    else resolve();
  });
}

// `host` has send(text), takesWheel() and onTitle(text). Text from the server is only ever shown as text.
function showView(box, host) {
  const canvas = document.createElement("canvas");
  canvas.tabIndex = 0;
  canvas.width = canvas.height = 1;
  canvas.setAttribute("role", "img");
  canvas.style.cssText = "display:block;width:100%;height:100%;object-fit:contain;outline:none;touch-action:none";
  const notice = document.createElement("div");
  notice.setAttribute("role", "status");
  notice.style.cssText =
    "position:absolute;left:0;right:0;text-align:center;font:16px sans-serif;color:#fff;pointer-events:none";
  box.style.position = "relative";
  box.style.background = "#101218";
  box.append(canvas, notice);
  const context = canvas.getContext("2d", { alpha: false });

  // A picture that may be out of date is dimmed. A mere remark leaves it in view.
  function setNotice(text, isRemark = false) {
    notice.textContent = text;
    notice.hidden = !text;
    Object.assign(
      notice.style,
      isRemark
        ? { top: "auto", bottom: 0, padding: "0.4em", background: "#3a4152" }
        : { top: "40%", bottom: "auto", padding: "1em", background: "#8a2b2bee" },
    );
    canvas.style.opacity = text && !isRemark ? 0.4 : 1;
  }

  async function draw(parts, type) {
    const picture = await createImageBitmap(new Blob(parts, { type }), { colorSpaceConversion: "none" });
    if (canvas.width !== picture.width || canvas.height !== picture.height) {
      canvas.width = picture.width;
      canvas.height = picture.height;
    }
    context.drawImage(picture, 0, 0);
    picture.close();
    canvas.dataset.type = type;
    canvas.dataset.frames = Number(canvas.dataset.frames || 0) + 1;
  }

  let parts = [];
  let closed = false;
  async function take(message, remark) {
    const kind = String.fromCharCode(message.getUint8(0));
    const contents = new Uint8Array(message.buffer, message.byteOffset + 8, message.byteLength - 8);
    closed = kind === "X";
    setNotice(closed ? "This view is closed." : remark, true);
    if (kind === "T") {
      const title = new TextDecoder().decode(contents);
      canvas.setAttribute("aria-label", title);
      host.onTitle(title);
    }
    if (kind === "T" || closed) return;
    parts = kind === "J" ? [contents] : [...parts, contents];
    if (kind !== "P") await draw(parts.splice(0), kind === "J" ? "image/jpeg" : "image/png").catch(console.warn);
    await whenVisible();
    host.send(`ack ${message.getUint32(4, true)}`);
  }

  function sendSize() {
    const request = sizeRequest(box);
    if (request) host.send(request);
  }
  // Moving to another screen changes the density, and not the size.
  let density;
  function followDensity() {
    density = window.matchMedia(`(resolution: ${window.devicePixelRatio}dppx)`);
    density.onchange = followDensity;
    sendSize();
  }
  const observer = new ResizeObserver(sendSize);
  observer.observe(box);
  followDensity();
  canvas.addEventListener("focus", sendSize);
  sendInput(canvas, host.send, host.takesWheel);
  setNotice("");

  let turn = Promise.resolve();
  return {
    canvas,
    sendSize,
    isClosed: () => closed,
    setNotice,
    receive(message, remark = "") {
      turn = turn.then(() => take(message, remark));
    },
    remove() {
      observer.disconnect();
      density.onchange = null;
    },
  };
}
