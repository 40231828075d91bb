#version 450
// Specialization constants at their defaults, operations on them, and the sizes that they give.
layout(local_size_x = 3, local_size_x_id = 0) in;
layout(constant_id = 1) const int count = 5;
layout(constant_id = 2) const bool doubles = true;
layout(constant_id = 3) const float scale = 1.5;
const int size = doubles && count > 2 ? count * 2 - 1 : -count;
const ivec3 both = ivec3(count, size >> 1, size % 4).zyx;
layout(binding = 0) buffer Work { int given[3]; ivec4 results[3]; float scaled[3]; };

void main() {
  uint lane = gl_LocalInvocationIndex;
  int squares[size];
  for (int at = 0; at < squares.length(); at++) squares[at] = at * at;
  results[lane] = ivec4(both, squares[size - 1 - given[lane]] + int(gl_WorkGroupSize.x));
  scaled[lane] = scale * float(given[lane]);
}
