// Modules that are too long to keep as files.

const HEAD = `OpCapability Shader
OpCapability Linkage
OpMemoryModel Logical GLSL450
%void = OpTypeVoid
%bool = OpTypeBool
%int = OpTypeInt 32 1
%void_fn = OpTypeFunction %void
%true = OpConstantTrue %bool
%one = OpConstant %int 1
`;

const repeat = (times, lines) => Array.from({ length: times }, (_, index) => lines(index)).join("\n");

/** A function whose loop defines `%NAME_value`, leaves by `exits` breaks and one more, and uses it afterwards. */
function breaking(name, exits) {
  return `%${name} = OpFunction %void None %void_fn
%${name}_entry = OpLabel
OpBranch %${name}_header
%${name}_header = OpLabel
%${name}_value = OpIAdd %int %one %one
OpLoopMerge %${name}_after %${name}_latch None
OpBranch %${name}_0
${repeat(exits, (index) => `%${name}_${index} = OpLabel\nOpBranchConditional %true %${name}_after %${name}_${index + 1}`)}
%${name}_${exits} = OpLabel
OpBranch %${name}_after
%${name}_latch = OpLabel
OpBranch %${name}_header
%${name}_after = OpLabel
%${name}_copy = OpCopyObject %int %${name}_value
OpReturn
OpFunctionEnd`;
}

export const manyExits = (exits) => `${HEAD}${breaking("f", exits)}\n`;
export const manyFunctions = (functions) => `${HEAD}${repeat(functions, (index) => breaking(`f${index}`, 2))}\n`;
