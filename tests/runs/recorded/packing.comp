#version 450
// Packed colours and halves, and dot products of integers.
#extension GL_EXT_integer_dot_product : require
layout(local_size_x = 4) in;
layout(binding = 0) readonly buffer In { vec4 reals[4]; uvec2 given[4]; };
layout(binding = 1) buffer Out { uint words[4][11]; vec4 unpacked[4][4]; };

void main() {
  uint lane = gl_LocalInvocationIndex;
  vec4 v = reals[lane] * vec4(1.0003, -1.0003, 0.5003, -0.5003);
  uvec2 g = (given[lane] + uvec2(1, 9) + 16u * lane) * 2654435761u;
  words[lane] = uint[](
    packUnorm4x8(v), packSnorm4x8(v), packUnorm2x16(v.xz), packSnorm2x16(v.yw), packHalf2x16(floor(v.xy * 512.0) / 64.0),
    dotPacked4x8EXT(g.x, g.y), uint(dotPacked4x8EXT(int(g.x), int(g.y))), uint(dotPacked4x8EXT(int(g.x), g.y)),
    dotPacked4x8AccSatEXT(g.x, g.y, 0xffff2000u), uint(dotPacked4x8AccSatEXT(int(g.x), int(g.y), 0x7fffff00)),
    uint(dotEXT(ivec2(g) >> 20, ivec2(g.yx) >> 18)));
  unpacked[lane] = vec4[](
    unpackUnorm4x8(g.x), unpackSnorm4x8(g.x), vec4(unpackUnorm2x16(g.y), unpackSnorm2x16(g.y)),
    unpackHalf2x16(g.x & 0xbfffbfffu | 0x30003000u).xyxy);
}
