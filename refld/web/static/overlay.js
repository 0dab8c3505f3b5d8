// Shows the references of the paper on a landing page, and adds their JSON-LD to the page.
// The browser sends the page or its PDF: the server fetches nothing.
(async () => {
  const script = document.currentScript;
  const serverUrl = new URL(".", script.src);
  const isBookmarklet = "asked" in script.dataset; // if true, errors are displayed
  const createElement = (tag, properties, ...children) => {
    const node = Object.assign(document.createElement(tag), properties);
    node.append(...children);
    return node;
  };
  const isHttpUrl = (url) => /^https?:\/\//.test(url);

  if (document.readyState === "loading") {
    await new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve));
  }
  // A repository includes the script on all its pages, of which only some describe a paper.
  if (!isBookmarklet && !document.querySelector('meta[name^="citation_" i]')) return;
  document.querySelectorAll("#refld-overlay, #refld-jsonld").forEach((previous) => previous.remove());

  const summary = createElement("summary", {}, "Reading the references…");
  const message = createElement("p", { role: "status" });
  const list = createElement("ol", { tabIndex: 0 });
  const host = createElement("div", { id: "refld-overlay" });
  host.attachShadow({ mode: "open" }).append(
    ...["fields", "overlay"].map((name) =>
      createElement("link", { rel: "stylesheet", href: new URL(`static/${name}.css`, serverUrl) })),
    createElement("aside", { ariaLabel: "References" },
      createElement("details", { open: isBookmarklet || "open" in script.dataset }, summary, message, list),
      createElement("button", { ariaLabel: "Close", onclick: () => host.remove() }, "×")));
  if (isBookmarklet) document.body.append(host);

  async function convertFile(content, name) {
    const body = new FormData();
    body.append("file", content, name);
    const request = { method: "POST", body, credentials: "omit" };
    const response = await fetch(new URL("api/convert", serverUrl), request).catch(() => {
      throw new Error(`${serverUrl.origin} did not respond. It must be started with ` +
        `--allow-origin ${location.origin}`);
    });
    const result = await response.json();
    if (!response.ok) throw Object.assign(new Error(result.detail), { status: response.status });
    return result;
  }

  function convertPage() {
    // Scripts and form fields may contain session data, and contain no references.
    const page = document.implementation.createHTMLDocument().importNode(document.documentElement, true);
    const excludedSelector = 'script, style, input, textarea, meta[charset], meta[http-equiv], ' +
      'meta[name*="csrf" i], #refld-overlay';
    page.querySelectorAll(excludedSelector).forEach((node) => node.remove());
    return convertFile(new Blob(["\ufeff<!doctype html>", page.outerHTML]), "page.html");
  }

  async function convertPdf(url) {
    const response = await fetch(url).catch(() => null);
    if (!response?.ok) throw new Error(`This page may not download ${url}`);
    return convertFile(await response.blob(), "paper.pdf");
  }

  function findPdfUrl() {
    if (script.dataset.pdf === "off") return undefined;
    const declaredUrl = document.querySelector('meta[name="citation_pdf_url" i]')?.content;
    if (declaredUrl) return declaredUrl;
    // With several PDF links, the paper's URL is ambiguous.
    const links = [...document.links].filter((link) => /\.pdf$/i.test(link.pathname));
    return new Set(links.map((link) => link.pathname)).size === 1 ? links[0].href : undefined;
  }

  function renderReference(reference) {
    const characters = Array.from(reference.text); // span offsets are in code points
    const sliceText = (start, end) => characters.slice(start, end).join("");
    const row = createElement("li");
    let offset = 0;
    for (const [start, end, label] of reference.spans ?? []) {
      const field = createElement("span", { title: label }, sliceText(start, end));
      field.dataset.label = label;
      row.append(sliceText(offset, start), field);
      offset = end;
    }
    row.append(sliceText(offset));
    const doi = reference.doi && encodeURIComponent(reference.doi).replaceAll("%2F", "/");
    const urls = [doi && `https://doi.org/${doi}`, ...(reference.same_as ?? [])];
    for (const href of new Set(urls.filter(isHttpUrl))) {
      row.append(createElement("a", { href, rel: "noreferrer" }, href));
    }
    return row;
  }

  try {
    const pdfUrl = findPdfUrl();
    let result = await convertPage().catch((error) => {
      if (error.status === 422) return { references: [] };
      throw error;
    });
    if (!result.references.length && pdfUrl) result = await convertPdf(pdfUrl);
    const count = result.references.length;
    if (!count) throw new Error("No references were found on this page or in a PDF that it names.");
    summary.textContent = `${count} reference${count === 1 ? "" : "s"}`;
    message.textContent = result.warnings.join(" ");
    list.append(...result.references.map(renderReference));
    const data = JSON.stringify(result.jsonld).replaceAll("<", "\\u003c");
    document.head.append(createElement("script", { id: "refld-jsonld", type: "application/ld+json" }, data));
    document.body.append(host);
  } catch (error) {
    summary.textContent = "No references";
    message.textContent = error.message;
    console.warn(`refld: ${error.message}`);
  }
})();
