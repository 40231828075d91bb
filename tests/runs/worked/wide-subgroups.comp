#version 450
// Subgroups of 64 in a workgroup of 96, clusters, rotation, and a shuffle from a lane that takes no part.
// options: {"subgroupSize": 64}
// gives binding 0.0: [[1431655765, 1431655765, 0, 0], [1431655765, 0, 0, 0], [2544, 284, 68, null], [4294967295, 3, 0, 0]]
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_rotate : require
#extension GL_KHR_shader_subgroup_shuffle : require
layout(local_size_x = 96) in;
layout(binding = 0) buffer Out { uvec4 first, second, values, below; };

void main() {
  uint lane = gl_LocalInvocationIndex;
  uvec4 even = subgroupBallot(lane % 2u == 0u);
  uvec4 own = uvec4(subgroupAdd(lane), subgroupClusteredAdd(lane, 4u) + 6u, subgroupClusteredRotate(lane, 2u, 4u), subgroupShuffle(lane, 40u));
  if (lane == 34u) { first = even; below = gl_SubgroupLtMask; }
  if (lane == 70u) { second = even; values = own; }
}
