// The inputs of a run: their tree, and the ways to change them.

import { batch, effect } from "@preact/signals-core";
import type { DataForm, Datum, RunSummary } from "../../package/engine.ts";
import { ask } from "../analysis/client.ts";
import { button, chooseFiles, fill, html, icon } from "../dom.ts";
import { aCount, anObject } from "../settings.ts";
import { tell, warn } from "../widgets/notices.ts";
import { fileName, prose, reason } from "../wording.ts";
import { childOf, field, giving, type Part } from "./data.ts";
import { imageOfFile, sizeOfImage } from "./images.ts";
import type { Run } from "./run.ts";
import { type Address, Tree } from "./tree.ts";

/** Bytes. The crate takes no more values than about fill this. */
const JSON_LIMIT = 64 << 20;

export class Inputs {
  readonly element: HTMLElement;
  private readonly tree = new Tree({
    given: (datum) => this.given(datum),
    give: (address, value) => this.give(address, value),
    forget: (key) => this.replace(key, undefined),
    chooseImage: (address) => chooseFiles({ accept: "image/*" }, ([file]) => this.takeImage(file, address)),
  });

  /** `save` hands a text of JSON to the user. */
  constructor(
    private readonly run: Run,
    save: (json: string) => void,
  ) {
    const { options } = run.document;
    const seed = html("span", { class: "name" });
    const load = (): void => chooseFiles({ accept: ".json,application/json" }, ([file]) => this.takeJson(file));
    const leftOut = html("div");
    this.element = html(
      "section",
      { "aria-label": "Inputs" },
      html(
        "div",
        { class: "caption" },
        html("h3", {}, "Inputs"),
        seed,
        button({ title: "Make up again all that you have not set" }, () => this.reseed(), "Other inputs"),
        button({ class: "square", "aria-label": "Load inputs", title: "Load inputs from JSON" }, load, icon("upload")),
        button(
          { class: "square", "aria-label": "Save inputs", title: "Save the inputs as JSON, for --inputs" },
          () => save(this.json()),
          icon("download"),
        ),
      ),
      leftOut,
      this.tree.element,
    );
    effect(() => void (seed.textContent = `seed ${aCount(options.value.seed) ?? 0}`));
    run.latest.subscribe((latest) => {
      this.tree.show(latest?.forms ?? [], latest?.inputs ?? []);
      fill(leftOut, ...(latest?.leftOut ?? []).slice(0, 8).map((unfit) => this.leftOut(unfit)));
    });
  }

  /** Takes inputs as JSON, or an image for the texture that it was dropped on. */
  async takeDropped(file: File, target: Element): Promise<void> {
    if (!file.type.startsWith("image/")) return this.takeJson(file);
    const { textures } = this.tree;
    const texture = textures.length === 1 ? textures[0] : textures.find(({ element }) => element.contains(target));
    if (texture) await this.takeImage(file, texture.address);
    else tell("inputs", textures.length > 0 ? "Drop the image on one of the textures." : "The inputs show no texture.");
  }

  private reseed(): void {
    const { run } = this;
    run.change({ seed: ((aCount(run.document.options.peek().seed) ?? 0) + 1) % 2 ** 32 });
    // A struct that is given by its members' names may leave some of them to the seed.
    const isFixed = (datum: Datum): boolean => {
      const [, { form, given }] = this.part(datum);
      if (form.kind === "handle") return form.texel === undefined || field(given, "texels") !== undefined;
      return given !== undefined && !(form.kind === "struct" && anObject(given));
    };
    const inputs = run.latest.peek()?.inputs ?? [];
    if (inputs.length === 0) tell("inputs", "This entry has no inputs.");
    else if (inputs.every(isFixed)) {
      const action = { label: "Make them all up", run: () => run.change({ inputs: undefined }) };
      tell("inputs", "Every input is set, so the seed changes nothing.", action);
    }
  }

  private get inputs(): Record<string, unknown> {
    return anObject(this.run.document.options.peek().inputs) ?? {};
  }

