#version 450
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_shuffle : require
layout(location = 0) in vec4 a;
layout(location = 1) in vec4 b;
layout(location = 2) flat in uvec2 n;
layout(binding = 0) buffer Data { float first; float rest[]; } data;
layout(binding = 1) uniform writeonly image2D picture;
layout(location = 0) out vec4 pairs;

void paint(writeonly image2D target, float shade) { imageStore(target, ivec2(0), vec4(shade)); }

void main() {
  //= wholes.x depends on a.x
  //= fractions.y depends on b.y
  //= carries.y depends on n.y
  vec2 wholes;
  vec2 fractions = modf(vec2(a.x, b.y), wholes);
  uvec2 carries;
  uaddCarry(n, uvec2(1), carries);
  pairs = vec4(wholes.x, fractions.y, carries);

  //= total.x depends on a.z, b.w
  //= fetched.y depends on a.y, n.x
  vec2 total = vec2(0.0);
  if (b.w > 0.0) total = subgroupAdd(a.zy);
  vec2 fetched = subgroupShuffle(a.xy, n.x);

  //= count depends on data.rest
  int count = data.rest.length();

  //= b.x affects picture
  paint(picture, b.x);

  //= isHelper depends on b.z
  if (b.z > 0.0) demote;
  bool isHelper = helperInvocationEXT();
}
