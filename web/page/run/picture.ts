// The picture of a fragment shader: a grid of pixels, each of which a click runs.

import { batch, computed, effect, type Signal, signal, untracked } from "@preact/signals-core";
import type { Pixels, Place } from "../../package/engine.ts";
import type { Pigment, Pixel } from "../analysis/runner.ts";
import { button, type Child, fill, html } from "../dom.ts";
import { fileName, prose } from "../wording.ts";
import { briefNumber } from "./data.ts";
import { paint } from "./images.ts";
import { asColours, asExits, asValues, colourOfWay, css, numbersAt, type Painting, RAMP } from "./pigments.ts";
import type { Run } from "./run.ts";

/** `name` chooses among the outputs or the controls. */
export interface Colouring {
  by: Pigment["by"];
  name?: string | undefined;
}

const KINDS: [Pigment["by"], label: string, title: string][] = [
  ["output", "Output", "Colour each pixel by what the shader writes"],
  ["value", "Value", "Colour each pixel by the selected value"],
  ["exit", "Exit", "Colour each pixel by the exit that it took"],
];
const PAINTERS = { output: asColours, value: asValues, exit: asExits };
const MOST_WAYS = 24;

export class PictureView {
  readonly element: HTMLElement;
  private readonly canvas = html("canvas");
  private readonly legend = html("div", { class: "picture-legend" });
  private readonly drawn = signal<{ pigment: Pigment; pixels: Pixels } | undefined>();
  private readonly hovered = signal<Pixel | undefined>();
  private wanted: Pigment | undefined;
  private readonly choices = computed(() => this.run.latest.value?.picture);

  /** Each output or control that can be chosen, with its label. */
  private readonly names = computed<[string, string][]>(() => {
    const { outputs = [], controls = [] } = this.choices.value ?? {};
    const { by } = this.colouring.value;
    return by === "output" ? outputs : by === "exit" ? controls.map(({ name }) => [name, name]) : [];
  });

  private readonly name = computed(() => {
    const { by, name } = this.colouring.value;
    if (by === "value") return this.run.document.route.value?.id ?? "";
    const names = this.names.value.map(([name]) => name);
    return names.find((other) => other === name) ?? names.find((other) => other.startsWith("loop")) ?? names[0] ?? "";
  });

  constructor(
    private readonly run: Run,
    private readonly colouring: Signal<Colouring>,
    private readonly visit: (place: Place) => void,
  ) {
    this.element = html(
      "section",
      { class: "picture", "aria-label": "Picture" },
      this.frame(),
      html("div", { class: "picture-side" }, this.kinds(), this.chooser(), this.legend),
      this.readout(),
    );
    const by = computed(() => colouring.value.by);
    effect(() => void (this.element.hidden = !this.choices.value));
    effect(() => {
      const pigment = { by: by.value, name: this.name.value };
      if (run.basis.value && this.choices.peek()) untracked(() => void this.draw(pigment));
    });
    effect(() => {
      if (!this.choices.value) this.drawn.value = undefined;
    });
    this.drawn.subscribe(() => this.show());
  }

  /** Colours by the control that a line of the IR belongs to, if it is coloured by exits. */
  chooseControlAt(line: number): void {
    const control = this.choices.peek()?.controls.find(({ lines }) => lines.includes(line));
    if (control && this.colouring.peek().by === "exit") this.colouring.value = { by: "exit", name: control.name };
  }

  private get size(): number {
    return this.choices.peek()?.size ?? 1;
  }

  private async draw(pigment: Pigment): Promise<void> {
    this.element.ariaBusy = "true";
    this.wanted = pigment;
    const answer = await this.run.inquire("picture", (engine) => engine.draw(pigment));
    if (pigment !== this.wanted) return;
    if (answer) this.drawn.value = { pigment, pixels: answer[0] };
    // A picture that was given up stays in view, and is marked as outdated.
    this.element.classList.toggle("outdated", !answer);
    this.element.ariaBusy = null;
  }

