const DOUBLE_PRESS_MS = 400;

const CONTROLS = 'button, label, input, summary, a, [role^="menuitem"]';
/** Pressing one of these twice is harmless, and often meant. */
const REPEATABLE =
  'label, input, summary, [role="switch"], [aria-pressed], [aria-expanded], [data-repeatable]';

function drop(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

function controlOf({ target }: Event): Element | null {
  return target instanceof Element ? target.closest(CONTROLS) : null;
}

/**
 * Drops the second half of a double click, and an Enter that is held or comes twice. This is done for the
 * whole page, because by then the first may have put another row or a confirmation in the same place.
 */
export function ignoreSecondPresses(): void {
  let clicked: Element | null = null;
  let enteredAt = -Infinity;
  const onClick = (event: MouseEvent): void => {
    const control = controlOf(event);
    // A label passes its click on to its input.
    const pressed = control?.closest('label') ?? control;
    if (event.detail === 1) clicked = pressed;
    if (event.detail > 1 && pressed && !(pressed === clicked && pressed.matches(REPEATABLE))) drop(event);
  };
  const onKey = (event: KeyboardEvent): void => {
    const isSecond = event.repeat || event.timeStamp - enteredAt < DOUBLE_PRESS_MS;
    const acts = event.key === 'Enter' && controlOf(event)?.matches('[data-repeatable]') === false;
    enteredAt = acts ? event.timeStamp : -Infinity;
    if (acts && isSecond) drop(event);
  };
  window.addEventListener('click', onClick, true);
  window.addEventListener('keydown', onKey, true);
  for (const type of ['input', 'pointerdown'])
    window.addEventListener(type, () => (enteredAt = -Infinity), true);
}
