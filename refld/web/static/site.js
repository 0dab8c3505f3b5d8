// Keyboard shortcuts for the review queue and the editor.
const queue = [...document.querySelectorAll(".queue > li")];
let currentItem;

function focusItem(item) {
  currentItem?.classList.remove("current");
  currentItem = item;
  currentItem.classList.add("current");
  currentItem.focus();
}

if (queue.length) {
  // After a decision, the redirect has the same item number, which now refers to the next item.
  const itemNumber = Number(location.hash.match(/^#item-(\d+)$/)?.[1] ?? 1);
  focusItem(queue[Math.min(itemNumber, queue.length) - 1] ?? queue[0]);
  for (const item of queue) {
    item.addEventListener("focusin", () => item === currentItem || focusItem(item));
  }
}

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input, textarea, select");
  const isActivating = event.key === "Enter" && event.target.matches("a, button, summary");
  const hasModifier = (event.ctrlKey || event.altKey) && !event.getModifierState("AltGraph");
  if (isTyping || isActivating || hasModifier || event.metaKey) return;
  const step = { j: 1, k: -1 }[event.key];
  if (currentItem && step) return focusItem(queue[queue.indexOf(currentItem) + step] ?? currentItem);
  const selector = `[data-key="${CSS.escape(event.key)}"]`;
  // Shortcuts are disabled on a paper's page: each link has buttons, so a key is ambiguous.
  const scope = currentItem ?? (document.querySelector("#editor") && document);
  const control = scope?.querySelector(selector) ?? document.querySelector(`.toast ${selector}`);
  if (control && !event.repeat) {
    event.preventDefault();
    control.click();
  }
});
