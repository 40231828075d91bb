// Standard output and standard error: colours where a person is looking, and users' text made harmless.

const COLOURS = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, blue: 34, magenta: 35, cyan: 36 };

export type Colour = keyof typeof COLOURS;
export type Paint = (colour: Colour, text: string) => string;

/** Whatever could steer a terminal or reorder a line. */
export const UNSAFE = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

/** Escapes as the crate does in its messages. */
export function escaped(text: string): string {
  return text.replace(UNSAFE, (character) => `\\u{${character.charCodeAt(0).toString(16)}}`);
}

export class Output {
  readonly coloured: boolean;

  constructor(private readonly stream: NodeJS.WriteStream) {
    this.coloured = stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== "dumb";
    // `write` gets the same error, and an event that nothing listens to would end the process.
    stream.on("error", () => {});
  }

  readonly paint: Paint = (colour, text) => (this.coloured ? `\x1b[${COLOURS[colour]}m${text}\x1b[0m` : text);

  /** Makes each chunk only when the one before it has left. It resolves as `write` does. */
  async writeAll(chunks: Iterable<string>): Promise<boolean> {
    for (const chunk of chunks) if (!(await this.write(chunk))) return false;
    return true;
  }

  /** Resolves once the text has left the process: to true, or to false if the reader has closed its pipe. */
  write(text: string | Uint8Array): Promise<boolean> {
    return new Promise((resolve, reject) => {
      if (text.length === 0 || this.stream.destroyed) return resolve(!this.stream.destroyed);
      this.stream.write(text, (error?: NodeJS.ErrnoException | null) => {
        if (error && error.code !== "EPIPE") reject(error);
        else resolve(!error);
      });
    });
  }
}
