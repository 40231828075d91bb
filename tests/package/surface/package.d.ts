export declare interface Arrow {
    from: number;
    to: number;
    role: Role;
}

export declare function assemble(text: string, options?: AssembleOptions): Promise<Assembled>;

export declare interface Assembled {
    ok: boolean;
    binary: Uint8Array<ArrayBuffer>;
    diagnostics: Diagnostic[];
}

export declare interface AssembleOptions {
    version?: string | undefined;
    preserveNumericIds?: boolean | undefined;
}

export declare type Behaviour = "same" | "different" | "unknown";

export declare type Bytes = Uint8Array | Uint32Array | ArrayBuffer;

export declare interface Cause {
    message: string;
    before: Witness;
    after: Witness;
}

export declare interface Change {
    kind: ChangeKind;
    message: string;
    before?: Range;
    after?: Range;
}

export declare type ChangeKind = "added" | "removed" | "moved" | "operation" | "operand" | "branch" | "type" | "statement" | "unmatched";

export declare function compare(inputs: readonly (string | Bytes | NamedInput)[], options?: CompareOptions): Promise<Comparison>;

export declare interface CompareOptions extends Omit<RunOptions, "passes" | "module"> {
    runs?: number | undefined;
}

export declare interface Comparison {
    ok: boolean;
    stages: Stage[];
}

export declare interface Diagnostic {
    severity: Severity;
    code: string;
    message: string;
    line: number;
    column: number;
    endLine: number;
    endColumn: number;
    related: Related[];
    edge?: Edge;
    route?: string;
}

export declare interface Difference {
    kind: DifferenceKind;
    message: string;
    inputs: NamedValue[];
    output?: [NamedValue, NamedValue];
    options: { entry: string; workgroups: number[]; workgroupSize: number[]; subgroupSize: number; slope: number; inputs: Record<string, Value> }[];
    cause?: Cause;
}

export declare type DifferenceKind = "output" | "discard" | "ending" | "undefined-behaviour";

export declare type Direction = "backward" | "forward";

export declare function disassemble(binary: Bytes, options?: DisassembleOptions): Promise<Disassembled>;

export declare interface Disassembled {
    ok: boolean;
    assembly: string;
    diagnostics: Diagnostic[];
}

export declare interface DisassembleOptions {
    rawIds?: boolean | undefined;
}

export declare interface Divergence {
    name: string;
    within: Lanes;
    place: Place;
}

export declare interface Edge {
    from: string;
    to: string;
}

export declare interface Hop {
    control: string;
    exits: Place[];
    arrives: Place;
    into?: string;
}

export declare type Lanes = "quad" | "subgroup" | "workgroup";

export declare interface ModuleSummary {
    name: string;
    line: number;
    endLine: number;
    chosen: boolean;
}

export declare interface NamedInput {
    name: string;
    input: string | Bytes;
}

export declare interface NamedValue {
    key: string;
    name: string;
    value: Value;
}

export declare type Names = "tint" | "source";

export declare type Pass = "promote-vars" | "inline" | "remove-dead" | "robustness";

export declare interface Place {
    ir?: Range;
    assembly: Range;
}

export declare interface Range {
    line: number;
    column: number;
    endLine: number;
    endColumn: number;
}

export declare function read(input: string | Bytes, options?: ReadOptions): Promise<Reading>;

export declare interface Reading {
    ok: boolean;
    assembly: string;
    ir: string;
    diagnostics: Diagnostic[];
    traces: Trace[];
    links: Uint32Array;
    modules?: ModuleSummary[];
    divergent?: Divergence[];
}

export declare interface ReadOptions {
    names?: Names | undefined;
    passes?: readonly Pass[] | undefined;
    module?: number | undefined;
    view?: View | undefined;
    sourceLines?: boolean | undefined;
    uniformity?: boolean | undefined;
}

export declare interface Related {
    message: string;
    line: number;
    column: number;
    endLine: number;
    endColumn: number;
}

export declare type Role = "definition" | "exit" | "arrival" | "use" | "store" | "load" | "origin" | "undef";

export declare interface Route {
    ok: boolean;
    diagnostics: Diagnostic[];
    id: string;
    title: string;
    typeName?: string;
    variable?: string;
    source?: SourceLine;
    summary: string;
    origins: Step[];
    steps: Step[];
    arrows: Arrow[];
    isWhole: boolean;
    inputs?: string[];
    outputs?: string[];
}

export declare function route(input: string | Bytes, id: string, options?: RouteOptions): Promise<Route>;

export declare interface RouteOptions extends ReadOptions {
    slice?: Direction | boolean | undefined;
}

export declare interface Run {
    ok: boolean;
    entry: string;
    inputs: Record<string, Value>;
    outputs: Record<string, Value>;
    discarded: boolean;
    steps: number;
    diagnostics: Diagnostic[];
}

export declare function run(input: string | Bytes, options?: RunOptions): Promise<Run>;

export declare interface RunOptions extends Pick<ReadOptions, "passes" | "module"> {
    entry?: string | undefined;
    workgroups?: readonly number[] | undefined;
    workgroupSize?: readonly number[] | undefined;
    subgroupSize?: number | undefined;
    slope?: number | undefined;
    seed?: number | undefined;
    maxSteps?: number | undefined;
    inputs?: Readonly<Record<string, Value>> | undefined;
}

export declare type Severity = "error" | "warning" | "note";

export declare interface SourceLine {
    file: string;
    line: number;
    text?: string;
}

export declare interface Stage {
    name: string;
    input: number;
    module: number;
    ok: boolean;
    diagnostics: Diagnostic[];
    since?: number;
    changes: Change[];
    behaviour: Behaviour;
    reason: string;
    difference?: Difference;
}

export declare interface Step {
    role: Role;
    text: string;
    place: Place;
    edge?: Edge;
    route?: string;
}

export declare interface Trace {
    id: string;
    definition: Place;
    hops: Hop[];
    uses: Place[];
    stores?: Place[];
    loads?: Place[];
}

export declare type Value = null | boolean | number | string | Value[] | { [name: string]: Value };

export declare type View = "tint" | "compact";

export declare interface Witness {
    message: string;
    id?: string;
    value?: Value;
    range: Range;
    text: string;
    exit?: Range;
    source?: SourceLine;
    step: number;
    lane: number;
}

export declare function write(input: string | Bytes, options?: WriteOptions): Promise<Assembled>;

export declare interface WriteOptions {
    passes?: readonly Pass[] | undefined;
    module?: number | undefined;
    version?: string | undefined;
    extract?: string | undefined;
}

export { }