  private show(): void {
    const { pigment, pixels } = this.drawn.peek() ?? {};
    if (!pigment || !pixels || pixels.fault) {
      paint(this.canvas, 1, 1, () => [0, 0, 0, 0]);
      return fill(this.legend, pixels?.fault && html("p", {}, ...prose(`No picture: ${pixels.fault}.`)));
    }
    const painting = PAINTERS[pigment.by](pixels);
    paint(this.canvas, this.size, this.size, painting.colour);
    const blank = pixels.numbers.includes(NaN) && html("p", { class: "blank" }, BLANKS[pigment.by]);
    fill(
      this.legend,
      ...(pigment.by === "exit" ? this.ways(pixels, painting) : scale(pigment, pixels, painting)),
      blank,
    );
  }

  private ways({ ways, numbers }: Pixels, { range }: Painting): Child[] {
    const totals = ways.map(() => 0);
    for (let at = 0; at < numbers.length; at += 2) if (!Number.isNaN(numbers[at])) totals[numbers[at]]++;
    const areAlike = ways.every(({ label }) => label === ways[0].label);
    const byLine = [...ways.entries()].sort(([, a], [, b]) => a.place.assembly.line - b.place.assembly.line);
    const rows = byLine.slice(0, MOST_WAYS).map(([way, { label, place }]) => {
      const chip = html("span", { class: "chip" });
      chip.style.background = css(colourOfWay(way));
      const choose = (): void => {
        const first = numbers.findIndex((number, at) => at % 2 === 0 && number === way) / 2;
        if (first >= 0) this.runPixel([first % this.size, Math.floor(first / this.size)]);
        this.visit(place);
      };
      const title = `${label} on line ${place.assembly.line}: ${totals[way].toLocaleString("en")} pixels. Click to run one of them.`;
      const words = html(
        "span",
        { class: "text" },
        ...prose(`${areAlike ? "Exit on line" : `${label},`} ${place.assembly.line}`),
      );
      return button(
        { class: "way", title },
        choose,
        chip,
        words,
        html("span", {}, percent(totals[way] / this.size ** 2)),
      );
    });
    const shades = range && range[0] < range[1] && html("p", {}, `Darker is later, up to iteration\u00a0${range[1]}`);
    return [...rows, ways.length > MOST_WAYS && html("p", {}, `and ${ways.length - MOST_WAYS} more exits`), shades];
  }

  private runPixel(pixel: Pixel | undefined): void {
    const { document } = this.run;
    batch(() => {
      document.pixel.value = pixel;
      document.lane.value = document.step.value = undefined;
    });
  }

  private frame(): HTMLElement {
    const marker = html("span", { class: "pixel" });
    const label = "Pixels. Click one, or move with the arrow keys, to run it";
    const frame = html(
      "div",
      { class: "picture-frame", role: "application", tabindex: 0, "aria-label": label },
      this.canvas,
      marker,
    );
    const within = (at: number): number => Math.min(Math.max(Math.floor(at), 0), this.size - 1);
    const under = ({ clientX, clientY }: MouseEvent): Pixel => {
      const { left, top, width, height } = this.canvas.getBoundingClientRect();
      return [within(((clientX - left) / width) * this.size), within(((clientY - top) / height) * this.size)];
    };
    // A click's position is rounded and a move's is not, so the pixel that the readout names comes first.
    frame.addEventListener("click", (event) => this.runPixel(this.hovered.value ?? under(event)));
    frame.addEventListener("pointermove", (event) => (this.hovered.value = under(event)));
    frame.addEventListener("pointerleave", () => (this.hovered.value = undefined));
    frame.addEventListener("keydown", (event) => {
      const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
      if (!way || event.altKey) return;
      event.preventDefault();
      const [x, y] = this.run.document.pixel.peek() ?? [this.size / 2, this.size / 2];
      const stride = event.shiftKey ? 8 : 1;
      this.hovered.value = undefined;
      this.runPixel([within(x + way[0] * stride), within(y + way[1] * stride)]);
    });
    effect(() => {
      const [pixel, size] = [this.run.document.pixel.value, this.choices.value?.size ?? 1];
      marker.hidden = !pixel;
      [marker.style.left, marker.style.top] = (pixel ?? [0, 0]).map((at) => `${((within(at) + 0.5) / size) * 100}%`);
    });
    return frame;
  }

