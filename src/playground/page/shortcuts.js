// Keyboard shortcuts.

/** The controls in which a letter is input. In the model list, it selects by name. */
const TYPING_TARGETS = "textarea, [type=number], #model";

/** Binds each key to the usable button that lists it in `aria-keyshortcuts`. */
export function bindKeyboardShortcuts() {
  document.addEventListener("keydown", (event) => {
    const isTyping = event.target instanceof Element && event.target.matches(TYPING_TARGETS);
    const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
    if (isTyping || hasModifier || document.querySelector("dialog[open]")) return;
    for (const button of document.querySelectorAll("button")) {
      const keys = button.getAttribute("aria-keyshortcuts")?.split(" ");
      const isUsable = button.offsetParent && !button.closest("[inert]");
      if (!isUsable || !keys?.includes(event.key.toLowerCase())) continue;
      // A focused `select` would also handle the key.
      event.preventDefault();
      button.click();
    }
  });
}
