#version 450
// A texel is stored in its image's format. A read outside the image gives zero, and a write there is dropped.
// options: {"inputs": {
//   "colours": {"size": [2, 1], "texels": [[0, 0, 0, 0], [1, 0.2, 0, 1]]},
//   "counts": {"size": [1, 1, 2], "texels": [[5, 0, 0, 1], [7, 0, 0, 1]]},
//   "halves": {"size": [1], "texels": [[0, 0, 0, 0]]}}}
layout(local_size_x = 2) in;
layout(binding = 0, rgba8) uniform image2D colours;
layout(binding = 1, r32ui) uniform uimage2DArray counts;
layout(binding = 2, rg16f) uniform image1D halves;
layout(binding = 3) buffer Out { vec4 inside, outside; ivec3 size; uint before[2]; };

void main() {
  uint lane = gl_LocalInvocationIndex;
  // gives binding 0.1: {"size": [1, 1, 2], "texels": [[5, 0, 0, 1], [27, 0, 0, 1]]}
  before[lane] = imageAtomicAdd(counts, ivec3(0, 0, 1), 10u);
  if (lane == 1u) return;
  // gives binding 0.0: {"size": [2, 1, 1], "texels": [[1, 0, 0.4, 0.2], [1, 0.2, 0, 1]]}
  imageStore(colours, ivec2(0, 0), vec4(2, -1, 0.401, 0.199));
  // finds undefined-behaviour: this texel is outside the image (first in invocation 0, 0, 0)
  imageStore(colours, ivec2(0, 1), vec4(1));
  // gives binding 0.2: {"size": [1, 1, 1], "texels": [[2048, 0.5, 0, 1]]}
  imageStore(halves, 0, vec4(2049, 0.5, 3, 4));
  // gives binding 0.3: [[1, 0.2, 0, 1], [0, 0, 0, 0], [1, 1, 2], [7, 17]]
  inside = imageLoad(colours, ivec2(1, 0));
  // finds undefined-behaviour: this texel is outside the image (first in invocation 0, 0, 0)
  outside = imageLoad(colours, ivec2(-1, 0));
  size = imageSize(counts);
}