  private kinds(): HTMLElement {
    const labels = KINDS.map(([by, label, title]) => {
      const input = html("input", { type: "radio", name: "colouring" });
      input.addEventListener("change", () => (this.colouring.value = { by }));
      effect(() => void (input.checked = this.colouring.value.by === by));
      return html("label", { title }, input, label);
    });
    return html("div", { role: "radiogroup", "aria-label": "Colour by" }, ...labels);
  }

  private chooser(): HTMLElement {
    const select = html("select");
    select.addEventListener("change", () => (this.colouring.value = { ...this.colouring.peek(), name: select.value }));
    effect(() => {
      const isExit = this.colouring.value.by === "exit";
      fill(select, ...this.names.value.map(([value, label]) => html("option", { value }, fileName(label))));
      select.value = this.name.value;
      select.ariaLabel = isExit ? "Control" : "Which output";
      select.hidden = this.names.value.length < (isExit ? 1 : 2);
    });
    return select;
  }

  /** What the pixel under the pointer holds, or else the one that runs. */
  private readout(): HTMLElement {
    const [words, leave] = [
      html("span"),
      button(
        { class: "link", title: "Run the inputs below, in place of this pixel" },
        () => this.runPixel(undefined),
        "Clear",
      ),
    ];
    effect(() => {
      const chosen = this.run.document.pixel.value;
      const [pixel, drawn] = [this.hovered.value ?? chosen, this.drawn.value];
      leave.hidden = !chosen || this.hovered.value !== undefined;
      if (!pixel) return fill(words, "Click a pixel to run it.");
      const numbers = drawn ? numbersAt(drawn.pixels, pixel[1] * this.size + pixel[0]) : [];
      const held = drawn?.pigment.by === "exit" ? exitWords(drawn.pixels, numbers) : numbers.map(short).join(", ");
      fill(words, ...prose(`Pixel ${pixel.join(", ")}${held && ":"} ${held}`));
    });
    return html("p", { class: "readout" }, words, leave);
  }
}

const BLANKS = {
  output: "Discarded, undefined or NaN",
  value: "Not computed, or NaN",
  exit: "Did not get there",
};

function scale({ by, name }: Pigment, { components }: Pixels, { range }: Painting): Child[] {
  if (!range) return [];
  const ramp = html("span", { class: "ramp" });
  ramp.style.background = `linear-gradient(90deg, ${components === 1 ? RAMP.map(css).join() : "#000, #fff"})`;
  return [
    by === "value" && html("p", {}, ...prose(`${name}, as last computed`)),
    ramp,
    html("p", { class: "ends" }, ...range.map((end) => html("span", {}, short(end)))),
    components > 1 && html("p", {}, "Its components are red, green and blue"),
  ];
}

function exitWords({ ways }: Pixels, [way, iterations]: number[]): string {
  const { label, place } = ways[way] ?? {};
  return place ? `${label} on line ${place.assembly.line}${iterations ? `, iteration ${iterations}` : ""}` : "";
}

function short(number: number): string {
  return Number.isNaN(number) ? "–" : briefNumber(number);
}

/** Only none is 0%, and only all is 100%. */
function percent(share: number): string {
  return share > 0 && share < 0.01 ? "<1%" : `${share < 1 ? Math.min(Math.round(share * 100), 99) : 100}%`;
}
