// The thin page round the WebAssembly. It passes keys and pointers in, asks for frames, and copies
// the title and the caption out. browser.h describes the functions that it calls.
/* global createWarpglass, DecompressionStream */
(() => {
  "use strict";

  const IS_BUSY = 1, HAS_NEWS = 2, IS_PLAYING = 4, IS_DARK = 8, HAS_LESSON = 16;
  const SLICE_SECONDS = 0.035, PROGRESS_MILLISECONDS = 250, ADDRESS_MILLISECONDS = 350;
  const MOST_PIXELS = 8192, WHEEL_FACTOR = 1.25, WHEEL_NOTCH = 100;
  const TOO_LITTLE_MEMORY = "This browser has too little memory for that. Close some tabs and reload the page, " +
    "or choose a smaller size.";
  /** @type {Record<string, string>} */
  const KEY_NAMES = { ArrowLeft: "Left", ArrowRight: "Right", ArrowUp: "Up", ArrowDown: "Down", " ": "Space" };

  /** @param {string} id */
  const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
  const canvas = /** @type {HTMLCanvasElement} */ (element("picture"));
  const choice = /** @type {HTMLSelectElement} */ (element("choice"));
  const workQueue = new MessageChannel();
  /** @type {Map<number, {x: number, y: number}>} */
  const pointers = new Map();

  /** @type {any} The module, or null before it has started and after it has failed. */
  let wasm = null;
  let pixels = { width: 0, height: 0 };
  let hasFailed = false, hasDrawn = false, wantsFrame = false, isWorking = false, wantsPicture = false;
  let progressDue = 0, addressTimer = 0, address = "", picturesSaved = 0;

  /** @param {string} sentence */
  function fail(sentence) {
    if (hasFailed) return;
    hasFailed = true;
    wasm = null;
    element("message").textContent = sentence;
    element("message").hidden = false;
    canvas.setAttribute("aria-busy", "false");
  }

  /** @param {unknown} error */
  function failWith(error) {
    const isMemory = error instanceof RangeError || /memory/i.test(String(error)) && !/bounds/.test(String(error));
    fail(isMemory ? TOO_LITTLE_MEMORY : `warpglass has stopped (${error}). Reload the page to go on.`);
  }

  /**
   * Wraps a handler, so that it runs only while the module does, and its failure is shown.
   * @template {unknown[]} Arguments
   * @param {(...values: Arguments) => void} handler
   * @returns {(...values: Arguments) => void}
   */
  function guarded(handler) {
    return (...values) => {
      try {
        if (wasm) handler(...values);
      } catch (error) {
        failWith(error);
      }
    };
  }

  /**
   * Copies bytes into the module's memory, with a zero after them.
   * @param {Uint8Array} bytes
   */
  function lend(bytes) {
    const start = wasm._malloc(bytes.length + 1);
    if (!start) throw new RangeError("out of memory");
    wasm.HEAPU8.set(bytes, start);
    wasm.HEAPU8[start + bytes.length] = 0;
    return start;
  }

  /** @param {string} name @param {string} text */
  function callWith(name, text) {
    const start = lend(new TextEncoder().encode(text));
    const result = wasm[name](start);
    wasm._free(start);
    return result;
  }

  /** @param {string} name @returns {string} */
  const ask = (name) => wasm.UTF8ToString(wasm[name]());

  /** @param {HTMLElement} target @param {string} text */
  function setText(target, text) {
    if (target.textContent !== text) target.textContent = text;
  }

  /** @param {Blob | null} contents @param {string} name */
  function download(contents, name) {
    if (!contents) return;
    const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(contents), download: name });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  }

  // Frames.

  // Safari allows only so many changes of the address a minute, and a sandboxed frame allows none.
  function writeAddress() {
    addressTimer = 0;
    if (location.hash !== address) return; // a link was just followed, and its event is still to come
    const command = document.title.replace(/^warpglass /, "");
    const fragment = "#" + encodeURIComponent(command).replace(/%20/g, "+").replace(/%3D/g, "=").replace(/%2C/g, ",");
    try {
      history.replaceState(null, "", location.href.split("#")[0] + fragment);
      address = location.hash;
    } catch (error) {
      if (!(error instanceof DOMException)) throw error;
    }
  }

  /** @param {number} flags */
  function publish(flags) {
    const title = ask("_browser_title");
    if (title !== document.title) {
      document.title = title;
      addressTimer = addressTimer || window.setTimeout(writeAddress, ADDRESS_MILLISECONDS);
    }
    setText(element("caption"), ask("_browser_caption"));
    setText(element("play"), flags & IS_PLAYING ? "Pause" : "Play");
    setText(element("leave"), flags & HAS_LESSON ? "Slide" : "Result");
    setText(element("kernel"), title.includes(" --launch ") ? "Launch" : "Kernel");
    document.documentElement.classList.toggle("dark", Boolean(flags & IS_DARK));
    element("streams").hidden = !title.includes(" --launch ");
    element("buttons").classList.toggle("has-lesson", Boolean(flags & HAS_LESSON));
    for (const button of element("buttons").querySelectorAll("button"))
      if (button.dataset.key) button.disabled = !callWith("_browser_key_applies", button.dataset.key);
    element("full").hidden = !document.fullscreenEnabled;
    element("message").hidden = true;
    canvas.setAttribute("aria-busy", String(Boolean(flags & IS_BUSY)));
  }

  const draw = guarded(() => {
    wantsFrame = false;
    if (!pixels.width || !pixels.height) return;
    const start = performance.now();
    if (canvas.width !== pixels.width || canvas.height !== pixels.height) Object.assign(canvas, pixels);
    wasm._browser_draw(pixels.width, pixels.height);
    if (ask("_browser_failure")) return fail(ask("_browser_failure"));
    hasDrawn = true;
    if (wantsPicture) {
      const name = `warpglass-${String(++picturesSaved).padStart(3, "0")}.png`;
      canvas.toBlob((contents) => download(contents, name));
    }
    wantsPicture = false;
    const flags = wasm._browser_flags(), end = performance.now();
    publish(flags);
    progressDue = end + Math.max(PROGRESS_MILLISECONDS, 4 * (end - start));
    canvas.dispatchEvent(new Event("frame"));
    // When this returns, the browser may block until the frame is drawn. So work comes first.
    if (flags & IS_BUSY) (flags & IS_PLAYING ? work : workSoon)();
    else if (flags & IS_PLAYING) redraw();
  });

  function redraw() {
    if (!wantsFrame) requestAnimationFrame(draw);
    wantsFrame = true;
    canvas.setAttribute("aria-busy", "true");
  }

  // A message runs as soon as the browser has handled its input, where a timer would wait longer.
  function workSoon() {
    if (!isWorking) workQueue.port2.postMessage(null);
    isWorking = true;
  }

  function work() {
    wasm._browser_work(SLICE_SECONDS);
    const flags = wasm._browser_flags();
    if (flags & HAS_NEWS || !(flags & IS_BUSY) || performance.now() > progressDue) redraw();
    else workSoon();
  }

  workQueue.port1.onmessage = guarded(() => {
    isWorking = false;
    if (!wantsFrame) work(); // otherwise that frame will ask for more work
  });

  // The canvas has a pixel for each of the screen's. Their density changes with the zoom and the monitor.
  function measure() {
    const box = canvas.getBoundingClientRect();
    const density = Math.min(devicePixelRatio, MOST_PIXELS / Math.max(box.width, box.height));
    pixels = { width: Math.round(box.width * density), height: Math.round(box.height * density) };
    if (wasm) redraw();
  }

  function followDensity() {
    measure();
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", followDensity, { once: true });
  }

  // Keys, buttons and links.

  /** @param {string} name */
  function press(name) {
    const effect = wasm.UTF8ToString(callWith("_browser_key", name));
    wantsPicture = wantsPicture || effect === "picture";
    if (effect === "lesson") download(new Blob([ask("_browser_lesson_text")]), ask("_browser_lesson_name"));
    if (effect === "full screen" && document.fullscreenElement) document.exitFullscreen();
    else if (effect === "full screen" && document.fullscreenEnabled) element("viewer").requestFullscreen();
    redraw();
  }

  /** @param {string} command */
  function open(command) {
    callWith("_browser_open", command);
    redraw();
  }

  function openAddress() {
    // Anyone can write a link, so it may not be well formed. This decoder never throws.
    const command = new URLSearchParams("=" + location.hash.slice(1).replace(/&/g, "%26")).get("");
    if (command && location.hash !== address) open(command);
    address = location.hash;
  }

  /**
   * Whether the browser, or the element that has the focus, should get a key.
   * @param {KeyboardEvent} event
   */
  function isBrowsers(event) {
    const target = /** @type {HTMLElement} */ (event.target);
    // Some layouts need AltGr or Option to type a bracket.
    const isTyped = /^[[\]{}<>]$/.test(event.key) && (event.altKey || event.getModifierState("AltGraph"));
    return event.metaKey || ((event.ctrlKey || event.altKey) && !isTyped) || /^(Tab|F\d+)$/.test(event.key) ||
      target === choice || (/^( |Enter)$/.test(event.key) && target.matches("button, summary")) ||
      (event.key.length > 1 && target.matches("#report, pre"));
  }

  addEventListener("keydown", guarded((event) => {
    const name = KEY_NAMES[event.key] || event.key;
    if (isBrowsers(event) || !callWith("_browser_has_key", name)) return;
    event.preventDefault();
    press(name);
  }));

  addEventListener("click", guarded((event) => {
    const button = /** @type {HTMLElement} */ (event.target).closest("button");
    if (!button) return;
    if (button.dataset.key) press(button.dataset.key);
    if (button.dataset.open) {
      open(button.dataset.open);
      element("viewer").scrollIntoView({ block: "nearest" });
    }
    if (button.id === "more") {
      element("keys").hidden = !element("keys").hidden;
      button.setAttribute("aria-expanded", String(!element("keys").hidden));
    }
    // After a real click, Space and Enter belong to the picture again.
    if (event.detail) canvas.focus({ preventScroll: true });
  }));

  choice.addEventListener("change", guarded(() => {
    open(choice.value);
    choice.value = "";
    canvas.focus({ preventScroll: true });
  }));

  addEventListener("hashchange", guarded(openAddress));

  // The mouse, pens and fingers.

  /** @param {MouseEvent} event */
  function placeOf(event) {
    const box = canvas.getBoundingClientRect();
    return {
      x: (event.clientX - box.left) * canvas.width / box.width,
      y: (event.clientY - box.top) * canvas.height / box.height,
    };
  }

  canvas.addEventListener("pointerdown", guarded((event) => {
    const at = placeOf(event);
    if (event.button !== 0 || !hasDrawn) return;
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, at);
    if (pointers.size === 1) wasm._browser_press(at.x, at.y);
    else wasm._browser_release(at.x, at.y, true); // a second finger makes it a pinch
  }));

  canvas.addEventListener("pointermove", guarded((event) => {
    const at = placeOf(event), was = pointers.get(event.pointerId);
    const other = [...pointers.values()].find((place) => place !== was);
    if (was) pointers.set(event.pointerId, at);
    if (was && other) {
      const factor = Math.hypot(at.x - other.x, at.y - other.y) / Math.max(Math.hypot(was.x - other.x, was.y - other.y), 1);
      if (wasm._browser_zoom((at.x + other.x) / 2, (at.y + other.y) / 2, factor)) redraw();
    } else if (hasDrawn && wasm._browser_move(at.x, at.y)) {
      redraw();
    }
  }));

  const release = guarded((/** @type {PointerEvent} */ event) => {
    const at = placeOf(event);
    if (pointers.delete(event.pointerId) && wasm._browser_release(at.x, at.y, event.type !== "pointerup")) redraw();
  });
  canvas.addEventListener("pointerup", release);
  canvas.addEventListener("pointercancel", release);

  // In a frame that has not been clicked, the wheel goes on scrolling the page round it.
  canvas.addEventListener("wheel", guarded((event) => {
    const at = placeOf(event), notches = event.deltaMode ? Math.sign(event.deltaY) : event.deltaY / WHEEL_NOTCH;
    if (event.ctrlKey || !hasDrawn || (window !== top && !document.hasFocus())) return;
    if (!wasm._browser_zoom(at.x, at.y, WHEEL_FACTOR ** -notches)) return;
    event.preventDefault();
    redraw();
  }), { passive: false });

  // Starting.

  canvas.addEventListener("webglcontextlost", () => {
    writeAddress();
    fail("The browser has taken its graphics away from this page. Reload the page to return to this view.");
  });

  /** @param {string} id */
  async function unpack(id) {
    const text = atob(element(id).textContent || ""), packed = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
    element(id).remove();
    const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
    return new Uint8Array(await new Response(stream).arrayBuffer());
  }

  async function start() {
    if (typeof DecompressionStream === "undefined" || typeof WebAssembly === "undefined")
      return fail("This browser is too old, or has WebAssembly switched off. Use Chrome 97, Firefox 114, Safari 16.4 or later.");
    const [wasmBinary, archive] = await Promise.all([unpack("wasm"), unpack("archive")]);
    const started = await createWarpglass({
      wasmBinary,
      printErr: (/** @type {string} */ line) => /out of memory/i.test(line) ? fail(TOO_LITTLE_MEMORY) : console.warn(line),
      onAbort: failWith,
    });
    wasm = started;
    wasm._browser_start(lend(archive), archive.length);
    if (ask("_browser_failure")) return fail(ask("_browser_failure"));
    openAddress();
    new ResizeObserver(measure).observe(canvas);
    followDensity();
    const warpglass = (/** @type {string} */ command) => wasm.UTF8ToString(callWith("_browser_report", command));
    Object.assign(window, { warpglass });
  }

  start().catch(failWith);
})();
