// A divider shares the room between the elements on its two sides, by pointer or by arrow keys.

const LEAST_SHARE = 0.1;
const KEY_STEP = 0.04;

export function setUpDivider(divider: HTMLElement): void {
  const before = divider.previousElementSibling as HTMLElement;
  const after = divider.nextElementSibling as HTMLElement;
  const weight = (element: HTMLElement): number => Number(getComputedStyle(element).flexGrow);
  const share = (): number => weight(before) / (weight(before) + weight(after));
  const stacked = (): boolean => getComputedStyle(divider.parentElement!).flexDirection === "column";

  function describe(): void {
    divider.ariaValueNow = String(Math.round(share() * 100));
    divider.ariaOrientation = stacked() ? "horizontal" : "vertical";
  }

  function setShare(wanted: number): void {
    const total = weight(before) + weight(after);
    const kept = Math.min(Math.max(wanted, LEAST_SHARE), 1 - LEAST_SHARE);
    before.style.flexGrow = String(total * kept);
    after.style.flexGrow = String(total * (1 - kept));
    describe();
  }

  divider.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    divider.setPointerCapture(event.pointerId);
  });
  divider.addEventListener("pointermove", ({ pointerId, clientX, clientY }) => {
    if (!divider.hasPointerCapture(pointerId)) return;
    const { top, left } = before.getBoundingClientRect();
    const { bottom, right } = after.getBoundingClientRect();
    setShare(stacked() ? (clientY - top) / (bottom - top) : (clientX - left) / (right - left));
  });
  divider.addEventListener("dblclick", () => {
    before.style.flexGrow = after.style.flexGrow = "";
    describe();
  });
  divider.addEventListener("keydown", (event) => {
    const direction = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    setShare(share() + direction * KEY_STEP);
  });
  new ResizeObserver(describe).observe(divider);
}
