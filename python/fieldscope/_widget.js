// The notebook's end of a link. The library's view.js comes before it.
/* global showView */

const DEAF = "Input waits until the cell ends, unless comms go over subshells (Settings Editor, Kernels).";

function render({ model, el }) {
  const [width, height] = model.get("size");
  const box = document.createElement("div");
  box.className = "fieldscope-view";
  box.style.cssText = `width:${width}px;max-width:100%;aspect-ratio:${width}/${height};overflow:hidden;resize:both`;
  box.dataset.lmSuppressShortcuts = "true";
  box.dataset.jpSuppressContextMenu = "true";
  // The still picture is for the saved notebook, where this does not run.
  const style = document.createElement("style");
  const nextOutput = ".jp-OutputArea-child:has(.fieldscope-view) + *"; // in an untrusted notebook, it has no class
  style.textContent = `.${model.get("still_class")} { display: none } ${nextOutput} { display: none }`;
  el.append(style, box);

  const send = (text) => model.send(text);
  const view = showView(box, { send, takesWheel: () => document.activeElement === view.canvas, onTitle() {} });
  let hasTried = false;
  for (const name of ["pointerdown", "keydown"]) view.canvas.addEventListener(name, () => (hasTried = true));
  function receive({ deaf }, buffers) {
    hasTried = hasTried && deaf;
    view.receive(buffers[0], hasTried ? DEAF : "");
  }
  model.on("msg:custom", receive);
  send("hello");
  // Until the subshell has started, JupyterLab queues messages behind the running cell.
  const reminder = setInterval(() => {
    view.sendSize();
    if (view.canvas.dataset.frames) clearInterval(reminder);
    else send("hello");
  }, 1000);
  return () => {
    clearInterval(reminder);
    model.off("msg:custom", receive);
    view.remove();
  };
}

export default { render };
