// Submits decisions asynchronously, so that a refusal appears beside its form and the input is
// kept. Also adds and removes the rows of names in the value editor.
(() => {
  let isSubmitting = false;

  function showError(form, message) {
    const notice = Object.assign(document.createElement("p"), { textContent: message, className: "notice error form-error" });
    notice.setAttribute("role", "alert");
    const row = form.parentElement.closest(".link, .actions, .about");
    if (row) row.after(notice);
    else form.after(notice);
    notice.scrollIntoView({ block: "nearest" });
  }

  function navigateTo(url) {
    const target = new URL(url, location.href);
    const isSameDocument = target.pathname === location.pathname && target.search === location.search;
    location.assign(target);
    if (isSameDocument) location.reload();
  }

  document.addEventListener("submit", async (event) => {
    const form = event.target;
    if (!form.getAttribute("action").startsWith("/review/")) return;
    event.preventDefault();
    if (isSubmitting) return;
    isSubmitting = true;
    document.querySelector(".form-error")?.remove();
    const body = new URLSearchParams(new FormData(form, event.submitter));
    const headers = { Accept: "application/json", "X-Requested-With": "fetch" };
    const response = await fetch(form.getAttribute("action"), { method: "POST", body, headers }).catch(() => null);
    const result = await response?.json().catch(() => null);
    if (response?.ok && result?.location) return navigateTo(result.location);
    isSubmitting = false;
    showError(form, result?.detail ?? (response ? `The server answered with status ${response.status}. Try again.` : "The server did not respond. Try again."));
  });
  addEventListener("pageshow", () => { isSubmitting = false; });

  document.addEventListener("click", ({ target }) => {
    if (target.matches(".remove-name")) target.closest(".name-row").remove();
    if (target.matches("[href='#values']")) document.querySelector("#values details").open = true;
    if (target.matches(".add-name")) {
      const blankRow = target.closest("fieldset").querySelector("[hidden]");
      const row = blankRow.firstElementChild.cloneNode(true);
      blankRow.before(row);
      row.querySelector("[placeholder]").focus();
    }
  });
})();
