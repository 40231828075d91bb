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

export declare interface Change {
    kind: ChangeKind;
    message: string;
    before?: Range;
    after?: Range;
}

export declare type ChangeKind = "added" | "removed" | "moved" | "operation" | "operand" | "branch" | "type" | "statement" | "unmatched";

export declare function compare(inputs: readonly (string | Bytes | NamedInput)[]): Promise<Comparison>;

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
}

export declare function disassemble(binary: Bytes, options?: DisassembleOptions): Promise<Disassembled>;

export declare interface Disassembled {
    ok: boolean;
    assembly: string;
    diagnostics: Diagnostic[];
}

export declare interface DisassembleOptions {
    rawIds?: boolean | undefined;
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

export declare type Names = "tint" | "source";

export declare type Pass = "promote-vars";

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
}

export declare interface ReadOptions {
    names?: Names | undefined;
    passes?: readonly Pass[] | undefined;
    module?: number | undefined;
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
}

export declare function route(input: string | Bytes, id: string, options?: RouteOptions): Promise<Route>;

export declare type RouteOptions = ReadOptions;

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

export { }
