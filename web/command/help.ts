// What `--help` prints. It fits a screen of 80 columns.

export const USAGE = "Usage: throughline [options] FILE...";

export const HELP = `${USAGE}
A file is SPIR-V as a binary, as assembly or in a log. - is standard input.

Print it as a structured IR        $ throughline a.spv --view compact
  --view tint|compact  Tint's notation, or expressions as in a shader
  --names tint|source  name values as Tint does, or by their ids
  --source-lines       put each line of the source above its code
  --passes a,b         first run inline, promote-vars, remove-dead, robustness
  --module N           take the Nth module of a text that holds several
Where does a value come from?      $ throughline a.spv --slice %color.x
  --trace %id          its origins, and its route through every exit
  --slice %id          all that it depends on; --affects %id, all it affects
  --uniformity         mark what is divergent, and warn where that matters
What is it on a run?               $ throughline a.spv --run --seed 3
  --run                run it, on inputs that are made up from --seed N
  --inputs FILE.json   give some inputs, and the run's other options
  --entry NAME         the entry point or the function to run
Which pass broke it?               $ throughline a.spv b.spv --compare
  --compare            compare each module with the one before, by --runs N
                       runs; it takes the log of spirv-opt --print-all too
Write it back                      $ throughline a.spv --extract %f -o b.spv
  --emit FORM          binary or assembly, to standard output or to -o FILE
  --extract %id        keep only one function, or one value's slice
Take it elsewhere                  $ throughline a.spv --open
  --open               serve the playground on 127.0.0.1, with the files
  --json               print each answer as one line of JSON

-h, --help and -V, --version. The environment has NO_COLOR, PORT and BROWSER.
Status: 0; 1 if a module is invalid or behaves differently; 2 for a wrong call.
`;
