// Keyboard and range selection for the register's grids. Every page works without them.

function enhanceGrid(form) {
  const boxes = [...form.querySelectorAll('tbody input[type="checkbox"]')];
  const editor = form.querySelector(".batch");
  let lastClicked = null;

  function showCount() {
    const count = boxes.filter((box) => box.checked).length;
    if (editor) editor.querySelector("[data-count]").textContent = `(${count || "none"} ticked)`;
  }

  function move(box, step, ticking) {
    const next = boxes[boxes.indexOf(box) + step];
    if (ticking && next) box.checked = next.checked = true;
    next?.focus();
  }

  function edit() {
    editor.open = true;
    editor.querySelector("select").focus();
  }

  function actionFor({ key, target, shiftKey }) {
    if (key === "ArrowDown") return () => move(target, 1, shiftKey);
    if (key === "ArrowUp") return () => move(target, -1, shiftKey);
    if (!editor) return null;
    if (key === "Enter") return () => target.closest("tbody tr")?.querySelector("a").click();
    if (key === "/") return () => document.getElementById("filter").focus();
    return key.toLowerCase() === "e" ? edit : null;
  }

  form.addEventListener("keydown", (event) => {
    const plain = event.target.type === "checkbox" && !(event.ctrlKey || event.metaKey || event.altKey);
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
