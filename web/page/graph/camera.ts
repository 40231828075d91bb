// Pans and zooms the graph, by pointer, double click, wheel, pinch and keys.

import type { Box, Point } from "./shape.ts";

const SCALES = { least: 0.05, fitted: 1.1, most: 3 };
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
    frame.addEventListener("dblclick", (event) => this.zoom(Math.max(1 / this.scale, ZOOM_STEP), this.pointOf(event)));
    frame.addEventListener("keydown", (event) => this.press(event));
  }

  /** Shows a new graph, whole. */
  present(size: { width: number; height: number }): void {
    this.size = size;
    this.fit();
  }

  fit(): void {
    const { clientWidth, clientHeight } = this.frame;
    this.scale = Math.min(clientWidth / this.size.width, clientHeight / this.size.height, SCALES.fitted);
    this.x = (clientWidth - this.size.width * this.scale) / 2;
    this.y = (clientHeight - this.size.height * this.scale) / 2;
    this.isMoved = false;
    this.apply();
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
    const least = Math.min(SCALES.least, this.scale);
    const growth = Math.min(Math.max(this.scale * factor, least), SCALES.most) / this.scale;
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
