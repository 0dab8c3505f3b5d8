// The span editor: selects tokens by pointer or arrow keys, and assigns a field label to them.
(() => {
  const editor = document.querySelector("#editor");
  const tokenContainer = editor.querySelector(".tokens");
  const tokens = [...tokenContainer.children];
  const spansField = editor.querySelector("[name=spans]");
  const splitField = editor.querySelector("[name=at]");
  const isSpace = (token) => !token.textContent.trim();
  const isWord = (token) => /[\p{L}\p{N}]/u.test(token.textContent);
  let anchorIndex = -1;
  let focusIndex = -1;
  const getSelectedTokens = () => tokens.slice(Math.min(anchorIndex, focusIndex), Math.max(anchorIndex, focusIndex) + 1);

  function selectToken(index, extend) {
    if (index < 0 || index >= tokens.length) return;
    focusIndex = index;
    if (!extend || anchorIndex < 0) anchorIndex = index;
    const selectedTokens = new Set(getSelectedTokens());
    tokens.forEach((token) => token.classList.toggle("selected", selectedTokens.has(token)));
    updateSelectionStatus();
    if (splitField) {
      splitField.value = getSelectedTokens()[0].dataset.start;
      splitField.form.querySelector("button").disabled = !Math.min(anchorIndex, focusIndex);
    }
  }

  function updateSelectionStatus() {
    const fields = new Set(getSelectedTokens().filter(isWord).map((token) => token.dataset.label ?? "no field"));
    const words = getSelectedTokens().map((token) => token.textContent).join("");
    editor.querySelector("#selection").textContent = `“${words}”: ${[...fields].join(", ") || "punctuation"}`;
  }

  function setLabel(token, label) {
    if (label) token.dataset.label = token.title = label;
    else ["data-label", "title"].forEach((name) => token.removeAttribute(name));
  }

  function getLabelRuns() {
    const labelRuns = [];
    tokens.forEach((token, index) => {
      const { label } = token.dataset;
      if (label && label === tokens[index - 1]?.dataset.label) labelRuns.at(-1).push(token);
      else if (label) labelRuns.push([token]);
    });
    return labelRuns;
  }

  // Remove the label from delimiters at both ends of `run`. An initial or an abbreviated journal
  // name keeps its full stop.
  function trimPunctuation(run) {
    const getText = () => run.map((token) => token.textContent).join("");
    const isAbbreviated = () => /(?<!\p{L})\p{Lu}\.$|\bal\.$/u.test(getText()) ||
      (run[0].dataset.label === "journal" && /\..*\.$/.test(getText()));
    while (run.length) {
      if (/^[\s.,;:)\]”]/.test(getText()) || /^(?:\([^)]*|\[[^\]]*|“[^”]*|"[^"]*)$/.test(getText())) {
        setLabel(run.shift());
      } else if (/[\s,;:([“]$|^[^(]*\)$|^[^[]*\]$|^[^“]*”$|^[^"]*"$/.test(getText()) ||
        (getText().endsWith(".") && !isAbbreviated())) {
        setLabel(run.pop());
      } else if (/^(?:\([^()]*\)|\[[^[\]]*\]|“[^“”]*”|"[^"]*")$/.test(getText())) {
        setLabel(run.shift());
      } else return;
    }
  }

  async function updatePreview() {
    const preview = document.querySelector("#preview");
    const spans = spansField.value;
    const request = { method: "POST", body: new URLSearchParams(new FormData(spansField.form)) };
    const response = preview && await fetch("/review/preview", request).catch(() => null);
    if (!response?.ok) return;
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (spans === spansField.value) preview.replaceChildren(...page.body.children);
  }

  function assignLabel(label) {
    if (anchorIndex < 0) return;
    const [first, last] = [Math.min(anchorIndex, focusIndex), Math.max(anchorIndex, focusIndex)];
    const affectedTokens = new Set(tokens.slice(Math.max(first - 1, 0), last + 2));
    getSelectedTokens().forEach((token) => setLabel(token, label));
    // Label the space between the selection and an adjacent run with the same label, to merge them.
    for (const [boundaryIndex, step] of [[first, -1], [last, 1]]) {
      const gap = tokens[boundaryIndex + step];
      if (label && gap && isSpace(gap) && tokens[boundaryIndex + 2 * step]?.dataset.label === label) setLabel(gap, label);
    }
    getLabelRuns().filter((run) => run.some((token) => affectedTokens.has(token))).forEach(trimPunctuation);
    const spans = getLabelRuns().map((run) => [+run[0].dataset.start, +run.at(-1).dataset.end, run[0].dataset.label]);
    spansField.value = JSON.stringify(spans);
    updatePreview();
    updateSelectionStatus();
    tokenContainer.focus();
  }

  const getTokenIndexAtPointer = (event) => tokens.indexOf(document.elementFromPoint(event.clientX, event.clientY));
  tokenContainer.addEventListener("pointerdown", (event) => selectToken(getTokenIndexAtPointer(event), event.shiftKey));
  tokenContainer.addEventListener("pointermove", (event) => event.buttons === 1 && selectToken(getTokenIndexAtPointer(event), true));
  tokenContainer.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    let index = focusIndex + step;
    while (tokens[index] && isSpace(tokens[index])) index += step;
    selectToken(index, event.shiftKey);
  });
  for (const button of editor.querySelectorAll(".palette button")) {
    button.addEventListener("click", () => assignLabel(button.value));
  }
})();
