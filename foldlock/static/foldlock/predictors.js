// Keyboard and range selection for the register's grids. Every page works without them.

function enhanceGrid(form) {
  const boxes = [...form.querySelectorAll('tbody td:first-child input[type="checkbox"]')];
  const editor = form.querySelector(".batch");
  const anywhere = form.querySelector("[data-keys-anywhere]");
  let lastClicked = null;

  function showCount() {
    const count = boxes.filter((box) => box.checked).length;
    if (editor) editor.querySelector("[data-count]").textContent = `(${count || "none"} ticked)`;
  }

  function move(box, step, ticking) {
    const place = boxes.indexOf(box);
    const next = boxes[place < 0 ? 0 : place + step];
    if (ticking && next && place >= 0) box.checked = next.checked = true;
    next?.focus();
  }

  function edit() {
    editor.open = true;
    editor.querySelector("select").focus();
  }

  function actionFor({ key, target, shiftKey }) {
    const box = target.closest("tr")?.querySelector('[type="checkbox"]');
    if (key === "ArrowDown") return () => move(box, 1, shiftKey);
    if (key === "ArrowUp") return () => move(box, -1, shiftKey);
    if (!editor) return null;
    if (key === "Enter" && target === box) return () => target.closest("tbody tr")?.querySelector("a").click();
    if (key === "/") return () => document.getElementById("filter").focus();
    return key.toLowerCase() === "e" ? edit : null;
  }

  function isListening(target) {
    if (target.matches('[data-grid] table [type="checkbox"]')) return form.contains(target);
    return anywhere?.checked && !target.matches('input:not([type="checkbox"]), select, textarea');
  }

  // Single keys get in the way of speech input, so they can be kept to the list (WCAG 2.1.4).
  if (anywhere) {
    anywhere.checked = localStorage.keysAnywhere !== "false";
    anywhere.addEventListener("change", () => (localStorage.keysAnywhere = anywhere.checked));
  }

  document.addEventListener("keydown", (event) => {
    const plain = isListening(event.target) && !(event.ctrlKey || event.metaKey || event.altKey);
    const action = plain && actionFor(event);
    if (!action) return;
    event.preventDefault();
    action();
    showCount();
  });

  form.addEventListener("click", ({ target, shiftKey }) => {
    const place = boxes.indexOf(target);
    if (place < 0) return;
    if (shiftKey && lastClicked !== null) {
      const run = boxes.slice(Math.min(place, lastClicked), Math.max(place, lastClicked) + 1);
      for (const box of run) box.checked = target.checked;
    }
    lastClicked = place;
  });

  form.addEventListener("change", showCount);
  showCount();
}

document.querySelectorAll("[data-grid]").forEach(enhanceGrid);

document.addEventListener("click", ({ target }) => {
  const input = target.dataset.fills && document.getElementById(target.dataset.fills);
  if (!input) return;
  input.value = target.value;
  input.focus();
});
