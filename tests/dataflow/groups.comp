#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_shuffle : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint count; } data;

void main() {
  // A workgroup is one row.
  uvec3 id = gl_GlobalInvocationID;
  if (id.y < data.count) barrier();
  if (id.x < data.count) {
    barrier(); //! gl_GlobalInvocationID.x
  }

  // Subgroups that choose among the same values choose the same, but they may differ in size.
  if (subgroupMax(subgroupBroadcastFirst(data.count)) > 0) barrier();
  if (subgroupMax(subgroupBroadcastFirst(id.x)) > 0) {
    barrier(); //! OpGroupNonUniformUMax
  }
  if (subgroupAdd(data.count) > 0) {
    barrier(); //! OpGroupNonUniformIAdd
  }

  if (subgroupShuffle(id.x, 0) > 0) subgroupBarrier();
  if (subgroupShuffle(id.x, id.x) > 0) {
    subgroupBarrier(); //! gl_GlobalInvocationID.x
  }
  if (subgroupClusteredMax(id.x, 4) > 0) {
    subgroupBarrier(); //! OpGroupNonUniformUMax
  }
}
