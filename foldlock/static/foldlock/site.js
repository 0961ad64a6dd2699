// Small conveniences. Every page works without them.

const moment = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

function showLocalTimes(root) {
  for (const time of root.querySelectorAll("time[datetime]:not([title])")) {
    time.title = time.textContent;
    time.textContent = moment.format(new Date(time.dateTime));
  }
}

// Sends a form's file by script, since a browser says nothing about how far its own upload has come.
function uploadWithProgress(form) {
  const bar = form.querySelector("progress");
  const button = form.querySelector("button");
  const request = new XMLHttpRequest();
  request.upload.onprogress = (event) => (bar.value = event.loaded / event.total);
  request.onloadend = () => {
    const next = request.getResponseHeader("HX-Redirect");
    if (next) return location.assign(next);
    // Whatever went wrong, the ordinary submission shows it on a proper page.
    if (request.status) return form.submit();
    bar.hidden = true;
    button.disabled = false;
    form.querySelector("[data-broken]").hidden = false;
  };
  request.open("POST", form.action);
  request.setRequestHeader("HX-Request", "true");
  request.send(new FormData(form));
  bar.hidden = false;
  button.disabled = true;
}

// On a phone the menus scroll sideways, and the present page may lie beyond the edge.
for (const current of document.querySelectorAll(".menu [aria-current]")) {
  const strip = current.closest("ul");
  strip.scrollLeft = current.offsetLeft + (current.offsetWidth - strip.clientWidth) / 2;
}

showLocalTimes(document);
document.addEventListener("htmx:load", (event) => showLocalTimes(event.target));

// A job that ends on the page where it is watched must not cost the reader their place.
async function refreshInPlace() {
  const answer = await fetch(location.href, { redirect: "manual" });
  if (!answer.ok) throw new Error("The page has moved on.");
  const page = await answer.text();
  const main = document.getElementById("content");
  const held = document.activeElement;
  isLeaving = false;
  htmx.swap(main, page, { swapStyle: "innerHTML" }, { select: "#content > *" });
  if (document.activeElement !== document.body) return;
  const heading = main.querySelector("h1");
  heading.tabIndex = -1;
  const twin = [...main.querySelectorAll(held.tagName)].find((each) => each.textContent === held.textContent);
  (twin ?? heading).focus({ preventScroll: true });
}

// A poll that has been sent on to another page must stop, or its next answer would start the journey over.
let isLeaving = false;
window.addEventListener("pageshow", () => (isLeaving = false));
document.addEventListener("htmx:beforeOnLoad", (event) => {
  const next = event.detail.xhr.getResponseHeader("HX-Redirect");
  isLeaving ||= !!next;
  if (next !== location.pathname) return;
  event.preventDefault();
  refreshInPlace().catch(() => location.assign(next));
});
document.addEventListener("htmx:beforeRequest", (event) => isLeaving && event.preventDefault());

document.addEventListener("submit", (event) => {
  const form = event.target;
  // A form inherits the address's fragment, which would ride through redirects and keep focus from the error summary.
  if (location.hash) history.replaceState(history.state, "", location.pathname + location.search);
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) {
    event.preventDefault();
  } else if ("upload" in form.dataset) {
    event.preventDefault();
    uploadWithProgress(form);
  }
});

// A link that is dressed as a button answers the space bar like one.
document.addEventListener("keydown", (event) => {
  if (event.key === " " && event.target.matches("a[role=button]")) {
    event.preventDefault();
    event.target.click();
  }
});

document.addEventListener("click", async ({ target }) => {
  if (target.dataset.ticks) {
    for (const box of document.getElementsByName(target.dataset.ticks)) box.checked = target.checked;
  } else if (target.dataset.copy) {
    await navigator.clipboard.writeText(target.dataset.copy);
    target.textContent = "Copied";
  }
});
