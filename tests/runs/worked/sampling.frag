#version 450
// Filters, addressing, depth comparison and gathers. Texel i of a row has its centre at (i + 0.5) / width.
// options: {"inputs": {
//   "repeating": {"size": [2, 2], "texels": [[1, 0, 0, 0], [2, 0, 0, 0], [4, 0, 0, 0], [8, 0, 0, 0]]},
//   "clamped": {"size": [2], "texels": [[1, 0, 0, 0], [3, 0, 0, 0]], "address": "clamp"},
//   "mirrored": {"size": [2], "texels": [[1, 0, 0, 0], [3, 0, 0, 0]], "address": "mirror", "filter": "nearest"},
//   "bordered": {"size": [2], "texels": [[1, 0, 0, 0], [3, 0, 0, 0]], "address": "border"},
//   "volume": {"size": [1, 1, 2], "texels": [[2, 0, 0, 0], [6, 0, 0, 0]]},
//   "shadow": {"size": [2, 2], "texels": [[0.1, 0, 0, 0], [0.4, 0, 0, 0], [0.6, 0, 0, 0], [0.9, 0, 0, 0]]},
//   "shadows": {"size": [1, 2, 2], "texels": [[0, 0, 0, 0], [0, 0, 0, 0], [0.7, 0, 0, 0], [0.7, 0, 0, 0]], "compare": "greater"},
//   "cubes": {"size": [1, 1, 12], "texels": [[0, 0, 0, 0], [1, 0, 0, 0], [2, 0, 0, 0], [3, 0, 0, 0], [4, 0, 0, 0], [5, 0, 0, 0],
//     [6, 0, 0, 0], [7, 0, 0, 0], [8, 0, 0, 0], [9, 0, 0, 0], [10, 0, 0, 0], [11, 0, 0, 0]]},
//   "rows": {"size": [2, 1, 2], "texels": [[1, 0, 0, 0], [2, 0, 0, 0], [3, 0, 0, 0], [4294967295, 0, 0, 0]]},
//   "table": {"texels": [[5, 0, 0, 0], [-6, 0, 0, 0], [7, 0, 0, 0]]}}}
layout(binding = 0) uniform sampler2D repeating;
layout(binding = 1) uniform sampler1D clamped;
layout(binding = 2) uniform sampler1D mirrored;
layout(binding = 3) uniform sampler1D bordered;
layout(binding = 4) uniform sampler3D volume;
layout(binding = 5) uniform sampler2DShadow shadow;
layout(binding = 6) uniform sampler2DArrayShadow shadows;
layout(binding = 7) uniform samplerCubeArray cubes;
layout(binding = 8) uniform usampler1DArray rows;
layout(binding = 9) uniform isamplerBuffer table;
layout(location = 0) out vec4 linear;
layout(location = 1) out vec4 addressed;
layout(location = 2) out vec4 compared;
layout(location = 3) out vec4 gathered;
layout(location = 4) out vec4 passing;
layout(location = 5) out vec4 faces;
layout(location = 6) out uvec4 integers;

void main() {
  // gives location 0: [3.75, 1.25, 1.5, 5]
  linear = vec4(
    texture(repeating, vec2(0.5)).x, texture(repeating, vec2(0.375, 0.25)).x, texture(repeating, vec2(0, 0.25)).x,
    texture(volume, vec3(0.5, 0.5, 0.625)).x);
  // gives location 1: [3, 3, 1, 1.5]
  addressed = vec4(texture(clamped, 7.0).x, texture(mirrored, 1.25).x, texture(mirrored, -0.25).x, texture(bordered, 1.0).x);
  // gives location 2: [0.5, 0.75, 1, 0]
  compared = vec4(
    texture(shadow, vec3(0.5, 0.5, 0.5)), textureProj(shadow, vec4(1, 1, 0.6, 2)), texture(shadows, vec4(0.5, 0.5, 0, 0.5)),
    texture(shadows, vec4(0.5, 0.5, 1, 0.5)));
  // Each of four offsets gives the first texel of its own square.
  // gives location 3: [8, 1, 4, 2]
  gathered = textureGatherOffsets(repeating, vec2(0.5), ivec2[](ivec2(1, 1), ivec2(0, 0), ivec2(0, 1), ivec2(1, 0)));
  // gives location 4: [1, 1, 0, 0]
  passing = textureGather(shadow, vec2(0.5), 0.5);
  // The second is on the edge between +X and +Z. The last is the level for a step of four texels.
  // gives location 5: [9, 2, 2, 2]
  faces = vec4(
    texture(cubes, vec4(0, -1, 0, 1)).x, texture(cubes, vec4(1, 0, 1, 0)).x, textureSize(cubes, 0).z,
    textureQueryLod(repeating, gl_FragCoord.xy * 2.0).y);
  // gives location 6: [4294967295, 2, 4294967290, 3]
  integers = uvec4(texture(rows, vec2(0.75, 1)).x, textureSize(rows, 0).y, texelFetch(table, 1).x, textureSize(table));
}