  /** The key or the name that the options give an input by, unless the run has left it out. */
  private givenAs({ key, name }: Datum): string | undefined {
    const isLeftOut = (given: string) => this.run.latest.peek()?.leftOut.some((unfit) => unfit.key === given);
    return [key, name].find((given) => given && Object.hasOwn(this.inputs, given) && !isLeftOut(given));
  }

  private given(datum: Datum): unknown {
    const key = this.givenAs(datum);
    return key && this.inputs[key];
  }

  private datum(key: string): Datum | undefined {
    return this.run.latest.peek()?.inputs.find((datum) => datum.key === key);
  }

  private part(datum: Datum): [DataForm[], Part] {
    const { forms } = this.run.latest.peek()!;
    return [forms, { form: forms[datum.form], value: datum.value, given: this.given(datum) }];
  }

  private give({ key, path }: Address, value: unknown): void {
    const datum = this.datum(key);
    if (!datum) return;
    batch(() => {
      this.replace(key, giving(...this.part(datum), path, value));
      if (datum.isSwept) this.run.document.pixel.value = undefined;
    });
  }

  private replace(key: string, value: unknown): void {
    const datum = this.datum(key);
    const replaced = [key, datum && this.givenAs(datum)];
    const others = Object.entries(this.inputs).filter(([other]) => !replaced.includes(other));
    this.run.change({ inputs: Object.fromEntries(value === undefined ? others : [...others, [key, value]]) });
  }

  private leftOut({ key, reason }: RunSummary["leftOut"][number]): HTMLElement {
    const remove = (): void =>
      key === undefined ? this.run.change({ entry: undefined }) : this.replace(key, undefined);
    const words = prose(`Left out: ${reason}. `);
    return html(
      "p",
      { class: "run-note", "data-role": "warning" },
      ...words,
      button({ class: "link" }, remove, "Remove it"),
    );
  }

  /** All that the run used, so that the command repeats it. */
  private json(): string {
    const { entry, inputs = [] } = this.run.latest.peek() ?? {};
    const line = ([name, value]: [string, unknown]): string => `${JSON.stringify(name)}: ${JSON.stringify(value)}`;
    const options = Object.entries({ ...this.run.document.options.peek(), entry }).filter(
      ([name]) => name !== "inputs",
    );
    const values = inputs.map(({ key, value }) => `\n    ${line([key, value])}`);
    return `{\n${options.map((option) => `  ${line(option)},\n`).join("")}  "inputs": {${values.join(",")}\n  }\n}\n`;
  }

  private async takeJson(file: File): Promise<void> {
    try {
      if (file.size > JSON_LIMIT) throw new Error(`it is larger than the limit of ${JSON_LIMIT >> 20} MiB`);
      const options: unknown = JSON.parse(await file.text());
      const fault = await ask((engine) => engine.checkRunOptions(options));
      if (fault) throw new Error(fault);
      const { document } = this.run;
      batch(() => {
        document.options.value = anObject(options) ?? {};
        document.pixel.value = undefined;
      });
    } catch (error) {
      warn("inputs", `${fileName(file.name)} was not loaded: ${reason(error)}.`);
    }
  }

  private async takeImage(file: File, address: Address): Promise<void> {
    const datum = this.datum(address.key);
    if (!datum) return;
    const [forms, root] = this.part(datum);
    const { form, value } = address.path.reduce((part, step) => childOf(forms, part, Number(step) || 0), root);
    if (form.kind !== "handle" || form.texel === undefined) return;
    try {
      const { image, isScaled } = await imageOfFile(file, forms[form.texel], sizeOfImage(value)[2] ?? 1);
      const settings = form.settings.flatMap(([name]) =>
        field(value, name) ? [[name, field(value, name)] as const] : [],
      );
      this.give(address, { ...Object.fromEntries(settings), ...image });
      if (isScaled) tell("inputs", `${fileName(file.name)} was scaled down to ${image.size[0]} × ${image.size[1]}.`);
    } catch {
      warn("inputs", `${fileName(file.name)} is not an image that this browser can read.`);
    }
  }
}
