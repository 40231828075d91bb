#version 450
// Buffers of both layouts, push constants, runtime arrays, and composites indexed at run time.
layout(local_size_x = 2) in;
struct Inner { float weight; vec3 direction; ivec2 cells[2]; };
struct Outer { uint tag; Inner inner[2]; mat2x3 frame; };
layout(binding = 0, std140) uniform Padded { float spaced[3]; Outer outer; layout(row_major) mat3x2 rows[2]; };
layout(set = 1, binding = 2, std430) buffer Tight { Outer copies[2]; layout(row_major) mat3x2 grid; vec4 tail[]; };
layout(push_constant) uniform Push { layout(offset = 8) uint pick; vec2 shift; };

void main() {
  uint lane = gl_LocalInvocationIndex, turn = pick + lane;
  Outer own = outer;
  own.inner[turn % 2u].direction[turn % 3u] = spaced[turn % 3u];
  own.frame[lane].zx = shift;
  own.tag = uint(tail.length());
  copies[lane] = own;
  grid[lane + 1u] = rows[lane][turn % 3u];
  const vec3 table[3] = vec3[](vec3(1, 2, 3), vec3(4, 5, 6), vec3(7, 8, 9));
  tail[tail.length() - 1 - int(lane)].xyz = table[turn % 3u].zyx + (own.inner[0].direction * 2.0)[turn % 3u];
  tail[lane].wzy = mix(table[0], table[2], greaterThan(own.inner[1].direction, vec3(0.7)));
}
