// Asynchronous submission of the "Try it" form, which preserves the text and the selected file.
(() => {
  const form = document.querySelector("#try");
  const result = document.querySelector("#result");
  const removeButton = document.querySelector("#remove-file");
  const { file, text, format } = form.elements;
  let controller;

  function showMessage(message, isError) {
    const notice = Object.assign(document.createElement("p"), { textContent: message, className: isError ? "notice error" : "muted" });
    if (isError) notice.setAttribute("role", "alert");
    result.replaceChildren(notice);
  }

  function removeFile() {
    file.value = "";
    removeButton.hidden = true;
  }

  function submitFile() {
    removeButton.hidden = !file.files.length;
    if (file.files.length) form.requestSubmit();
  }

  function saveDownload(blob, name) {
    const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }

  text.addEventListener("input", removeFile);
  file.addEventListener("change", submitFile);
  removeButton.addEventListener("click", () => {
    controller?.abort();
    removeFile();
    result.replaceChildren();
  });
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    if (event.dataTransfer.files.length > 1) return showMessage("Drop one paper at a time.", true);
    file.files = event.dataTransfer.files;
    submitFile();
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    // The response to an earlier request must not replace that to this one.
    controller?.abort();
    const { signal } = controller = new AbortController();
    const isDownload = event.submitter?.name === "download";
    const downloadName = `references.${format.value}`;
    const previousResult = [...result.querySelectorAll(":scope > :not(.error, .muted)")];
    showMessage("Reading…");
    try {
      const body = new FormData(form, event.submitter);
      const response = await fetch(form.action, { method: "POST", body, headers: { Accept: "text/html" }, signal });
      if (response.ok && isDownload) {
        saveDownload(await response.blob(), downloadName);
        return result.replaceChildren(...previousResult);
      }
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      const elements = page.querySelectorAll("#result > *, main > [role=alert]");
      if ([413, 415, 422].includes(response.status)) removeFile();
      if (elements.length) result.replaceChildren(...elements);
      else if (response.status === 413) showMessage("The file is larger than the server accepts.", true);
      else showMessage(`The server answered with status ${response.status}. Try again later.`, true);
    } catch {
      if (!signal.aborted) showMessage("The server did not respond.", true);
    }
  });
})();
