// Pans and zooms the graph, by pointer, wheel, pinch and keys.

import type { Box, Point } from "./shape.ts";

const SCALES = { least: 0.05, legible: 0.65, fitted: 1.1, most: 3 };
const KEY_PAN = 60;
export const ZOOM_STEP = 1.25;
/** A press that moves less than this many pixels is a click. */
const SLACK = 4;
const MARGIN = 24;

export class Camera {
  private x = 0;
  private y = 0;
  private scale = 1;
  private size = { width: 1, height: 1 };
  /** Whether the user has moved the camera since it last framed the graph. */
  isMoved = false;

  constructor(
    private readonly frame: HTMLElement,
    private readonly scene: SVGElement,
  ) {
    this.followPointers();
    frame.addEventListener("wheel", (event) => this.turnWheel(event), { passive: false });
    frame.addEventListener("keydown", (event) => this.press(event));
  }

  /** Shows a graph whole if its text stays readable, and else its top, as wide as it can. */
  present(size: { width: number; height: number }, top: Point): void {
    this.size = size;
    this.fit();
    const across = this.frame.clientWidth / size.width;
    if (this.scale < SCALES.legible) this.fit(Math.min(Math.max(across, SCALES.legible), SCALES.fitted));
    if (size.width * this.scale > this.frame.clientWidth) this.x = this.frame.clientWidth / 2 - top.x * this.scale;
    this.pan(0, 0);
    this.isMoved = false;
  }

  fit(least = SCALES.least): void {
    const { clientWidth, clientHeight } = this.frame;
    const whole = Math.min(clientWidth / this.size.width, clientHeight / this.size.height, SCALES.fitted);
    this.scale = Math.max(whole, least);
    this.x = (clientWidth - this.size.width * this.scale) / 2;
    this.y = Math.max((clientHeight - this.size.height * this.scale) / 2, 0);
    this.pan(0, 0);
  }

  /** Centres a box on each axis where it is out of view, as far as that shows no empty space. */
  reveal({ x, y, width, height }: Box): void {
    const offsetFor = (offset: number, centre: number, extent: number, whole: number, room: number): number => {
      const [middle, half] = [centre * this.scale, (extent * this.scale) / 2];
      if (offset + middle - half >= 0 && offset + middle + half <= room) return offset;
      const spare = room - whole * this.scale;
      return spare > 0 ? spare / 2 : Math.min(Math.max(room / 2 - middle, spare), 0);
    };
    this.x = offsetFor(this.x, x, width, this.size.width, this.frame.clientWidth);
    this.y = offsetFor(this.y, y, height, this.size.height, this.frame.clientHeight);
    this.apply();
  }

  zoom(factor: number, about: Point = { x: this.frame.clientWidth / 2, y: this.frame.clientHeight / 2 }): void {
    const growth = Math.min(Math.max(this.scale * factor, SCALES.least), SCALES.most) / this.scale;
    this.scale *= growth;
    this.pan((about.x - this.x) * (1 - growth), (about.y - this.y) * (1 - growth));
  }

  /** Some of the graph always stays in view. */
  private pan(dx: number, dy: number): void {
    const within = (offset: number, extent: number, room: number): number =>
      Math.min(Math.max(offset, 2 * MARGIN - extent * this.scale), room - 2 * MARGIN);
    this.x = within(this.x + dx, this.size.width, this.frame.clientWidth);
    this.y = within(this.y + dy, this.size.height, this.frame.clientHeight);
    this.isMoved = true;
    this.apply();
  }

  private apply(): void {
    this.scene.setAttribute("transform", `translate(${this.x} ${this.y}) scale(${this.scale})`);
  }

  private pointOf({ clientX, clientY }: MouseEvent): Point {
    const { left, top } = this.frame.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  private followPointers(): void {
    const pressed = new Map<number, Point>();
    const distance = (a: Point, b: Point): number => Math.hypot(a.x - b.x, a.y - b.y);
    this.frame.addEventListener("pointerdown", (event) => pressed.set(event.pointerId, this.pointOf(event)));
    for (const type of ["pointerup", "pointercancel", "pointerleave"] as const) {
      this.frame.addEventListener(type, ({ pointerId }) => pressed.delete(pointerId));
    }
    this.frame.addEventListener("pointermove", (event) => {
      const [last, now] = [pressed.get(event.pointerId), this.pointOf(event)];
      if (!last || (!this.frame.hasPointerCapture(event.pointerId) && distance(last, now) < SLACK)) return;
      // Capturing also keeps the end of a drag from being a click on a block.
      this.frame.setPointerCapture(event.pointerId);
      const other = [...pressed.values()].find((point) => point !== last);
      if (other) this.zoom(distance(now, other) / (distance(last, other) || 1), other);
      else this.pan(now.x - last.x, now.y - last.y);
      pressed.set(event.pointerId, now);
    });
  }

  /** A pinch on a touchpad arrives as the wheel with Ctrl. */
  private turnWheel(event: WheelEvent): void {
    event.preventDefault();
    if (!event.ctrlKey && !event.metaKey) return this.pan(-event.deltaX, -event.deltaY);
    this.zoom(Math.exp(-Math.min(Math.max(event.deltaY, -25), 25) / 100), this.pointOf(event));
  }

  private press(event: KeyboardEvent): void {
    const actions: Record<string, () => void> = {
      ArrowLeft: () => this.pan(KEY_PAN, 0),
      ArrowRight: () => this.pan(-KEY_PAN, 0),
      ArrowUp: () => this.pan(0, KEY_PAN),
      ArrowDown: () => this.pan(0, -KEY_PAN),
      "+": () => this.zoom(ZOOM_STEP),
      "=": () => this.zoom(ZOOM_STEP),
      "-": () => this.zoom(1 / ZOOM_STEP),
      "0": () => this.fit(),
    };
    if (event.ctrlKey || event.metaKey || !Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key]();
  }
}
